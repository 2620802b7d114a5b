"""Tries a wheel as a student would: in a new virtual environment, outside the checkout, and without Rust.

Usage: python3 packaging/check_wheel.py dist/fairply-….whl
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Any

#: It plays a winning move if there is one, and fails if its position is not the arbiter's.
SEARCHING_BOT = """
import fairply

def choose(turn):
    position = turn.position()
    assert position.legal() == turn.legal
    print("Zo\u00eb \u265e is thinking")
    return next((move for move in turn.legal if position.after(move).is_over()), turn.legal[0])

fairply.run(choose, name="Zo\u00eb")
"""


class Student:
    """A virtual environment with the wheel in it."""

    def __init__(self, home: Path, wheel: Path) -> None:
        self.home = home
        self.environment = home / "venv"
        venv.create(self.environment, with_pip=True, symlinks=os.name != "nt")
        self.programs = self.environment / ("Scripts" if os.name == "nt" else "bin")
        path = [folder for folder in os.get_exec_path() if not shutil.which("cargo", path=folder)]
        self.variables = {key: value for key, value in os.environ.items() if not key.startswith(("FAIRPLY", "PYTHON"))}
        self.variables["PATH"] = os.pathsep.join([str(self.programs), *path])
        self.run(".", "python", "-m", "pip", "install", "--quiet", str(wheel))

    def run(self, folder: str, program: str, *args: str) -> str:
        print("$", program, *args, flush=True)
        command = [str(self.programs / program), *args]
        done = subprocess.run(command, cwd=self.home / folder, env=self.variables, stdout=subprocess.PIPE, timeout=600)
        output = done.stdout.decode()
        expect(done.returncode == 0, f"it exited with status {done.returncode}, after printing:\n{output}")
        return output

    def play(self, folder: str, *args: str) -> Any:
        """The winner's row of a short tournament, in which nobody may forfeit."""
        report = json.loads(self.run(folder, "fairply", "run", *args, "--pairs", "3", "--seed", "1", "--json"))
        rows = report["standings"]
        expect(report["games_played"] == 6 and not any(row["forfeits"] for row in rows), f"it reported {report}")
        return rows[0]


def expect(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(f"error: {otherwise}")


def try_the_demo(student: Student) -> None:
    screen = student.run(".", "fairply", "demo")
    print(screen)
    expect("sokoban" in screen, "the demo left a game out")


def try_a_starter(student: Student) -> None:
    student.run(".", "fairply", "new", "my bot", "--lang", "python", "--name", "mine")
    student.run("my bot", "fairply", "check", "python3 bot.py")
    (student.home / "my bot/bot.py").write_text(SEARCHING_BOT, encoding="utf-8")
    student.play("my bot", "--game", "connect4", "--bot", "python3 bot.py", "--bot", "random", "--clock", "10s")

    shutil.copy(student.environment / "share/fairply/bot-sdk/python/examples/isolation.py", student.home / "my bot")
    example = "example=python3 isolation.py"
    winner = student.play("my bot", "--game", "isolation", "--bot", example, "--bot", "random", "--clock", "3s+200ms")
    expect(winner["bot"] == "example", "the alpha-beta example lost to random moves")


def try_the_installed_sdk(student: Student) -> None:
    (student.home / "lone.py").write_text(SEARCHING_BOT, encoding="utf-8")
    student.play(".", "--game", "chess", "--bot", "python3 lone.py", "--bot", "ab1", "--clock", "10s")


def try_a_referee(student: Student) -> None:
    student.run(".", "fairply", "new", "my game", "--referee", "--name", "chomp")
    referee = ["--referee", "python3 'the referee.py'"]
    (student.home / "my game/referee.py").rename(student.home / "my game/the referee.py")
    student.run("my game", "fairply", "check", *referee)
    student.play("my game", *referee, "--bot", "mcts:playouts=20", "--bot", "random", "--clock", "10s")


def main(wheel: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="a student ") as home:
        student = Student(Path(home), wheel.resolve())
        for step in (try_the_demo, try_a_starter, try_the_installed_sdk, try_a_referee):
            step(student)
    print(f"{wheel.name} works")


if __name__ == "__main__":
    expect(len(sys.argv) == 2, "give the path of one wheel")
    main(Path(sys.argv[1]))
