"""A referee for any game of OpenSpiel: `python -m fairply.openspiel "kuhn_poker(players=3)"`.

It needs the package `open_spiel`.
"""

from __future__ import annotations

import argparse
import sys

from ._errors import SettingsError
from ._referee_stdio import DEFAULT_SLOTS, run

__all__: list[str] = []


def _main() -> None:
    parser = argparse.ArgumentParser("python -m fairply.openspiel", description="Referee a game of OpenSpiel.")
    parser.add_argument("game", help='the game with any parameters, such as "kuhn_poker(players=3)"')
    parser.add_argument("--slots", type=int, default=DEFAULT_SLOTS, help="how many games one process keeps at once")
    arguments = parser.parse_args()
    try:
        from ._openspiel_load import load
    except ImportError as error:
        sys.exit(f"error: OpenSpiel cannot be imported ({error}); run `pip install open_spiel`")
    try:
        game = load(arguments.game)
    except SettingsError as error:
        sys.exit(f"error: {error}")
    run(game, slots=arguments.slots)


if __name__ == "__main__":
    _main()
