"""The referee SDK, through the pipes of a real process."""

import json
import random
import subprocess

import pytest

from conftest import PATIENCE
from referee_process import Referee, python, refusal

#: Two seats name a number at the same time, twice.
SUMS = """
import os, sys, time
sys.modules["websockets"] = None
from fairply.referee import Game, OptionError, run

class Sums(Game):
    name = "sums"
    def __init__(self, setup): self.setup, self.totals, self.round = setup, [0] * setup.seats, 0
    def to_move(self): return [1, 0] if self.round < 2 else []
    def state(self, seat): return self.totals[seat]
    def legal(self, seat): return ["1", "2"]
    def scores(self): return self.totals
    def play(self, moves):
        self.round += 1
        for seat, move in moves.items():
            self.totals[seat] += int(move)
"""


def variant(*lines, call="run(Variant)"):
    """The command for a subclass of `Sums` with this body."""
    return python("-c", "\n    ".join([SUMS + "class Variant(Sums):", "pass", *lines]) + f"\n{call}")


def test_a_plain_game_says_only_what_it_has():
    with Referee(variant()) as referee:
        assert referee.hello == {"type": "hello", "protocol": 1, "role": "referee", "name": "sums", "slots": 1024}
        turns = [{"seat": seat, "state": 0, "legal": ["1", "2"]} for seat in (0, 1)]
        assert referee.start() == {"type": "ask", "game_id": "g", "turns": turns}
        referee.play({0: "1", 1: "2"})
        assert referee.play({0: "2", 1: "2"}) == {"type": "over", "game_id": "g", "scores": [3, 4], "states": [3, 4]}


def test_every_attribute_reaches_the_hello():
    attributes = {"version": "3", "seats": [4, 2], "options": {"size": 3, "rate": 0.5, "map": "x", "wrap": False}}
    attributes.update(chance=True, hidden=True, rank_by="score", worst_score=0, opening_plies=0)
    lines = [f"{key} = {value!r}" for key, value in attributes.items()]
    with Referee(variant(*lines, call="run(Variant, slots=7)")) as referee:
        assert referee.hello.items() >= {**attributes, "slots": 7}.items()


def test_the_random_sources_follow_the_seed_and_the_secret():
    state = "def state(self, seat): return (self.setup.seed, self.setup.secret)[seat].random()"
    with Referee(variant("chance = True", state)) as referee:
        turns = referee.start(seed=81, secret=2**53 - 1)["turns"]
    assert [turn["state"] for turn in turns] == [random.Random(81).random(), random.Random(2**53 - 1).random()]


def test_many_games_are_kept_apart_however_their_lines_are_cut():
    with Referee(variant()) as referee:
        messages = [referee.start_message(str(number)) for number in range(100)]
        for number in range(100):
            moves = [{"seat": 0, "move": str(number)}, {"seat": 1, "move": "1"}]
            messages.append({"type": "moves", "game_id": str(number), "moves": moves})
        data = "".join(json.dumps(message) + "\r\n" for message in messages).encode()
        for at in range(0, len(data), 37):
            referee.write(data[at : at + 37])
        answers = [referee.read() for _ in messages][100:]
    assert [(a["game_id"], a["turns"][0]["state"]) for a in answers] == [(str(n), n) for n in range(100)]


def test_an_answer_does_not_wait_for_a_long_queue():
    state = """def state(self, seat):
        time.sleep(0.01)
        while len(self.totals) == 3 and not os.path.exists("read"): time.sleep(0.01)"""
    with Referee(variant("seats = [2, 3]", state)) as referee:
        starts = referee.start_message("a"), referee.start_message("b", seats=3)
        referee.write("".join(json.dumps(start) + "\n" for start in starts).encode())
        assert referee.read()["game_id"] == "a"
        open("read", "w").close()
        assert referee.read()["game_id"] == "b"


def test_a_refused_move_changes_nothing_and_the_default_takes_its_place():
    lines = [
        "lists_moves = False",
        "def default(self, seat): return '0'",
        "def why_illegal(self, seat, move): return None if move.isdigit() else 'say a number'",
    ]
    with Referee(variant(*lines)) as referee:
        assert referee.hello["lists_moves"] is False
        assert referee.start()["turns"][1] == {"seat": 1, "state": 0, "default": "0"}
        refused = referee.play({0: "50", 1: "a few"})
        assert refused == {"type": "illegal", "game_id": "g", "seat": 1, "detail": "say a number"}
        assert [turn["state"] for turn in referee.play({0: "50", 1: "0"}, fault="illegal_move")["turns"]] == [50, 0]


