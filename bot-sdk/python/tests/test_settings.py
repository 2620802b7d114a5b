import json
import subprocess
import sys

import fairply
import pytest
from fairply._address import websocket_url

from script import first, game_start, turn


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("localhost", "ws://localhost:7440/ws"),
        ("localhost:80", "ws://localhost:80/ws"),
        ("http://localhost:7440/", "ws://localhost:7440/ws"),
        ("WS://localhost:7440/ws", "ws://localhost:7440/ws"),
        ("https://example.org/club/api/v1", "wss://example.org/club/ws"),
        ("wss://[::1]:443", "wss://[::1]:443/ws"),
    ],
)
def test_every_form_of_address_leads_to_the_socket(address, url):
    assert websocket_url(address) == url


@pytest.mark.parametrize("address", ["7440", "ftp://host", "host:port", "host:99999", "a b:1", "user@host", "::1"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(fairply.SettingsError, match="write host:port"):
        websocket_url(address)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"bot": "0:1"}, "not a function"),
        ({"name": "a@b"}, "the name"),
        ({"name": "x" * 65}, "the name"),
        ({"version": 2}, "use a string"),
        ({"slots": 0}, "0 slots"),
        ({"games": []}, "no game"),
        ({"exit_when_idle": "5m"}, "number of seconds"),
    ],
)
def test_unusable_settings_are_named(settings, cause):
    with pytest.raises(fairply.SettingsError, match=cause):
        fairply.Client(**{"bot": first, "name": "py", **settings})


def test_a_missing_package_ends_the_program_with_one_line():
    # With a certificate file that cannot be read, it would dial nothing even if it got past the missing package.
    source = """import fairply, sys
sys.modules["websockets"] = None
fairply.run(print, "py", server="wss://127.0.0.1", ca_cert="missing.pem")"""
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("error: connecting needs a package") and done.stderr.count("\n") == 1


def test_a_turn_can_be_read_from_a_saved_file():
    saved = "\ufeff" + json.dumps(game_start(moves=["0:3"])) + "\r\n" + json.dumps(turn(ply=1)) + "\r\n"
    assert fairply.Turn.from_json(saved).position().state() == {"heaps": [0, 4, 5]}
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        assert fairply.Turn.from_json(json.dumps(turn(), indent=2).encode(encoding)).legal == ["0:1", "0:2"]
    with pytest.raises(ValueError, match="no `turn` message"):
        fairply.Turn.from_json("")
