"""Kuhn poker, for two or three seats.

Each seat antes one chip and gets one card. Until someone bets a second chip, a seat may `pass` or `bet`. After a bet,
every other seat has one turn, to call with `bet` or fold with `pass`. The highest card that is still in takes the pot.

Try it with: fairply run --referee "python3 kuhn.py" --bot random --bot ./mine
"""

from __future__ import annotations

from collections.abc import Mapping

from fairply.referee import Frame, Game, Setup, run

#: From the lowest to the highest. The deck has one card more than there are seats.
CARDS = "JQKA"


class Kuhn(Game):
    name = "kuhn"
    seats = (2, 3)
    chance = True
    hidden = True
    rank_by = "score"
    worst_score = -2

    def __init__(self, setup: Setup) -> None:
        self.cards = setup.secret.sample(CARDS[: setup.seats + 1], setup.seats)
        self.bets: list[str] = []

    def to_move(self) -> list[int]:
        passes_before_bet = self.bets.index("bet") if "bet" in self.bets else 0
        return [len(self.bets) % len(self.cards)] if len(self.bets) < passes_before_bet + len(self.cards) else []

    def state(self, seat: int) -> object:
        return {"card": self.cards[seat], "bets": list(self.bets)}

    def legal(self, seat: int) -> list[str]:
        return ["pass", "bet"]

    def play(self, moves: Mapping[int, str]) -> None:
        self.bets.extend(moves.values())

    def stakes(self) -> list[int]:
        return [1 + self.bets[seat :: len(self.cards)].count("bet") for seat in range(len(self.cards))]

    def scores(self) -> list[int]:
        stakes = self.stakes()
        winner = max(range(len(stakes)), key=lambda seat: (stakes[seat], CARDS.index(self.cards[seat])))
        return [sum(stakes) - stake if seat == winner else -stake for seat, stake in enumerate(stakes)]

    def detail(self) -> str:
        stakes, scores = self.stakes(), self.scores()
        if stakes.count(2) == 1:
            return " ".join(f"Seat {seat} folded." for seat, stake in enumerate(stakes) if stake == 1)
        return f"Seat {scores.index(max(scores))} won the showdown."

    def frame(self) -> Frame:
        return {"text": f"{' '.join(self.cards)}\n{' '.join(self.bets)}".strip()}


if __name__ == "__main__":
    run(Kuhn)
