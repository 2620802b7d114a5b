"""The example referees and the starters, as processes and as imported classes."""

import itertools
import json
import random
import re
import runpy
from fractions import Fraction
from xml.etree import ElementTree

import fairply
import pytest

from conftest import ROOT
from referee_process import EXAMPLES, Referee, python
from script import game_start, turn

STARTERS = ROOT / "cli/commands/new/starters"
PYTHON_STARTER = python(STARTERS / "python-referee/referee.py")
JAVASCRIPT_STARTER = ["node", STARTERS / "javascript-referee/referee.mjs"]
Snakes = runpy.run_path(str(EXAMPLES / "snakes.py"))["Snakes"]
points = runpy.run_path(str(EXAMPLES / "yacht.py"))["points"]


@pytest.mark.parametrize("example", ["kuhn.py", "snakes.py", "yacht.py"])
def test_random_games_end_and_repeat_with_every_number_of_seats(example):
    with Referee(python(EXAMPLES / example)) as referee:
        for seats in referee.hello["seats"]:
            games = referee.repeatable_games(range(20), seats=seats)
            assert len({tuple(game[-1]["scores"]) for game in games}) > 1
            assert all(answer["frame"] for game in games for answer in game)


def test_the_game_in_the_manual_plays_as_a_process_and_as_a_class():
    page = (ROOT / "docs/reference/python-referees.md").read_text(encoding="utf-8")
    rules, search = re.findall("```python\n(.*?)```", page, re.DOTALL)
    with Referee(python("-c", rules)) as referee:
        for *_, last, over in referee.repeatable_games(range(5)):
            assert over["scores"][last["turns"][0]["seat"]] == 1
    names = {"__name__": "race"}
    exec(rules + search, names)
    assert (names["game"].total, names["after"].total) == (0, 3)


def deals(referee, seats):
    """A secret for each possible deal of Kuhn poker, which the frame shows."""
    found = {referee.start(seats=seats, secret=secret)["frame"]["text"]: secret for secret in range(300)}
    assert set(found) == set(map(" ".join, itertools.permutations("JQKA"[: seats + 1], seats)))
    return found.values()


def endings(referee, policies, secret, history=()):
    """Yields the chance and the scores of each way that a hand can end. A policy lists equally likely moves."""
    answer = referee.start(seats=len(policies), secret=secret)
    for move in history:
        answer = referee.play({answer["turns"][0]["seat"]: move})
    if answer["type"] == "over":
        yield Fraction(1), answer["scores"]
        return
    [asked] = answer["turns"]
    assert asked["state"].keys() == {"card", "bets"} and asked["state"]["bets"] == list(history)
    moves = policies[asked["seat"]](asked)
    for move in moves:
        for chance, scores in endings(referee, policies, secret, (*history, move)):
            yield chance / len(moves), scores


def exact_means(policies, measure=lambda score: score):
    with Referee(python(EXAMPLES / "kuhn.py")) as referee:
        secrets = deals(referee, len(policies))
        hands = [ending for secret in secrets for ending in endings(referee, policies, secret)]
    seats = range(len(policies))
    return [sum(chance * measure(scores[seat]) for chance, scores in hands) / len(secrets) for seat in seats]


def at_random(asked):
    return asked["legal"]


def always_bet(asked):
    return ["bet"]


def king_only(asked):
    return ["bet" if asked["state"]["card"] == "K" else "pass"]


def test_kuhn_poker_has_its_exact_values():
    def for_always_bet(other, **measure):
        return (exact_means([always_bet, other], **measure)[0] + exact_means([other, always_bet], **measure)[1]) / 2

    assert exact_means([at_random] * 2) == [Fraction(1, 8), Fraction(-1, 8)]
    assert exact_means([at_random] * 3) == [Fraction(15, 64), Fraction(-3, 64), Fraction(-3, 16)]
    assert for_always_bet(at_random) == Fraction(3, 8)
    assert for_always_bet(king_only) == 0
    assert for_always_bet(king_only, measure=lambda score: score > 0) == Fraction(2, 3)


def test_kuhn_poker_describes_itself_and_a_fold():
    with Referee(python(EXAMPLES / "kuhn.py")) as referee:
        described = {"seats": [2, 3], "chance": True, "hidden": True, "rank_by": "score", "worst_score": -2}
        usual = {"type": "hello", "protocol": 1, "role": "referee", "slots": 1024}
        assert referee.hello == {**usual, "name": "kuhn", **described}
        referee.start(), referee.play({0: "bet"})
        assert referee.play({1: "pass"}).items() >= {"scores": [1, -1], "detail": "Seat 1 folded."}.items()


def snakes_at(*snakes, food=(), rounds=9):
    state = {"size": 7, "rounds": rounds, "round": 0, "ages": [0] * len(snakes), "snakes": snakes, "food": food}
    return Snakes.from_state(state, secret=1)


@pytest.mark.parametrize(
    ("other", "move", "survivors"),
    [
        ([(4, 3), (5, 3), (6, 3)], "left", []),  # Equal heads meet.
        ([(4, 3), (5, 3), (6, 3), (6, 4)], "left", [1]),  # The longer head wins.
        ([(3, 3), (4, 3), (5, 3)], "left", []),  # The heads swap cells.
        ([(1, 2), (1, 1), (1, 0)], "down", [0]),  # Into a body.
        ([(0, 2), (0, 1), (0, 0)], "down", [0, 1]),  # Into the cell that a tail leaves.
        ([(6, 0), (5, 0), (4, 0)], "right", [0]),  # Off the grid.
    ],
)
def test_snakes_collide_by_the_rules(other, move, survivors):
    game = snakes_at([(2, 3), (1, 3), (0, 3)], other)
    game.play({0: "right", 1: move})
    assert game.alive() == survivors


