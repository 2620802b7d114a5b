"""The arbiter's side of a referee's pipes, for tests."""

import json
import random
import subprocess
import sys
import tempfile
import threading

from conftest import PATIENCE, ROOT

EXAMPLES = ROOT / "examples/referees"


def python(*arguments):
    return [sys.executable, *map(str, arguments)]


def refusal(command):
    """The last line of a program that does not start."""
    done = subprocess.run(command, input="", capture_output=True, encoding="utf-8", timeout=PATIENCE)
    assert (done.returncode, done.stdout) == (1, "") and "Traceback" not in done.stderr, done.stderr
    return done.stderr.splitlines()[-1]


def _refuse_constant(text):
    raise AssertionError(f"{text} is not JSON")


class Referee:
    """A context in which a referee runs. It has to exit cleanly at the end of its input, with nothing left to say."""

    def __init__(self, command):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log)
        self._watchdog = threading.Timer(3 * PATIENCE, self.process.kill)
        self._watchdog.daemon = True
        self._watchdog.start()
        self.hello = json.loads(next((line for line in self.process.stdout if line.startswith(b"{")), "null"))
        assert self.hello, self.log()

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if kind:
            self.process.kill()
        rest, _ = self.process.communicate()
        self._watchdog.cancel()
        with self._log:
            assert kind or (self.process.returncode, rest) == (0, b""), self.log()

    def log(self):
        self._log.seek(0)
        return self._log.read().decode()

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, message):
        self.write(json.dumps(message).encode() + b"\n")

    def read(self):
        line = self.process.stdout.readline()
        assert line, self.log()
        return json.loads(line, parse_constant=_refuse_constant)

    def start_message(self, game_id="g", *, seats=None, seed=1, secret=2, **options):
        seats, options = seats or self.hello.get("seats", [2])[0], {**self.hello.get("options", {}), **options}
        return {"type": "start", "game_id": game_id, "seats": seats, "options": options, "seed": seed, "secret": secret}

    def start(self, game_id="g", **fields):
        self.send(self.start_message(game_id, **fields))
        return self.read()

    def play(self, moves, game_id="g", **fields):
        entries = [{"seat": seat, "move": move, **fields} for seat, move in moves.items()]
        self.send({"type": "moves", "game_id": game_id, "moves": entries})
        return self.read()

    def random_game(self, game_id, seed, **fields):
        """Yields each answer in a game of random moves, without its id, having checked it against the protocol."""
        dice, seats = random.Random(seed), fields.get("seats") or self.hello.get("seats", [2])[0]
        answer, plies = self.start(game_id, seed=seed, secret=seed + 1000, **fields), 0
        while answer["type"] == "ask":
            assert answer.pop("game_id") == game_id
            moves = {turn["seat"]: dice.choice(turn["legal"]) for turn in answer["turns"]}
            plies += len(moves)
            assert moves and list(moves) == sorted(moves) and set(moves) <= set(range(seats)) and plies <= 10_000
            for turn in answer["turns"]:
                legal = turn["legal"]
                assert " ".join(legal).split() == legal and len(set(legal)) == len(legal)
                assert turn.get("default", legal[0]) in legal
            yield answer
            answer = self.play(moves, game_id)
        assert (answer["type"], answer.pop("game_id")) == ("over", game_id), answer
        assert len(answer["scores"]) == seats and min(answer["scores"]) >= self.hello.get("worst_score", -1e9)
        yield answer

    def repeatable_games(self, seeds, **fields):
        """Plays a random game for each seed, and then all of them again at once, which has to give the same answers."""
        games = [list(self.random_game(f"first {seed}", seed, **fields)) for seed in seeds]
        again = [self.random_game(f"second {seed}", seed, **fields) for seed in seeds]
        for step in range(max(map(len, games))):
            for seed, game, replay in zip(seeds, games, again):
                assert step >= len(game) or next(replay) == game[step], f"seed {seed}, step {step}"
        return games
