"""The plugin in the published client, installed through its marketplace."""

import json
import re
import shutil
import time

import pytest
from support import tools
from support.fetching import succeed
from support.home import CHECKOUT, eventually


def test_it_validates_comes_and_goes(home, client):
    original = home.write(home.settings, '{\n    "model": "opus"\n}').read_bytes()
    home.install()
    succeed(home, "claude", "plugin", "validate", home.run("plugin", "path").strip())
    succeed(home, "claude", "plugin", "validate", CHECKOUT)
    for _ in range(2):
        home.run("plugin", "install")
    assert home.json("status").items() >= {"pluginInstalled": True, "warnings": []}.items()
    assert "The plugin is removed" in home.run("uninstall")
    assert home.settings.read_bytes() == original


def test_the_module_agrees_with_the_clients_own_types(home, client):
    folder = home.run("plugin", "path").strip()
    client.start("--plugin-dir", folder, renders=False)  # this writes the types
    checks = [
        "--noEmit",
        "--strict",
        "--allowJs",
        "--checkJs",
        "--skipLibCheck",
        "--target",
        "es2023",
        "--module",
        "preserve",
    ]
    sources = [
        "--moduleResolution",
        "bundler",
        f"{folder}/hooks/register.js",
        f"{folder}/.claude-plugin/types/claude-code/index.d.ts",
    ]
    result = home.process([tools.program("tsc"), *checks, *sources])
    assert result.returncode == 0, result.stdout.decode()


def test_headless_runs_feed_the_quota_the_sessions_and_the_history(plugged, client):
    assert client.headless("hello", 30_000, 40_000).returncode == 0
    client.api.quota["5h"] = 0.99, client.api.quota["5h"][1]
    client.headless("more", 50_000, arguments=["--continue"])
    assert "5h is at 99%" in plugged.run("check", "--5h-below", 95, code=1)
    (session,) = plugged.json("sessions")
    expected = {"tokens": 50_000, "effectiveWindow": 400_000, "tokensLeft": 317_000, "status": "ended"}
    assert session.items() >= expected.items()
    client.headless("fork", 51_000, arguments=["--continue", "--fork-session"])
    rows = plugged.json("history")
    assert [row["tokens"] for row in rows] == [40_000, 50_000, 51_000]
    assert sum(row["turnCostUsd"] for row in rows) == pytest.approx(rows[-1]["costUsd"])
    assert [path.name for path in plugged.captures.iterdir()] == ["chain.json"]
    assert not plugged.error_log.exists()


def test_a_long_resumed_run_that_reports_only_at_its_end_is_counted_once(plugged, client):
    plugged.env["ANTHROPIC_API_KEY"] = "made-up"
    client.headless("hello", 30_000)
    client.headless("more", *range(31_000, 37_000, 1000), arguments=["--continue"])
    (row,) = plugged.json("usage", "--by", "session")
    assert row["costUsd"] == pytest.approx(client.session()["costUsd"])


def test_an_interactive_session_counts_once_and_has_exact_figures(plugged, client):
    plugged.write("project/CLAUDE.md", "Keep answers short. " * 100)
    client.start()
    client.prompt("hello", 3000)
    assert client.session()["effectiveWindow"] == 400_000  # at 1%, the percentage alone says too little
    client.prompt("/clear")
    client.prompt("again", 25_000, 30_000)
    client.prompt("more", 31_000)
    session, rows = client.session(), plugged.json("history")
    assert [row["tokens"] for row in rows] == [3000, 30_000, 31_000]
    assert sum(row["turnCostUsd"] for row in rows[1:]) == pytest.approx(session["costUsd"])
    assert plugged.json("explain", session["sessionId"])["memoryFiles"][0]["name"] == "CLAUDE.md (Project)"
    parts = {part["name"]: part["tokens"] for part in plugged.json("explain", session["sessionId"])["startParts"]}
    assert parts.keys() >= {"system prompt", "tools", "memory files", "skills"}
    assert sum(parts.values()) == 25_000
    client.prompt("/autocompact 1m")
    assert client.session()["tokensLeft"] == 936_000


def test_a_subagents_row_keeps_the_clients_words_and_has_the_real_window(plugged, client):
    client.start()
    client.api.seconds = 3
    asked = {"description": "Find the callers", "prompt": "Go", "subagent_type": "Explore", "run_in_background": True}
    client.api.tools = [("Agent", asked)]
    client.send("delegate", 22_000, *range(338_000, 358_000, 500))
    row = client.row_with(" | sonnet-5-6 | (")
    assert re.search(r"Explore .*\w \| sonnet-5-6 \| \(3\d\dk/400k, 8\d%\).* \$\d\.\d\d +\d+s · ↓", row), row


def test_the_index_catches_up_as_a_session_ends(plugged, client):
    client.headless("hello", 30_000, 40_000)
    shutil.rmtree(plugged.path / ".claude/projects")
    assert plugged.json("usage")[0]["outputTokens"] == 240


def test_a_batch_stops_at_the_limit_and_goes_on_after_the_reset(plugged, client):
    reset = int(time.time()) + 25
    client.api.quota["5h"], client.api.at_limit = (1.0, reset), True
    prompts = plugged.write("prompts.txt", "first\nsecond\n")
    with plugged.start("sh", CHECKOUT / "examples/batch.sh", prompts) as batch:
        eventually(lambda: "100%" in plugged.run("limits", "--format", "text"))
        refused, client.api.at_limit = len(client.api.arrivals), False
        output = batch.communicate(timeout=90)[0].decode()
    assert batch.returncode == 0
    assert output.count("Reply") == 2
    assert min(client.api.arrivals[refused:]) >= reset


def test_alerts_come_once_and_only_where_a_person_can_see_them(plugged, client):
    hook = {"hooks": [{"type": "command", "command": "cat >> ~/notified; echo >> ~/notified"}]}
    plugged.write(plugged.settings, plugged.read(plugged.settings) | {"hooks": {"Notification": [hook]}})
    notified = plugged.write("notified", "")

    def messages():
        return [json.loads(line)["message"] for line in notified.read_text().splitlines() if "quota" in line]

    plugged.options("alerts = true")
    client.start()
    client.api.quota["5h"] = 0.95, int(time.time()) + 25
    client.headless("in another session", 20_000)
    client.terminal.wait_for("The 5h quota is 95% used")
    client.terminal.wait_for("The 5h quota has reset.")
    assert messages() == ["The 5h quota is 95% used: resets in <1m.", "The 5h quota has reset."]


@pytest.mark.parametrize("script", [None, "exit 3", "echo nonsense", "exec sleep 60"])
def test_a_broken_launcher_changes_nothing_in_the_client(plugged, client, script):
    plugged.options("pause_at_5h = 90\nconfirm_cold_from = 1")
    launcher = plugged.nazar / "bin/nazar-statusline-plugin"
    launcher.write_text(script) if script else launcher.unlink()
    result = client.headless("hello", 21_000, 22_000)
    assert result.returncode == 0
    assert result.stdout == b"Reply 2.\n"
    assert result.stderr == b""
    assert "plugin" in [fault["check"] for fault in plugged.json("doctor")["faults"]]