def test_snakes_are_placed_by_age_and_then_by_length():
    rows = [[(x, y), (x - 1, y), (x - 2, y)] for y, x in enumerate([2, 2, 5, 6])]
    game = snakes_at(*rows, food=[(3, 1)], rounds=2)
    assert game.board()[:2] == ["aaA....", "bbB*..."]
    while seats := game.to_move():
        game.play({seat: game.default(seat) for seat in seats})
    short, long, died_second, died_first = game.scores()
    assert game.round == 2 and long > short > died_second > died_first
    assert len(game.food) == 1 and len(game.snakes[1]) == 4


def test_snakes_draws_each_snake_and_refuses_a_small_grid():
    with Referee(python(EXAMPLES / "snakes.py")) as referee:
        frame = referee.start(size=8)["frame"]
        assert len(ElementTree.fromstring(frame["svg"]).findall("{*}polyline")) == 4
        assert [len(row) for row in frame["board"]] == [8] * 8
        assert referee.start(size=6)["message"] == "snakes does not allow `size=6`; use a whole number from 7 to 25"


def test_a_copy_has_the_same_dice_and_leaves_the_original_alone():
    game = snakes_at([(2, 3), (1, 3), (0, 3)], [(2, 5), (1, 5), (0, 5)], food=[(3, 3)])
    before, twin = json.dumps(game.state(0)), game.copy()
    twin.play({0: "right", 1: "right"})
    assert json.dumps(game.state(0)) == before != json.dumps(twin.state(0))
    game.play({0: "right", 1: "right"})
    assert game.state(0) == twin.state(0)


def test_the_snakes_bot_outlives_three_random_ones(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    choose, wins = runpy.run_path(str(EXAMPLES / "snakes_bot.py"))["choose"], 0
    for seed in range(8):
        game, dice, ours = Snakes.start(seed=seed, secret=seed), random.Random(seed), seed % 4
        while seats := game.to_move():
            moves = {seat: dice.choice(game.legal(seat)) for seat in seats}
            if ours in seats:
                asked = turn(seat=ours, ply=game.round, state=game.state(ours), legal=game.legal(ours))
                moves[ours] = choose(fairply.Turn.from_json(json.dumps(game_start()) + json.dumps(asked)))
            game.play(moves)
        wins += game.alive() == [ours]
    assert wins >= 7


def test_yacht_has_the_known_number_of_rolls_for_each_box():
    rolls = [sorted(roll) for roll in itertools.product(range(1, 7), repeat=5)]
    ways = {"sixes": 6**5 - 5**5, "full-house": 300, "four-of-a-kind": 156, "big-straight": 120, "yacht": 6}
    assert {box: sum(points(box, roll) > 0 for roll in rolls) for box in ways} == ways
    assert [points(box, [2, 5, 5, 5, 5]) for box in ("twos", "fives", "four-of-a-kind", "choice")] == [2, 20, 20, 22]


def test_yacht_allows_two_more_rolls_which_do_not_change_the_next_round():
    with Referee(python(EXAMPLES / "yacht.py")) as referee:
        referee.start("content")
        [asked] = referee.start()["turns"]
        for _ in range(2):
            rolled, *kept = asked["state"]["dice"]
            [asked] = referee.play({0: f"roll:{rolled}"})["turns"]
            assert tuple(kept) in itertools.combinations(asked["state"]["dice"], 4)
        assert [move[:5] for move in asked["legal"]] == ["fill:"] * 12
        ours, theirs = (referee.play({0: "fill:choice"}, game)["turns"][0]["state"] for game in ("g", "content"))
        assert ours["dice"] == theirs["dice"] and ours["filled"] == {"choice": sum(asked["state"]["dice"])}


def test_nim_as_a_referee_replays_the_recorded_games():
    games = map(json.loads, (ROOT / "games/tests/vectors/games.jsonl").read_text().splitlines())
    games = [game for game in games if game["spec"].startswith("nim") and "max_plies" not in game["spec"]]
    assert len(games) > 10
    with Referee(python(ROOT / "bot-sdk/python/tests/nim_referee.py")) as referee:
        for game in games:
            options = dict(part.split("=") for part in game["spec"][4:].split(",") if part)
            answer = referee.start(heaps=options.get("heaps", "3-4-5"), misere="misere" in options)
            for ply, move in enumerate(game["moves"]):
                legal = answer["turns"][0]["legal"]
                assert len(legal) == game["legal_counts"][ply]
                assert "legal" not in game or sorted(legal) == game["legal"][ply]
                answer = referee.play({ply % 2: move})
            assert ("{}-{}".format(*answer["scores"]), answer["states"][0]) == (game["result"], game["final_state"])


def test_the_two_starters_are_the_same_game():
    seen = []
    for command in PYTHON_STARTER, JAVASCRIPT_STARTER:
        with Referee(command) as referee:
            games = referee.repeatable_games(range(20))
            for game in games:
                game[-1].pop("states", None)
            seen.append(({"seats": [2], **referee.hello}, games, referee.start(width=27)))
            assert referee.start(width=3, height=2)["turns"][0]["legal"] == ["b1", "c1", "a2", "b2", "c2"]
            assert referee.play({0: "b2"})["frame"] == {"board": ["#..", "x##"]}
            referee.play({1: "a2"})
            assert referee.play({0: "b1"})["scores"] == [1, 0]
    assert seen[0] == seen[1]
