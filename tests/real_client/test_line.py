import json
import os
import shutil
import signal

import pytest
from support.home import eventually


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

    client.redraw()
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
    assert "~0 left" in client.row_with("370k")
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
    home.run("guard", "install")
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


def test_the_cause_of_a_heavy_turn_and_what_explain_and_usage_say_of_it(home, client):
    home.install()
    client.api.tool_file = str(home.write("project/db/schema.sql", "create table orders (id int);\n" * 1500))
    client.start()
    client.prompt("hello", 21_000)
    client.prompt("read it", 22_000, 42_000)
    assert "▲+21k Read schema.sql" in client.row_with("42k")
    explained = home.json("explain", client.session()["sessionId"])
    assert explained["heaviest"] == [{"tool": "Read", "target": "db/schema.sql", "tokens": 19_880, "turn": 2}]
    assert sum(source["tokens"] for source in explained["sources"]) == explained["tokens"] == 42_000
    cost = client.session()["costUsd"]
    client.exit()
    (today,) = home.json("usage", "--by", "session")
    assert today["outputTokens"] == 360
    assert today["costUsd"] == pytest.approx(cost)
    assert len(home.json("history")) == 2


def test_the_dev_preset_reaches_the_right_edge_and_a_command_runs(home, client):
    home.process(["git", "init", "-q", "-b", "trunk", client.project])
    home.install("--preset", "dev")
    client.start(columns=100)
    client.prompt("hello", 21_000)
    rows = [row for row in client.terminal.wait_for("5h 22%").splitlines() if "trunk *" in row or "5h 22%" in row]
    assert [len(row.rstrip()) for row in rows] == [98, 98]
    assert "…" not in "".join(rows)
    home.run("config", "set", "rows", """[["fill", "command:grep -c session_id | sed 's/^/seen /'"]]""")
    client.redraw()
    assert " " * 80 + "seen 1" in client.terminal.wait_for("seen 1")


def test_on_a_machine_without_us_the_previous_line_shows(home, client):
    home.install(previous="echo 'it'\\''s mine' # a comment")
    home.run("guard", "install")
    shutil.rmtree(home.nazar)
    client.start(renders=False)
    client.send("hello", 21_000, 22_000)
    client.terminal.wait_for("Reply 2")
    assert "hook" not in client.terminal.wait_for("it's mine").lower()


def test_each_status_of_a_session(home, client):
    def status():
        return client.session()["status"]

    home.install()
    client.start()
    client.prompt("/rename checkout bug")
    assert status() == "idle"
    assert home.json("session", "checkout bug")["name"] == "checkout bug"
    client.api.seconds, client.api.tools = 4, [("Bash", {"command": "touch made", "description": "Make a file"})]
    client.send("make a file", 21_000, 22_000)
    eventually(lambda: status() == "working")
    eventually(lambda: status() == "waiting")
    assert "waiting: permission" in home.run("watch")
    (entry,) = (home.path / ".claude/sessions").glob("*.json")
    os.kill(home.read(entry)["pid"], signal.SIGKILL)
    eventually(lambda: status() == "ended")
    assert entry.exists()
