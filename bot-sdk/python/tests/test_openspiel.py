"""OpenSpiel's games, through the pipes of a real process."""

import random
from types import SimpleNamespace

import pyspiel
import pytest
from fairply._openspiel_game import OpenSpielGame

from referee_process import EXAMPLES, Referee, python, refusal

#: The games that load by default and are not mean-field, but cannot be refereed.
UNPLAYABLE = {"crossword"}
#: With its default of ten redeals, this game takes seconds to score.
QUICKER = {"bridge_uncontested_bidding": "bridge_uncontested_bidding(num_redeals=1)"}
PLAYABLE = sorted(
    QUICKER.get(kind.short_name, kind.short_name)
    for kind in pyspiel.registered_games()
    if kind.default_loadable and kind.dynamics != kind.Dynamics.MEAN_FIELD and kind.short_name not in UNPLAYABLE
)


def openspiel(game):
    return python("-m", "fairply.openspiel", game)


def hello(game):
    with Referee(openspiel(game)) as referee:
        return referee.hello


def test_nearly_every_game_is_played():
    assert len(PLAYABLE) >= 105


@pytest.mark.parametrize("game", [*PLAYABLE, "goofspiel(players=3,imp_info=True)", "python_kuhn_poker"])
def test_random_games_end_and_repeat(game):
    with Referee(openspiel(game)) as referee:
        for answers in referee.repeatable_games([1, 2]):
            assert len(answers) > 1 and all(turn["state"].keys() > {"actions"} for turn in answers[0]["turns"])


@pytest.mark.parametrize("game", [*QUICKER.values(), "negotiation", "tarok", "hearts"])
def test_the_secret_decides_the_chance(game):
    def frames(secret):
        answer, shown = referee.start(secret=secret), []
        while answer["type"] == "ask" and len(shown) < 200:
            shown.append(answer["frame"])
            answer = referee.play({turn["seat"]: turn["legal"][0] for turn in answer["turns"]})
        return shown

    with Referee(openspiel(game)) as referee:
        assert frames(1) == frames(1) != frames(2)


@pytest.mark.parametrize("seats", [2, 3])
def test_kuhn_poker_agrees_with_the_example_and_shows_a_seat_only_its_card(seats):
    dice = random.Random(1)
    with Referee(openspiel(f"kuhn_poker(players={seats})")) as theirs, Referee(python(EXAMPLES / "kuhn.py")) as ours:
        assert theirs.hello.items() >= {"chance": True, "hidden": True, "rank_by": "score", "worst_score": -2}.items()
        secrets = {ours.start(seats=seats, secret=secret)["frame"]["text"]: secret for secret in range(300)}
        for secret in range(200):
            answer, bets = theirs.start(secret=secret), ""
            cards = answer["frame"]["text"].split()
            expected = ours.start(seats=seats, secret=secrets[" ".join("JQKA"[int(card)] for card in cards)])
            while expected["type"] == "ask":
                seat, move = expected["turns"][0]["seat"], dice.choice(["Pass", "Bet"])
                state = {"actions": [0, 1], "information_state": cards[seat] + bets}
                assert answer["turns"] == [{"seat": seat, "state": state, "legal": ["Pass", "Bet"]}]
                answer, expected = theirs.play({seat: move}), ours.play({seat: move.lower()})
                bets += move[0].lower()
            assert answer["scores"] == expected["scores"]


def test_moves_that_differ_only_in_case_stay_apart_and_others_are_refused():
    with Referee(openspiel("chess")) as referee:
        for capture, left_behind in ("bxc3", "P1PBPPPP"), ("Bxc3", "PPP1PPPP"):
            referee.start()
            for ply, move in enumerate(["d4", "Nf6", "Bd2", "Nd5", "Nf3", "Nc3"]):
                referee.play({1 - ply % 2: move})
            assert referee.play({1: "Qxc3"})["type"] == "illegal"
            assert left_behind in referee.play({1: capture})["frame"]["text"]


def test_move_texts_lose_their_spaces_and_equal_ones_gain_their_actions():
    def moves(texts):
        position = SimpleNamespace(
            legal_actions=lambda _: list(texts), action_to_string=lambda _, action: texts[action]
        )
        return OpenSpielGame._actions_by_move(SimpleNamespace(position=position), 0)

    assert moves({3: " turn \n left ", 5: "Turn left"}) == {"turn_left": 3, "Turn_left": 5}
    assert moves({3: "a b", 5: "a_b"}) == {"a_b#3": 3, "a_b#5": 5}
    assert moves({3: ""}) == {"#3": 3}


def test_a_slow_game_can_be_given_fewer_slots():
    with Referee([*openspiel("bridge"), "--slots=1"]) as referee:
        assert referee.hello["slots"] == 1


def test_different_rules_have_different_names():
    assert hello("nim")["name"] == "openspiel-nim"
    assert hello("kuhn_poker(players=2)")["name"] == "openspiel-kuhn_poker"
    assert hello("kuhn_poker(players=3)")["name"] == "openspiel-kuhn_poker-players_3"
    games = ["go(komi=6.5)", "go(komi=5.5)", "misere(game=nim())", "misere(game=hex())"]
    assert len({hello(game)["name"] for game in games}) == len(games)


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ("kuhn_pokr", "no game `kuhn_pokr`; use one of: kuhn_poker"),
        ("kuhn_poker(seats=3)", "Available parameters are: players"),
        ("kuhn_poker(players=3", "cannot play"),
        ("kuhn_poker(players=many)", "cannot play"),
        ("blotto(players=17)", "at most 16"),
        ("mfg_garnet", "mean-field"),
        ("tarok(rng_seed=1)", "leave it out"),
        ("misere(game=tarok())", "cannot be replayed"),
        *((game, "cannot play") for game in UNPLAYABLE),
    ],
)
def test_what_cannot_be_refereed_is_explained(game, cause):
    assert cause in refusal(openspiel(game))


def test_a_missing_package_is_explained():
    source = "import runpy, sys; sys.modules['pyspiel'] = None; runpy.run_module('fairply.openspiel', None, '__main__')"
    assert "pip install open_spiel" in refusal(python("-c", source, "chess"))
