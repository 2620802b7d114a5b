"""The published JSON Schema against what the real arbiter sends and accepts."""

import json

import pytest
from jsonschema import Draft202012Validator
from websockets.sync.client import connect

from conftest import PATIENCE, ROOT

SCHEMA = json.loads((ROOT / "docs/protocol.schema.json").read_text(encoding="utf-8"))
EITHER = Draft202012Validator(SCHEMA)
FROM_BOT, FROM_ARBITER = (
    Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": SCHEMA["$defs"]}) for name in ("FromBot", "FromArbiter")
)


class Checked:
    """A connection on which every message is validated."""

    def __init__(self, socket, games):
        self.socket, self.types = socket, set()
        self.send({"type": "hello", "protocol": 1, "name": "py", "games": games})
        assert self.read()["type"] == "welcome"

    def send(self, message):
        self.check(message, FROM_BOT, FROM_ARBITER)
        self.socket.send(json.dumps(message))

    def read(self):
        return self.check(json.loads(self.socket.recv(PATIENCE)), FROM_ARBITER, FROM_BOT)

    def check(self, message, direction, other):
        EITHER.validate(message)
        direction.validate(message)
        assert not other.is_valid(message)
        self.types.add(message["type"])
        return message


@pytest.fixture
def url(cli):
    return cli.serve("--house=random")


@pytest.fixture
def link(url):
    with connect(url.replace("http:", "ws:") + "/ws", proxy=None) as socket:
        yield Checked(socket, ["connect4", "sokoban"])


def test_the_schema_is_a_schema():
    Draft202012Validator.check_schema(SCHEMA)


def test_real_messages_of_every_type_are_valid(cli, url, link):
    new = ["tournament", "new", "--server", url, "--bot=py"]
    cli.text(*new, "--game=connect4", "--bot=random", "--pairs=1", "--clock=60+1")
    cli.text(*new, "--game=sokoban", "--count=1", "--clock=1m")
    link.send({"type": "move", "game_id": "none", "ply": 0, "move": "1"})
    results = []
    while len(results) < 3:
        message = link.read()
        if message["type"] == "game_over":
            results.append(message["reason"])
        elif message["type"] == "turn" and message["legal"]:
            move = {"move": int(message["legal"][0]), "info": {"depth": 1}}
            link.send({"type": "move", "game_id": message["game_id"], "ply": message["ply"], **move})
        elif message["type"] == "turn":
            link.send({"type": "resign", "game_id": message["game_id"]})
    link.send({"type": "ready", "game_id": "none"})
    link.send({"type": "unreadable", "why": "it is not UTF-8"})
    link.send({"type": "leave"})
    assert sorted(results) == ["normal", "normal", "resign"]
    variants = SCHEMA["$defs"]["FromBot"]["oneOf"] + SCHEMA["$defs"]["FromArbiter"]["oneOf"]
    assert link.types == {variant["properties"]["type"]["const"] for variant in variants}


def test_the_schema_and_the_arbiter_agree_on_what_is_malformed(link):
    move = {"type": "move", "game_id": "none", "ply": 0, "move": "1"}
    messages = [{key: value for key, value in move.items() if key != missing} for missing in move]
    values = [None, True, -1, 3, 1.5, "x", [], {}]
    messages += [{**move, key: value} for key in [*move, "info", "later"] for value in values]
    for message in messages:
        link.socket.send(json.dumps(message))
        assert link.read()["code"] == ("stale" if FROM_BOT.is_valid(message) else "malformed"), message
