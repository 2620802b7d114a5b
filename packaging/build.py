"""Builds the wheel and the archive of one system into `dist/`, or `FAIRPLY_DIST`. Its arguments go to `maturin build`.

maturin puts either a program or an extension in a wheel. So it builds the rules first, and they go into the program's
wheel as data, with the Python SDK and the manual. The archive has the same program and manual.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / "bot-sdk/python"
#: pyproject.toml names it too.
DATA = ROOT / "target/wheel-data"
DIST = Path(os.environ.get("FAIRPLY_DIST") or ROOT / "dist")
#: The manual, and the files that it tells its readers to use.
MANUAL = ["README.md", "LICENSE", "docs", "deploy", "examples", "levels", "bot-sdk/examples", "bot-sdk/python/examples"]


def build_wheel(project: Path, flags: list[str], out: Path) -> Path:
    if subprocess.run([sys.executable, "-m", "maturin", "build", "--out", out, *flags], cwd=project).returncode:
        sys.exit(f"error: no wheel was built in {project}; see docs/internals/releasing.md for what that needs")
    (wheel,) = out.glob("*.whl")
    return wheel


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__", ".*", "*.db", "*.db[.-]*"))
    else:
        shutil.copy(source, target)


def copy_manual(folder: Path) -> None:
    for path in MANUAL:
        copy(ROOT / path, folder / path)


def gather_data(rules_wheel: Path) -> None:
    shutil.rmtree(DATA, ignore_errors=True)
    with ZipFile(rules_wheel) as rules:
        rules.extractall(DATA / "platlib", [name for name in rules.namelist() if name.startswith("fairply_rules/")])
    copy(PYTHON / "src/fairply", DATA / "platlib/fairply")
    copy_manual(DATA / "data/share/fairply")


def build_archive(wheel: Path, work: Path) -> str:
    name, version, _, _, platforms = wheel.stem.split("-")
    platform = platforms.split(".")[-1]
    folder = work / f"{name}-{version}-{platform}"
    copy_manual(folder)
    with ZipFile(wheel) as contents:
        (program,) = (path for path in contents.namelist() if ".data/scripts/" in path)
        copied = folder / Path(program).name
        copied.write_bytes(contents.read(program))
    copied.chmod(0o755)
    kind = "zip" if platform.startswith("win") else "gztar"
    return shutil.make_archive(str(DIST / folder.name), kind, work, folder.name)


def main(flags: list[str]) -> None:
    if not any(flag.startswith("--profile") for flag in flags):
        flags = ["--profile", "dist", *flags]
    DIST.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        gather_data(build_wheel(PYTHON / "rules", flags, work / "rules"))
        wheel = build_wheel(ROOT / "packaging", flags, work / "whole")
        print(build_archive(wheel, work))
        print(shutil.copy(wheel, DIST))


if __name__ == "__main__":
    main(sys.argv[1:])
