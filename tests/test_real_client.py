import json

import pytest
from support.client import Client
from support.home import eventually


@pytest.fixture
def client(home):
    with Client(home) as started:
        yield started


def test_the_line_covers_a_whole_turn_and_survives_a_redraw(home, client):
    home.write(home.settings, {"autoCompactEnabled": False})
    home.install()
    client.start("--model", "opus")
    for tokens in (100_000, 110_000, 128_600):
        client.prompt("go on", tokens)
    client.prompt("and a turn with a tool call", 130_000, 132_000)
    line = client.row_with("132k")
    assert line.startswith("Opus")
    assert " (132k/1M, 13%) ▲+3.4k ▁▃▇█ | 5h 22% | 7d 41%" in line

    captured_at = home.captures.stat().st_mtime_ns
    client.terminal.keys("BTab")
    eventually(lambda: home.captures.stat().st_mtime_ns > captured_at)
    assert client.row_with("132k") == line
    assert not home.error_log.exists()


def test_a_previous_line_stays_and_can_be_joined_by_ours(home, client):
    home.install(previous="grep -c session_id | sed 's/^/mine: /'")
    client.start()
    client.prompt("hello", 21_000)
    client.prompt("more", 200_000)
    assert "200k" not in client.terminal.wait_for("mine: 1")
    home.run("config", "set", "show", "above")
    client.terminal.keys("BTab")
    rows = client.terminal.wait_for("(200k/400k, 50%)").splitlines()
    assert "mine: 1" in rows[next(index for index, row in enumerate(rows) if "200k/400k" in row) + 1]


def test_compactions_are_foretold_and_named(home, client):
    home.install()
    client.start()
    client.prompt("hello", 60_000)
    client.prompt("more", 132_000)
    client.prompt("/compact")
    assert "0%" not in client.row_with("⟲M").partition("|")[0]
    client.prompt("after it", 38_000)
    assert "(38k/400k, 10%) ⟲M -94k" in client.row_with("38k")
    client.prompt("a large one", 370_000)
    assert "<1 turn left" in client.row_with("370k")
    client.prompt("over the edge", 45_000)
    assert "⟲A -325k" in client.row_with("45k")
    assert home.json("sessions")[0]["compactions"] == 2


def test_a_window_that_the_client_widens_for_a_large_first_turn_is_found(home, client):
    home.install()
    client.start()
    for tokens in (250_000, 495_000, 505_000):
        client.prompt("go on", tokens)
    # 47%, 93% and 95% put the window between 529.4k and 534.4k.
    assert "(505k/530k, 95%)" in client.row_with("505k")
    assert home.json("sessions")[0]["compactions"] == 0
    client.prompt("over the edge", 45_000)
    client.terminal.wait_for("⟲A")


def test_the_guard_speaks_once_to_the_user_and_to_the_model(home, client):
    home.install()
    home.run("hooks", "install")
    client.start()
    client.prompt("hello", 21_000)
    client.prompt("more", 290_000)
    client.prompt("again", 291_000, 292_000)
    client.prompt("and again", 293_000)
    sentence = "Context is 79% of the way to auto-compaction"
    assert client.terminal.wait_for(sentence).count("of the way to auto-compaction") == 1
    last_request = json.dumps([request for request in client.api.requests if request.get("tools")][-1])
    assert sentence in last_request
    assert last_request.count("of the way to auto-compaction") == 1


@pytest.mark.parametrize("columns", [60, 140])
def test_the_client_never_has_to_cut_the_full_preset(home, client, columns):
    home.write(home.settings, {"statusLine": {"type": "command", "command": "true", "padding": 2}})
    home.install("--preset", "full", "--show", "own")
    client.start(columns=columns)
    client.prompt("hello", 21_000)
    client.prompt("more", 300_000)
    screen = client.terminal.wait_for("75%").splitlines()
    second = next(index for index, row in enumerate(screen) if "75%" in row)
    assert "project" in screen[second - 1]
    assert "5h 22%" in screen[second]
    assert "…" not in screen[second - 1] + screen[second]
    assert ("cache until" in screen[second]) == (columns == 140)
