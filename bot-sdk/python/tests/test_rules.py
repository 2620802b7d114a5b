"""The rules package, against the vectors of the Rust crate."""

import copy
import csv
import json

import pytest
from fairply_rules import TWO_PLAYER_GAMES, IllegalMove, Position, Sokoban

from conftest import ROOT

VECTORS = ROOT / "games/tests/vectors"
LEVEL = ["######", "#@   #", "# $ .#", "######"]


def perft(position, depth):
    moves = position.legal()
    return len(moves) if depth == 1 else sum(perft(position.after(move), depth - 1) for move in moves)


def test_move_counts_match_for_every_game():
    rows = csv.DictReader((VECTORS / "perft.tsv").read_text().splitlines(), delimiter="\t")
    rows = [row for row in rows if int(row["depth"]) <= 4 and int(row["nodes"]) < 5000]
    rows.append({**rows[0], "spec": "chess", "depth": "2", "nodes": "400"})
    assert {row["spec"].partition(":")[0] for row in rows} == set(TWO_PLAYER_GAMES)
    for row in rows:
        assert perft(Position(row["spec"]), int(row["depth"])) == int(row["nodes"]), row


def test_recorded_games_replay():
    for game in map(json.loads, (VECTORS / "games.jsonl").read_text().splitlines()):
        position = Position(game["spec"])
        for move, count in zip(game["moves"], game["legal_counts"]):
            assert (len(position.legal()), position.outcome(), position.value(0)) == (count, None, None)
            position.play(move)
        assert (position.outcome(), position.state(), position.legal()) == (game["result"], game["final_state"], [])
        assert position.value(0) == -position.value(1) == {"1-0": 1, "1/2-1/2": 0, "0-1": -1}[game["result"]]
        assert position == Position(game["spec"], game["moves"])


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda position: position.copy()])
@pytest.mark.parametrize("position", [*map(Position, TWO_PLAYER_GAMES), Sokoban(LEVEL)], ids=repr)
def test_a_copy_is_equal_until_it_moves(position, duplicate):
    other = duplicate(position)
    assert other in {position}
    other.play(other.legal()[0])
    assert other != position and other.key() != position.key()
    assert other in {position.after(position.legal()[0])}


def test_transpositions_meet_but_other_rules_and_plies_do_not():
    assert Position("connect4", ["1", "2", "3"]) in {Position("Connect4:k=4", ("3", "2", "1"))}
    assert Position("nim") != Position("nim:misere=true")
    direct, roundabout = Position("nim", ["0:3"]), Position("nim", ["0:1"] * 3)
    assert direct.key() == roundabout.key() and direct != roundabout


@pytest.mark.parametrize(
    ("position", "move", "why"),
    [(Position("connect4"), "9", "`9` is not a legal move"), (Sokoban(LEVEL), "ru", "move 2, 'u', walks into a wall")],
)
def test_an_illegal_move_changes_nothing(position, move, why):
    before = position.copy()
    with pytest.raises(IllegalMove, match=why):
        position.play(move)
    assert position == before


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: Position("shogi"), "connect4"),
        (lambda: Position("sokoban"), "Sokoban"),
        (lambda: Position("nim").value(2), "no seat 2"),
        (lambda: Sokoban(["#@$.#"]), "not enclosed"),
        (lambda: Sokoban([]), "no player"),
    ],
)
def test_bad_arguments_say_why(make, why):
    with pytest.raises(ValueError, match=why):
        make()


def test_sokoban_is_played_push_by_push():
    level = Sokoban(LEVEL)
    assert (level.player(), level.boxes(), level.goals(), len(level.playable())) == ((1, 1), [(2, 2)], [(2, 4)], 8)
    assert (level.legal(), level.after("d").legal(), level.outcome()) == (["r", "d"], ["u", "R"], None)
    assert (level.after("dRr").outcome(), level.after("dRr").rows()[2]) == ("solved", "#  @*#")
