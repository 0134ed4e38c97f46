"""The numbers in the published client, used as people use it."""

import json

import pytest
from support.home import eventually


def spent(home):
    return sum(row["turnCostUsd"] or 0 for row in home.json("history"))


def test_the_usage_limit_closes_the_gates(installed, client):
    client.api.quota["5h"] = 0.6, client.api.quota["5h"][1]
    client.start()
    client.prompt("hello", 21_000)
    installed.run("check", "--5h-below", 90)
    client.api.at_limit = True
    client.prompt("more")
    eventually(lambda: installed.run("limits", "--format", "text").startswith("5h 100%"))
    assert "5h is at 100%" in installed.run("check", "--5h-below", 90, code=1)
    installed.run("wait", "--5h-below", 90, "--timeout", 1, code=1)
    assert len(installed.json("history")) == 1


def test_one_session_in_two_terminals(home, client):
    home.install("--refresh-interval", 1)
    first = client.start()
    client.prompt("hello", 30_000)
    client.prompt("more", 60_000)
    first_cost = client.session()["costUsd"]
    client.start("--continue")
    client.api.quota["5h"] = 0.4, client.api.quota["5h"][1]
    client.prompt("in the second", 100_000)
    for _ in range(8):  # both terminals draw each second, and neither may disturb the other
        client.next_render()
    assert "(100k/400k, 25%) ▲+40k" in client.row_with("5h 40%")
    assert "(60k/400k, 15%) ▲+30k" in first.wait_for("5h 40%")
    session = client.session()
    assert session["tokens"] == 100_000
    assert session["compactions"] == 0
    assert len(home.json("history")) == 3
    assert spent(home) == pytest.approx(first_cost + session["costUsd"])


def test_a_resume_keeps_the_window_and_a_fork_is_not_charged_twice(installed, client):
    client.start()
    client.prompt("hello", 30_000)
    client.prompt("more", 132_000)
    client.prompt("/compact")
    client.prompt("after it", 40_000)
    client.prompt("a large one", 350_000)
    client.exit()
    client.start("--continue")
    assert "(350k/400k, 88%)" in client.row_with("350k")
    client.exit()
    client.start("--continue", "--fork-session")
    client.prompt("in the fork", 352_000)
    client.redraw()
    fork = client.session()
    assert fork["compactions"] == 0
    assert spent(installed) == pytest.approx(fork["costUsd"])
    assert len(installed.json("history")) == 5
    client.exit()

    logged = {row["key"]: row["costUsd"] for row in installed.json("usage", "--by", "session")}
    installed.process(["rm", "-r", installed.nazar])
    assert {row["key"]: row["costUsd"] for row in installed.json("usage", "--by", "session")} == pytest.approx(logged)


def test_slash_commands_change_nothing_and_a_rewind_is_no_compaction(installed, client):
    client.start()
    for tokens in (30_000, 60_000, 90_000):
        client.prompt("go on", tokens)
    client.prompt("/rewind")
    for key in ("Up", "Enter", "Enter", "C-u"):
        client.terminal.keys(key)
        client.until_idle()
    client.redraw()
    assert "(60k/400k, 15%) ▼-30k" in client.row_with("60k")
    for command in ("/rename checkout", "/effort low", "/model sonnet"):
        client.prompt(command)
    client.redraw()
    assert "(60k/400k, 15%) ▼-30k ▁▅█▅ |" in client.row_with("60k")
    assert client.session()["compactions"] == 0
    assert len(installed.json("history")) == 3


def test_autocompact_outranks_the_top_level_window(home, client):
    home.write(home.settings, {"autoCompactWindow": 200_000})
    home.install()
    client.start()
    client.prompt("hello", 30_000)
    assert client.session()["tokensLeft"] == 137_000
    client.prompt("/autocompact 1m")
    client.prompt("more", 250_000)
    assert client.session()["tokensLeft"] == 717_000


def test_a_window_variable_below_100k_is_raised(installed, client):
    installed.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "50000"
    client.start()
    client.prompt("hello", 20_000)
    assert client.session()["tokensLeft"] == 47_000


def test_no_forecast_for_a_model_that_passes_its_point(installed, client):
    client.start("--model", "claude-haiku-4-5")
    client.prompt("hello", 30_000)
    client.prompt("more", 160_000)
    assert "~7k left" in client.row_with("160k")
    client.prompt("past it", 185_000)
    client.prompt("and on", 186_000)
    assert "left" not in client.row_with("186k")
    assert client.session().items() >= {"tokensLeft": None, "compactionChance": None, "compactions": 0}.items()


def test_the_guard_speaks_after_a_pause(installed, client):
    installed.run("guard", "install")
    installed.options("fresh_seconds = 1")
    client.start()
    client.prompt("hello", 21_000)
    client.prompt("more", 290_000)
    eventually(lambda: not client.session()["fresh"])
    client.send("after the pause", 291_000)
    client.terminal.wait_for("290k of 400k tokens are in use")


def test_a_quota_that_passes_90_within_a_subagent_is_told_to_all(installed, client):
    def told(request):
        return "The 5h quota is 93% used" in json.dumps(request["messages"])

    installed.run("guard", "install")
    client.start()
    client.prompt("hello", 21_000)
    client.api.quota["5h"] = 0.93, client.api.quota["5h"][1]
    client.api.tools = [("Agent", {"description": "Look around", "prompt": "Go", "run_in_background": True})]
    # The subagent runs in the background, so which of the two gets which count is not known.
    client.send("delegate", *range(22_000, 30_000, 1000))
    eventually(lambda: not client.api.script)
    client.terminal.wait_for("The 5h quota is 93% used")
    requests = [request for request in client.api.requests if request.get("tools")]
    assert {"delegate" in json.dumps(request["messages"]) for request in requests if told(request)} == {True, False}
