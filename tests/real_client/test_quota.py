"""`explain --quota` on what the client really writes, with no plugin."""

import json

from support.home import eventually


def test_two_terminals_share_the_window_by_the_meter_and_an_api_key_is_apart(installed, client):
    reset = client.api.quota["5h"][1]
    for name, used in {"first": 0.1, "second": 0.4}.items():
        client.api.quota["5h"] = used, reset
        client.start("--name", name)
        client.prompt("hello", 21_000)
    del installed.env["CLAUDE_CODE_OAUTH_TOKEN"]
    installed.env["ANTHROPIC_API_KEY"] = "made-up"
    client.headless("by the token", 300_000)
    found = installed.json("explain", "--quota")
    assert [(one["name"], round(one["share"], 2)) for one in found["sessions"]] == [("second", 0.75), ("first", 0.25)]
    assert [one["reason"] for one in found["apart"]] == ["apiKey"]
    assert "on an API key" in installed.run("explain", "--quota")


def test_a_headless_run_that_is_refused_gives_the_window_and_what_used_it(home, client):
    client.headless("work", 50_000)
    client.api.at_limit = True
    client.headless("more")
    screen = home.run("explain", "--quota")
    assert "100% used at" in screen
    assert "(project, headless)" in screen


def test_a_resume_a_fork_and_a_compaction_cost_what_the_client_says(installed, client):
    client.start()
    client.prompt("one", 21_000)
    client.exit()
    client.start("--continue")
    client.prompt("two", 40_000)
    client.send("/compact")
    eventually(lambda: client.session()["compactions"] == 1)
    client.until_idle()
    parent = client.session()
    client.exit()
    client.start("--continue", "--fork-session")
    client.prompt("three", 9000)
    fork = client.session()
    for _ in ("running", "ended"):
        costs = {row["key"]: round(row["costUsd"], 6) for row in installed.json("usage", "--by", "session")}
        own = round(fork["costUsd"] - parent["costUsd"], 6)
        assert costs == {parent["sessionId"]: round(parent["costUsd"], 6), fork["sessionId"]: own}
        if client.terminal.screen():
            client.exit()


def test_sibling_forks_of_a_headless_run_each_cost_what_they_added(home, client):
    def run(tokens, *arguments):
        result = client.headless("work", tokens, arguments=("--output-format", "json", *arguments))
        return json.loads(result.stdout)["session_id"]

    parent = run(50_000)
    forks = [run(60_000, "--resume", parent, "--fork-session") for _ in range(2)]
    alone = run(60_000)
    costs = {row["key"]: round(row["costUsd"], 6) for row in home.json("usage", "--by", "session")}
    assert [costs[fork] for fork in forks] == [costs[alone]] * 2
    assert 0 < costs[parent] < costs[alone]
