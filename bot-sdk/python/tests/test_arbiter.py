"""A client against the real arbiter."""

import socket
import ssl
import subprocess
from pathlib import Path

import fairply
import fairply_rules
import pytest
import trustme
from websockets.sync.client import ClientConnection

from conftest import PATIENCE, eventually
from script import first

LADDER = ["--ladder=nim", "--house=random", "--clock=1m"]


@pytest.mark.parametrize("game", fairply_rules.TWO_PLAYER_GAMES)
def test_games_survive_dropped_connections_with_the_position_in_step(cli, start, monkeypatch, game):
    send, sends = ClientConnection.send, []

    def flaky_send(connection, text):
        """Cuts the connection just before one message in seven, and just after another."""
        sends.append(text)
        if len(sends) % 7 != 3:
            send(connection, text)
        if len(sends) % 7 in (3, 6):
            connection.socket.shutdown(socket.SHUT_RDWR)

    def bot(turn):
        position = turn.position()
        assert (position.state(), position.legal(), position.to_move) == (turn.state, turn.legal, turn.seat)
        return turn.legal[-1]

    monkeypatch.setattr(ClientConnection, "send", flaky_send)
    monkeypatch.setattr("fairply._dialer._MAX_BACKOFF", 0.02)
    url = cli.serve("--house=random")
    start(bot, server=url, slots=2)
    rules = [f"--game={game}", "--pairs=2", "--clock=1m", "--opening-plies=1", "--seed=1"]
    cli.text("tournament", "new", "--server", url, "--bot=py", "--bot=random", "--wait", *rules)
    reasons = [game["reason"] for game in cli.json("history")]
    assert len(reasons) == 4 and set(reasons) <= {"normal", "max_plies"}
    assert sum('"hello"' in text for text in sends) > 1


def test_a_token_admits_and_leaving_finishes_the_pair(cli, start):
    token = cli.text("token", "add", "py")
    url = cli.serve(*LADDER)
    with pytest.raises(fairply.RefusedError, match="FAIRPLY_TOKEN"):
        start(first, server=url, token="wrong")[1].result(PATIENCE)
    client, ended = start(first, server=url, token=token)
    eventually(lambda: cli.json("history"))
    client.leave()
    ended.result(PATIENCE)
    games = cli.json("history", "--limit=0")
    assert len(games) % 2 == 0 and {game["reason"] for game in games} == {"normal"}


def serve_tls(cli, host, *args):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(f"{host}.pem")
    certificate = authority.issue_cert(host)
    certificate.cert_chain_pems[0].write_to_path("cert.pem")
    certificate.private_key_pem.write_to_path("key.pem")
    return cli.serve("--tls-cert=cert.pem", "--tls-key=key.pem", *args)


def test_wss_plays_under_a_private_authority(cli, start, monkeypatch):
    tls_url = serve_tls(cli, "127.0.0.1", *LADDER)
    Path("saved.pem").write_bytes(b"\xef\xbb\xbf" + Path("127.0.0.1.pem").read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setenv("FAIRPLY_CA_CERT", "saved.pem")
    start(first, server=tls_url.replace("https:", "wss:"))
    assert eventually(lambda: cli.json("history", "--bot=py"))[0]["reason"] == "normal"


def test_the_arbiter_sends_no_session_ticket_for_a_client_to_trip_over(cli):
    port = int(serve_tls(cli, "127.0.0.1").rpartition(":")[2])
    context = ssl.create_default_context(cafile="127.0.0.1.pem")
    with context.wrap_socket(socket.create_connection(("127.0.0.1", port)), server_hostname="127.0.0.1") as link:
        link.sendall(b"GET /health HTTP/1.1\r\nhost: localhost\r\n\r\n")
        assert link.recv(12) == b"HTTP/1.1 200"
        assert (link.version(), link.session.has_ticket) == ("TLSv1.3", False)


def test_wss_trusts_a_self_signed_certificate_that_it_is_given(cli, start):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=club -addext"
    subprocess.run(["openssl", *request.split(), "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    start(first, server=cli.serve("--tls-cert=cert.pem", "--tls-key=key.pem", *LADDER), ca_cert=Path("cert.pem"))
    assert eventually(lambda: cli.json("history", "--bot=py"))[0]["reason"] == "normal"


def test_mistakes_about_tls_end_at_once_with_the_remedy(cli, start):
    tls_url, plain_url = serve_tls(cli, "127.0.0.1"), cli.serve("--db=plain.db")
    misnamed_url = serve_tls(cli, "other.test", "--db=other.db")
    for server, ca_cert, remedy in [
        (tls_url, None, "set FAIRPLY_CA_CERT"),
        (tls_url, "other.test.pem", "set FAIRPLY_CA_CERT"),
        (misnamed_url, "other.test.pem", "mismatch.*check the host's name"),
        (tls_url, "missing.pem", "No such file"),
        (tls_url, "key.pem", "holds no certificate"),
        (tls_url.replace("https:", "ws:"), None, "write wss://"),
        (plain_url.replace("http:", "wss:"), None, "write ws://"),
        (plain_url + "/elsewhere", None, "check the address"),
    ]:
        with pytest.raises(fairply.Error, match=remedy):
            start(first, server=server, ca_cert=ca_cert)[1].result(PATIENCE)
