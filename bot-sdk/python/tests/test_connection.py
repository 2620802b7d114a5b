"""A client against a scripted arbiter, which decides exactly when things happen."""

import json
import os
import queue
import signal
import socket
import subprocess
import sys
import threading

import fairply
import pytest
from websockets.sync.server import serve

from conftest import PATIENCE, eventually
from script import first, game_over, game_start, turn


class Peer:
    def __init__(self, connection):
        self.connection, self.done = connection, threading.Event()
        self.hello = self.read()

    def read(self):
        return json.loads(self.connection.recv(PATIENCE))

    def send(self, *messages):
        for message in messages:
            self.connection.send(message if isinstance(message, str) else json.dumps(message))

    def welcome(self, *resumed):
        self.send({"type": "welcome", "protocol": 1, "name": "py", "server": "script", "resumed": resumed})
        return self

    def drop(self):
        self.connection.socket.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def arbiter():
    arrivals, peers = queue.Queue(), []

    def handle(connection):
        peers.append(peer := Peer(connection))
        arrivals.put(peer)
        peer.done.wait()

    with serve(handle, "127.0.0.1", 0) as server:
        server.address = f"127.0.0.1:{server.socket.getsockname()[1]}"
        server.next = lambda: arrivals.get(timeout=PATIENCE)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        for peer in peers:
            peer.done.set()


def test_hello_carries_the_settings_and_the_environment(arbiter, start, monkeypatch):
    monkeypatch.setenv("FAIRPLY_SERVER", f" ws://{arbiter.address}/ws\r\n")
    monkeypatch.setenv("FAIRPLY_TOKEN", " secret\n")
    start(first, "将棋", server=None, version="2", games=" Nim:misere=true", slots=3)
    hello = arbiter.next().welcome().hello
    assert hello.pop("instance")
    expected = {"name": "将棋", "version": "2", "games": ["nim"], "slots": 3, "token": "secret", "ready": True}
    assert hello == {"type": "hello", "protocol": 1, **expected}


def test_a_turn_knows_its_game(arbiter, start):
    turns = []

    def bot(turn):
        turns.append(turn)
        turn.memory["calls"] = turn.info["calls"] = turn.memory.get("calls", 0) + 1
        return "0:1"

    start(bot, server=arbiter.address)
    peer = arbiter.next().welcome()
    bank = {"initial_ms": 90000, "increment_ms": 500}
    peer.send(game_start(seat=1, moves=["2:5"], clock=bank), turn(ply=1, seat=1, last_move="2:5"))
    assert peer.read() == {"type": "move", "game_id": "g", "ply": 1, "move": "0:1", "info": {"calls": 1}}
    peer.send(turn(ply=3, seat=1, last_move="1:2"))
    assert peer.read()["info"] == {"calls": 2}
    last = turns[-1]
    assert (last.moves, last.seed, last.opponent, last.time) == (["2:5", "0:1", "1:2"], 7, "other", 60)
    assert last.clock == fairply.Clock(90, 0.5)
    assert last.position().state() == {"heaps": [2, 2, 0]}
    assert 0 < last.time_left() < 60
    peer.send(game_over(), game_start("next"), turn("next"))
    assert peer.read()["info"] == {"calls": 1}


def test_a_move_chosen_while_away_is_sent_without_thinking_again(arbiter, start):
    calls, release = [], threading.Event()

    def bot(turn):
        calls.append(turn.ply)
        release.wait(PATIENCE)
        return "0:2"

    start(bot, server=arbiter.address)
    old = arbiter.next().welcome()
    old.send(game_start(), turn())
    eventually(lambda: calls)
    old.drop()
    new = arbiter.next()
    assert new.hello == old.hello
    new.welcome("g").send(game_start(), turn())
    release.set()
    assert new.read()["ply"] == 0
    new.send(turn(ply=2, last_move="1:1"))
    assert new.read()["ply"] == 2
    assert calls == [0, 2]


