"""Replays a PGN file with python-chess, which shares no code with fairply, and prints the number of games.

python-chess is under the GPL, so it serves only as this outside checker and is no part of fairply.
"""

import sys

import chess
import chess.pgn


def ending(board):
    """The words that fairply's account must have if the rules end the game here."""
    for is_reached, words in [
        (board.is_checkmate(), "mates"),
        (board.is_stalemate(), "Stalemate"),
        (board.is_insufficient_material(), "material"),
        (board.halfmove_clock >= 100, "Fifty"),
        (board.is_repetition(3), "third time"),
    ]:
        if is_reached:
            return words
    return None


def check(game):
    tags = game.headers
    assert not game.errors, game.errors
    board = game.board()
    for move in game.mainline_moves():
        assert ending(board) is None, f"{tags['GameId']} went on after {board.fen()}"
        board.push(move)
    assert len(board.move_stack) == int(tags["PlyCount"])
    words = ending(board)
    assert words and words in tags["TerminationDetails"], f"{tags['GameId']}: {board.fen()}"
    assert tags["Termination"] == "normal"
    assert tags["Result"] == (board.result() if board.is_checkmate() else "1/2-1/2")


with open(sys.argv[1], encoding="utf-8") as file:
    games = list(iter(lambda: chess.pgn.read_game(file), None))
for game in games:
    check(game)
print(len(games))
