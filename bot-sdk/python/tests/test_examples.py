import json
import runpy
import shlex
import sys
from pathlib import Path

import fairply
from fairply_rules import Position

from conftest import ROOT
from script import game_start, turn

EXAMPLES = ROOT / "bot-sdk/python/examples"


def as_bot(example):
    return shlex.join([sys.executable, str(EXAMPLES / example)])


def minimax(position):
    value = position.value(position.to_move)
    return max(-minimax(position.after(move)) for move in position.legal()) if value is None else value


def test_alpha_beta_agrees_with_minimax():
    example, game = runpy.run_path(str(EXAMPLES / "isolation.py")), "isolation:height=4,width=4"
    values = set()
    for reply in Position(game, ["a1"]).legal():
        position = Position(game, ["a1", reply])
        asked = turn(game=game, ply=2, state=position.state(), legal=position.legal())
        asked = fairply.Turn.from_json(json.dumps(game_start(moves=["a1", reply])) + "\n" + json.dumps(asked))
        move, value = example["choose"](asked), minimax(position)
        assert -minimax(position.after(move)) == value
        assert asked.info["score"] == value * example["WIN"]
        values.add(value)
    assert values == {1, -1}


def test_alpha_beta_plays_when_launched(cli):
    rules = ["--game=isolation:width=4,height=4", "--pairs=1", "--clock=1m"]
    cli.text("run", *rules, "--bot", as_bot("isolation.py"), "--bot=random")
    assert [game["reason"] for game in cli.json("history", "--bot=deepening")] == ["normal"] * 2


def test_the_solver_is_as_short_as_the_house_optimum_and_gives_up_the_impossible(cli):
    Path("levels.xsb").write_text(
        "#######\n#     #\n# $$  #\n# #@..#\n#     #\n#######\n\n"
        "######\n#.   #\n# $* #\n#  @ #\n######\n\n"
        "#####\n#$ .#\n# @ #\n#####\n"
    )
    cli.text("run", "--game=sokoban", "--levels=levels.xsb", "--clock=1m", "--bot", as_bot("sokoban.py"), "--bot=astar")
    ours, house = (
        cli.json("sql", f"select solved, reason, moves from attempts where bot = '{bot}' order by level")
        for bot in ("a-star", "astar")
    )
    assert ours == house and [row["reason"] for row in ours] == ["normal", "normal", "resign"]
