"""Write a bot for the fairply match server.

A bot is a function from a `Turn` to a move. The same file plays launched by `fairply run`, or connected to an arbiter:

    import random
    import fairply

    def choose(turn: fairply.Turn) -> str:
        return random.choice(turn.legal)

    fairply.run(choose, name="lucky")

To write a game of your own, see `fairply.referee`.
"""

from ._client import Client, run
from ._errors import Error, RefusedError, SettingsError, UnreachableError
from ._turn import Bot, Clock, Turn

__all__ = ["Bot", "Client", "Clock", "Error", "RefusedError", "SettingsError", "Turn", "UnreachableError", "run"]
