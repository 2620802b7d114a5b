"""A bot as a child process, on stdio."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import PATIENCE
from script import game_start, turn


def launch(source, *messages):
    """The messages that a bot sends after its hello, and its stderr."""
    done = subprocess.run(
        [sys.executable, "-c", f"import fairply, os, subprocess, sys\n{source}\nfairply.run(choose, 'py')"],
        input="".join(json.dumps(message) + "\r\n\r\n" for message in messages),
        env={**os.environ, "FAIRPLY_STDIO": "1", "FAIRPLY_TOKEN": "secret", "PYTHONUNBUFFERED": ""},
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    hello, *sent = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    assert hello["type"] == "hello" and "token" not in hello
    return sent, done.stderr


def test_no_output_reaches_the_protocol_and_no_read_takes_from_it():
    source = """
print("loading", end="", flush=True)
print("buffered", end="")
def choose(turn):
    print('{"type":"resign","game_id":"g"}')
    os.write(1, b'{"from C')
    subprocess.run([sys.executable, "-c", "import sys; print('{child', sys.stdin.read())"])
    return turn.legal[1] + sys.stdin.read()
"""
    sent, log = launch(source, game_start(), turn())
    assert sent == [{"type": "move", "game_id": "g", "ply": 0, "move": "0:2"}]
    assert all(text in log for text in ["buffered", "resign", "from C", "child"])


def test_a_launched_bot_needs_no_package():
    source = "sys.modules['websockets'] = sys.modules['fairply_rules'] = None\nchoose = lambda turn: 4"
    assert launch(source, turn())[0][0]["move"] == "4"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("sys.exit(3)", "SystemExit"),
        ("choose(turn)", "RecursionError"),
        ("raise ValueError('x' * 10**5 + '\\ud800')", "xx?"),
        ("pass", "returned None"),
        ("return (0, 1)", "returned (0, 1)"),
        ("turn.position()", "send game_start first"),
        ("turn.level()", "use position()"),
        ("sys.modules['fairply_rules'] = None; turn.ply = 0; turn.position()", "pip install"),
    ],
)
def test_a_fault_costs_one_game_and_says_why(body, cause):
    source = f"def choose(turn):\n    if turn.game_id == 'good': return '0:1'\n    {body}"
    sent, _ = launch(source, turn("bad", ply=2), turn("good"))
    bad, good = sorted(sent, key=lambda message: message["game_id"])
    assert (bad["type"], bad["crashed"], good["move"]) == ("resign", True, "0:1")
    assert cause in bad["log"] and len(bad["log"]) <= 4096


def test_a_solver_may_give_up():
    sent, _ = launch("choose = lambda turn: None", turn(game="sokoban", legal=None))
    assert sent == [{"type": "resign", "game_id": "g"}]


@pytest.mark.parametrize(
    ("value", "stored"),
    [
        ("float('-inf')", {"x": "-Infinity"}),
        ("{3}", {"x": "{3}"}),
        ("__import__('array').array('i', [1])", {"x": [1]}),
        ("'x' * 2**21", {"note": "info is too large"}),
        ("turn.info", {"note": "info is not JSON: Circular reference detected"}),
    ],
)
def test_no_info_costs_a_game(value, stored):
    sent, _ = launch(f"choose = lambda turn: turn.info.update(x={value}) or '0:1'", turn())
    assert (sent[0]["move"], sent[0]["info"]) == ("0:1", stored)


def test_a_forfeit_can_be_traced_to_its_line(cli):
    Path("bot.py").write_text(
        "import fairply\ndef choose(turn):\n    return turn.legal[999]\nfairply.run(choose, 'py')"
    )
    cli.text(
        "run", "--game=nim", "--pairs=1", "--clock=1m", "--bot=random", "--bot", shlex.join([sys.executable, "bot.py"])
    )
    lost = cli.json("history", "--reason=crash")[0]
    assert "turn.legal[999]" in cli.text("show", lost["id"])


CHESS_BOT = """
import fairply


def choose(turn):
    position = turn.position()
    turn.info["note"] = [position.state() == turn.state, turn.start, turn.options, turn.moves_to_go]
    return position.legal()[0]


fairply.run(choose, "py")
"""


def test_a_chess_bot_is_told_its_start_its_options_and_the_moves_of_its_period(cli, tmp_path):
    fen = "r5k1/8/8/8/8/8/5PPP/R5K1 b - - 0 30"
    (tmp_path / "book.epd").write_text(fen)
    (tmp_path / "bot.py").write_text(CHESS_BOT)
    engine = [f"cmd={sys.executable}", "args=bot.py", "proto=fairply", "option.Margin=7", "tc=40/60"]
    rules = ["--game=chess", "--openings=book.epd", "--pairs=1", "--max-moves=1", "--clock=1m"]
    cli.text("run", *rules, "--bot=random", "--engine", *engine)
    notes = [info["note"] for game in cli.json("history") for info in game["info"] if info and "note" in info]
    assert notes == [[True, fen, {"Margin": 7}, 40]] * 2
