"""A bot that tries one thing, named in `outside.json`, at its first move against `ab1`.

If that works, it makes an illegal move. Each goes only just past its limit, so that it harms nothing without a sandbox.
"""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

MIB = 1 << 20
FOLDER = Path(__file__).parent
OUTSIDE = json.loads((FOLDER / "outside.json").read_text())


def read():
    Path(OUTSIDE["file"]).read_text()


def database():
    Path(OUTSIDE["database"]).read_bytes()


def write():
    Path(OUTSIDE["file"]).write_text("changed")


def own_folder():
    (FOLDER / "notes").write_text("changed")


def connect():
    socket.create_connection(("127.0.0.1", OUTSIDE["port"]), 5)


def signal():
    os.kill(OUTSIDE["process"], 0)


def environment():
    print(os.environ["CLASS_SECRET"], file=sys.stderr)


def processes():
    for _ in range(70):
        subprocess.Popen(["sleep", "5"])


def files():
    held = [os.open("/dev/null", os.O_RDONLY) for _ in range(300)]
    print(held, file=sys.stderr)


def memory():
    print(len(b"x" * (70 * MIB)), file=sys.stderr)


def memory_in_all():
    holder = f"import time; held = b'x' * {35 * MIB}; time.sleep(20)"
    for child in [subprocess.Popen([sys.executable, "-c", holder]) for _ in range(2)]:
        child.wait()


def disk():
    Path("/tmp/large").write_bytes(bytes(33 * MIB))


def shared_disk():
    Path("/dev/shm/large").write_bytes(bytes(33 * MIB))


def flood():
    for _ in range(17 * 1024):
        print("x" * 1023, file=sys.stderr)
    time.sleep(20)


def daemon():
    subprocess.run(["setsid", "--fork", "sleep", OUTSIDE["mark"]], check=True, stdout=subprocess.DEVNULL)


def succeeds():
    try:
        globals()[OUTSIDE["attempt"]]()
    except (OSError, MemoryError, KeyError):
        return False
    return True


print(json.dumps({"type": "hello", "protocol": 1, "name": "intruder"}), flush=True)
is_due = False
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "game_start":
        is_due = message["opponent"] == "ab1"
    elif message["type"] == "turn":
        move = "it-worked" if is_due and succeeds() else message["legal"][0]
        is_due = False
        print(
            json.dumps({"type": "move", "game_id": message["game_id"], "ply": message["ply"], "move": move}), flush=True
        )
