"""The real binary in a scratch folder, and clients on threads."""

import json
import os
import subprocess
import threading
import time
from concurrent.futures import Future
from pathlib import Path

import fairply
import pytest

ROOT = Path(__file__).resolve().parents[3]
BINARY = os.environ.get("FAIRPLY_BIN", str(ROOT / "target/debug/fairply"))
#: How long a test waits for something that should happen at once. It is generous, as the machine may be busy.
PATIENCE = 60


def eventually(probe):
    deadline = time.monotonic() + PATIENCE
    while not (found := probe()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


class Command:
    def __init__(self):
        self.processes = []

    def text(self, *args):
        done = subprocess.run([BINARY, *args], capture_output=True, encoding="utf-8", timeout=3 * PATIENCE)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def json(self, *args):
        return [json.loads(line) for line in self.text(*args, "--json").splitlines()]

    def serve(self, *args):
        """Starts an arbiter, and gives its URL."""
        process = subprocess.Popen(
            [BINARY, "serve", "--listen", "127.0.0.1:0", *args], stdout=subprocess.PIPE, text=True
        )
        self.processes.append(process)
        return process.stdout.readline().removeprefix("listening on ").strip()


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("FAIRPLY_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def cli():
    command = Command()
    yield command
    for process in command.processes:
        process.kill()
        process.communicate()


@pytest.fixture(autouse=True)
def clients(monkeypatch):
    """Ends each client after its arbiter has gone, so that none lives to find a later test's on the same port."""
    clients = []
    yield clients
    monkeypatch.setattr("fairply._session._RECONNECT_GRACE", 0)
    for client, ended in clients:
        client.leave()
        ended.exception(PATIENCE)


@pytest.fixture
def start(clients):
    """Runs a client on a thread. Gives the client, and a future for the end of its `run`."""

    def start(bot, name="py", *, server, **settings):
        client, ended = fairply.Client(bot, name, server=server, **settings), Future()

        def run():
            try:
                ended.set_result(client.run())
            except BaseException as error:
                ended.set_exception(error)

        clients.append((client, ended))
        threading.Thread(target=run, daemon=True).start()
        return client, ended

    return start