@pytest.mark.parametrize("arrived", [False, True])
def test_a_move_is_sent_again_only_if_it_was_lost(arbiter, start, arrived):
    start(lambda turn: turn.info.update(moves=turn.moves) or "0:1", server=arbiter.address)
    old = arbiter.next().welcome()
    old.send(game_start(), turn())
    move = old.read()
    old.drop()
    new = arbiter.next().welcome("g")
    if arrived:
        new.send(game_start(moves=["0:1"]))
    else:
        new.send(game_start(), turn())
        assert new.read() == move
    new.send(turn(ply=2, last_move="1:1"))
    assert new.read()["info"] == {"moves": ["0:1", "1:1"]}


def test_a_slow_game_holds_up_no_other_and_is_told_when_it_is_over(arbiter, start, capsys):
    thinking, stopped = threading.Event(), threading.Event()

    def bot(turn):
        if turn.game_id == "slow":
            thinking.set()
            eventually(lambda: turn.time_left() == 0)
            stopped.set()
        return "0:1"

    start(bot, server=arbiter.address, slots=2)
    peer = arbiter.next().welcome()
    peer.send(game_start("slow"), turn("slow", time_ms=3600000), game_start("a"), turn("a"))
    assert peer.read()["game_id"] == "a"
    assert thinking.wait(PATIENCE)
    peer.send(game_over("slow", reason="timeout", detail="Too \x1b[2Jlate."))
    assert stopped.wait(PATIENCE)
    peer.send(game_start("b"), turn("b"))
    assert peer.read()["game_id"] == "b"
    assert r"game slow ended by timeout: Too \x1b[2Jlate." in capsys.readouterr().err


def test_what_it_does_not_know_is_ignored(arbiter, start):
    start(first, server=arbiter.address)
    peer = arbiter.next().welcome()
    stale = {"type": "error", "code": "stale", "message": "late"}
    peer.send({"type": "chat"}, "not JSON", "[]", {"type": "turn"}, stale, game_over("unheard of"), turn(later=1))
    assert peer.read()["move"] == "0:1"


def test_a_limit_is_final_at_first_and_passing_later(arbiter, start):
    limit = {"type": "error", "code": "limit", "message": "too many"}
    _, ended = start(first, server=arbiter.address)
    arbiter.next().send(limit)
    assert isinstance(ended.exception(PATIENCE), fairply.RefusedError)

    _, ended = start(first, server=arbiter.address)
    arbiter.next().welcome().drop()
    arbiter.next().send(limit)
    arbiter.next().welcome().send({"type": "error", "code": "unauthorized", "message": "revoked"})
    assert "revoked" in str(ended.exception(PATIENCE))


def test_a_leaving_client_returns_to_a_game_that_was_cut_off(arbiter, start):
    client, ended = start(first, server=arbiter.address)
    old = arbiter.next().welcome()
    old.send(game_start(), turn())
    old.read()
    client.leave()
    assert old.read() == {"type": "leave"}
    old.drop()
    new = arbiter.next().welcome("g")
    assert new.read() == {"type": "leave"}
    new.send(game_over())
    new.connection.close()
    assert ended.result(PATIENCE) is None


def test_an_idle_client_leaves(arbiter, start):
    _, ended = start(first, server=arbiter.address, exit_when_idle=0.05)
    peer = arbiter.next().welcome()
    assert peer.read() == {"type": "leave"}
    peer.connection.close()
    assert ended.result(PATIENCE) is None


def test_it_gives_up_on_an_absent_arbiter(start):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        _, ended = start(first, server=f"127.0.0.1:{reserved.getsockname()[1]}", give_up_after=0.1)
        with pytest.raises(fairply.UnreachableError, match="start one with `fairply serve`"):
            ended.result(PATIENCE)


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize("twice", [False, True])
def test_the_first_ctrl_c_leaves_and_the_second_quits(arbiter, twice):
    # A shell starts its background jobs, which may be these tests, with SIGINT ignored.
    source = f"""import fairply, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
fairply.run(lambda turn: "0:1", "py", server="{arbiter.address}")"""
    with subprocess.Popen([sys.executable, "-c", source], stderr=subprocess.PIPE, text=True) as process:
        try:
            peer = arbiter.next().welcome()
            peer.send(game_start(), turn())
            peer.read()
            process.send_signal(signal.SIGINT)
            assert peer.read() == {"type": "leave"}
            if twice:
                process.send_signal(signal.SIGINT)
            else:
                peer.send(game_over())
                peer.connection.close()
            assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]
            assert process.returncode == int(twice)
        finally:
            process.kill()


