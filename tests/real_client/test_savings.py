"""What `savings --apply` sets is what the client does."""

import json

import pytest


def has_compacted(client):
    return any("<summary>" in json.dumps(request["messages"][-2:]) for request in client.api.requests)


def test_the_applied_window_is_the_one_at_which_it_compacts(installed, client):
    installed.write(installed.settings, installed.read(installed.settings) | {"model": "claude-opus-5-6"})
    by_model = {"claude-opus-5-6": {"autoCompactWindow": 400_000}}
    installed.write(installed.settings, installed.read(installed.settings) | {"modelSettings": by_model})
    installed.run("savings", "--apply", "compact-earlier", "--yes")
    client.start()
    client.prompt("one", 195_000)
    client.prompt("two", 203_000)
    assert not has_compacted(client)
    client.prompt("three", 40_000)
    assert has_compacted(client)


@pytest.mark.parametrize("kind", ["general-purpose", "Explore"])
def test_the_applied_model_is_the_one_that_a_subagent_asks(installed, client, kind):
    installed.run("savings", "--apply", "subagent-model", "--yes")
    client.api.tools = [("Agent", {"description": "Look", "prompt": "Look around", "subagent_type": kind})]
    client.start()
    client.send("delegate", 20_000, 21_000, 22_000)
    client.terminal.wait_for("finished")
    asked = {request["model"] for request in client.api.requests if request.get("tools")}
    assert asked == {"claude-sonnet-5-6", "claude-haiku-5-5"}