def test_an_exception_ends_only_its_game():
    with Referee(variant()) as referee:
        referee.start("good"), referee.start("bad")
        error = referee.play({0: "1", 1: "x"}, "bad")
        assert (error["type"], error["game_id"]) == ("error", "bad")
        assert all(text in error["message"] for text in ["Traceback", "in play", "ValueError", "'x'"])
        assert "not in play" in referee.play({0: "1", 1: "1"}, "bad")["message"]
        assert referee.play({0: "1", 1: "1"}, "good")["type"] == "ask"


def test_stop_forgets_a_game_and_what_is_unknown_is_ignored():
    with Referee(variant()) as referee:
        referee.start()
        referee.write(b'[]\nnot json\n\xff\n{"type":"later"}\n{"type":"moves"}\n\n')
        referee.send({"type": "stop", "game_id": "never started"})
        referee.send({"type": "stop", "game_id": "g", "later": 1})
        assert "not in play" in referee.play({0: "1", 1: "1"})["message"]
        assert referee.log().count("ignoring") == 4


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"size": 0}, "too small"),
        ({"size": 1.5}, "sums does not allow `size=1.5`; use a whole number"),
        ({"colour": 1}, "sums has no option `colour`; use one of: size"),
        ({"seats": 3}, "sums does not allow `seats=3`; use one of: 2"),
    ],
)
def test_refused_options_give_a_plain_error(fields, message):
    with Referee(variant("options = {'size': 1}", "def __init__(self, _): raise OptionError('too small')")) as referee:
        assert referee.start(**fields) == {"type": "error", "game_id": "g", "message": message}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("def state(self, seat): return {'odds': [1, float('nan')]}", "`turns[0].state.odds[1]` is the float nan"),
        ("def state(self, seat): return {(1, 2): 3}", "`turns[0].state` has the key (1, 2)"),
        ("def state(self, seat): return vars(self)", "`turns[0].state.setup` is the Setup"),
        ("def state(self, seat): self.totals.append(self.totals); return self.totals", "inside itself"),
        ("def legal(self, seat): return {'1'}", "`turns[0].legal` is the set {'1'}"),
        ("def frame(self): return {'text': 'é' * 2**19}", "make `frame` smaller"),
        ("to_move, scores = list, lambda self: [0, float('-inf')]", "`scores[1]` is the float -inf"),
        ("to_move, scores = list, lambda self: {0: 1}", "`scores` returned {0: 1}"),
        ("def to_move(self): return 0", "`to_move` returned 0"),
        ("def __init__(self, setup): self.scores = []", "`self.scores` hides the method"),
        ("def __init__(self, setup): setup.secret.random()", "set `chance = True`"),
        ("def state(self, seat): sys.exit(3)", "SystemExit: 3"),
        ("def state(self, seat): return self.state(seat)", "RecursionError"),
        ("def state(self, seat): raise ValueError('x' * 2**21 + '\\ud800')", "xx?"),
    ],
)
def test_a_mistake_in_the_rules_is_named(line, cause):
    with Referee(variant(line)) as referee:
        answer = referee.start()
    assert answer["type"] == "error" and cause in answer["message"]


@pytest.mark.parametrize(
    ("line", "call", "cause"),
    [
        ("name = 'My Game'", "run(Variant)", "Variant.name is 'My Game'; set it to 1 to 64 of"),
        ("version = 2", "run(Variant)", "Variant.version is 2"),
        ("seats = 4", "run(Variant)", "such as [2, 3]"),
        ("seats = [17]", "run(Variant)", "from 1 to 16"),
        ("options = {'heaps': [3]}", "run(Variant)", "Variant.options"),
        ("rank_by = 'score'", "run(Variant)", "set `worst_score`"),
        ("worst_score = float('-inf')", "run(Variant)", "a finite number"),
        ("legal = Game.legal", "run(Variant)", "define `legal`"),
        ("scores = Game.scores", "run(Variant)", "define scores"),
        ("lists_moves = False", "run(Variant)", "define `default`"),
        ("", "run(Variant.start())", "pass the class"),
        ("", "run(Variant, slots=0)", "0 slots"),
    ],
)
def test_an_unusable_class_ends_the_program_with_one_line(line, call, cause):
    assert cause in refusal(variant(line, call=call))


def test_no_output_reaches_the_protocol_and_no_read_takes_from_it():
    state = "def state(self, seat): print('{printed'); os.write(1, b'{from C'); return sys.stdin.read()"
    with Referee(variant("print('loading', end='', flush=True)", state)) as referee:
        assert referee.start()["turns"][0]["state"] == ""
        assert "{printed" in referee.log() and "{from C" in referee.log()


def test_a_last_line_needs_no_end_and_the_exit_is_quiet():
    start = {"type": "start", "game_id": "g", "seats": 2, "options": {}, "seed": 1, "secret": 2}
    done = subprocess.run(variant(), input=json.dumps(start), capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr, json.loads(done.stdout.splitlines()[-1])["type"]) == (0, "", "ask")