def test_ready_is_said_once_the_last_game_has_let_go_of_its_slot(arbiter, start):
    thinking, may_return = threading.Event(), threading.Event()

    def slow(turn):
        thinking.set()
        may_return.wait(PATIENCE)
        return first(turn)

    start(slow, server=arbiter.address)
    peer = arbiter.next()
    assert peer.hello["ready"] is True
    peer.send({"type": "welcome", "protocol": 1, "name": "py", "server": "s", "resumed": [], "features": ["ready"]})
    peer.send(game_start("a"))
    assert peer.read() == {"type": "ready", "game_id": "a"}
    peer.send(turn("a"))
    assert thinking.wait(PATIENCE)
    peer.send(game_over("a", reason="timeout"), game_start("b"))
    with pytest.raises(TimeoutError):
        peer.connection.recv(0.3)
    may_return.set()
    assert peer.read() == {"type": "ready", "game_id": "b"}


def seen_turns(arbiter, start):
    """A connection to a bot that plays the first legal move, and a function that gives the `Turn` of a message."""
    turns = queue.Queue()
    start(lambda turn: turns.put(turn) or first(turn), server=arbiter.address)
    peer = arbiter.next().welcome()

    def ask(**fields):
        peer.send(turn(**fields))
        assert peer.read()["type"] == "move"
        return turns.get(timeout=PATIENCE)

    return peer, ask


def test_a_bot_that_names_no_game_is_left_to_the_arbiters_default(arbiter, start):
    peer, _ = seen_turns(arbiter, start)
    assert "games" not in peer.hello


def test_a_built_in_game_has_seats_players_and_new_moves_too(arbiter, start):
    peer, ask = seen_turns(arbiter, start)
    peer.send(game_start(seat=1, moves=["1:1", "2:1"]))
    seen = ask(seat=1, ply=3, last_move="2:2")
    assert (seen.seats, seen.players, seen.new_moves) == (2, ["other", "py"], [(0, "2:2")])
    seen = ask(seat=1, ply=5, last_move="1:2")
    assert (seen.new_moves, seen.moves) == ([(1, "0:1"), (0, "1:2")], ["1:1", "2:1", "2:2", "0:1", "1:2"])
    peer.send(game_start(opponent=None))
    seen = ask(opponent_time_ms=None)
    assert (seen.seats, seen.players, seen.opponent, seen.new_moves) == (1, ["py"], None, [])


def test_moves_are_rebuilt_from_new_moves_whatever_the_ply(arbiter, start):
    peer, ask = seen_turns(arbiter, start)
    peer.send(game_start(seat=1, seats=3, players=["a", "py", "c"], moves=["x"]))
    seen = ask(seat=1, ply=2, last_move="x", new_moves=[])
    assert (seen.seats, seen.players, seen.moves, seen.new_moves) == (3, ["a", "py", "c"], ["x"], [])
    step = [(0, "up"), (1, "0:1"), (2, "left")]
    seen = ask(seat=1, ply=4, last_move="left", new_moves=[{"seat": seat, "move": move} for seat, move in step])
    assert (seen.moves, seen.new_moves) == (["x", "up", "0:1", "left"], step)
    assert ask(seat=1, ply=5, new_moves=[{"seat": 1, "move": "0:1"}]).moves == ["x", "up", "0:1", "left", "0:1"]


def test_a_hidden_game_has_no_moves_not_even_the_bots_own(arbiter, start):
    peer, ask = seen_turns(arbiter, start)
    peer.send(game_start(seats=2, players=["py", "other"]))
    assert [ask(ply=ply, new_moves=[]).moves for ply in (0, 2)] == [[], []]
