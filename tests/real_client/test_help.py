"""/nazar, the check before a cold prompt and the pause before the limit, in the published client."""

import json
import time

from support.home import eventually
from support.payloads import HOUR

HELPER = {"description": "Look around", "prompt": "Go", "subagent_type": "Explore", "run_in_background": True}


def test_the_pane_opens_in_mid_turn_fits_80_columns_and_reaches_no_model(plugged, client):
    client.start().tmux("resize-window", "-x", "80", "-y", "24")
    client.prompt("hello", 132_000)
    client.api.seconds = 8
    client.send("slow", 133_000)
    eventually(lambda: not client.api.script)
    client.send("/nazar")
    screen = client.terminal.wait_for("5h window")
    assert all(words in screen for words in ("132k tokens in the context, 33% of 400k", "Cache: warm until", "7d"))
    assert "Reply 2" not in screen
    assert "\n\n5h ■" in screen and "Mostly: " in screen, "its last line is on the screen too"
    client.terminal.keys("Escape")
    eventually(lambda: "5h window" not in client.terminal.screen())
    client.terminal.wait_for("Reply 2")
    client.api.seconds = 0.5
    client.prompt("next", 134_000)
    assert not any(words in json.dumps(client.api.last_messages()) for words in ("/nazar<", "5h window"))


def test_a_cold_prompt_is_held_once_when_left_open_and_once_when_resumed(plugged, client):
    plugged.options("confirm_cold_from = 100000")
    client.api.quota["5h"] = 0.2, int(time.time()) + 5 * HOUR
    client.skip(0)
    client.start()
    client.prompt("hello", 181_000)
    client.prompt("still warm", 182_000)
    client.skip(HOUR + 60)
    client.redraw()
    client.terminal.wait_for("cold: ~182k to resend")
    for tokens in (183_000, 184_000):
        sent = len(client.api.arrivals)
        client.api.rewrites = True
        client.send("after lunch", tokens)
        client.terminal.wait_for(f"The cache is cold, so ~{tokens // 1000 - 1}k tokens would be sent again")
        client.until_idle()
        assert len(client.api.arrivals) == sent
        client.terminal.keys("Enter")
        assert "cold:" not in client.row_with("cache rebuilt 18")
        assert "after lunch" in json.dumps(client.api.last_messages()[-2:])
        if tokens == 183_000:
            client.exit()
            client.skip(HOUR + 60)
            client.start("--continue")
            client.terminal.wait_for("cold: ~183k to resend")
    rebuilds = plugged.json("explain", "--quota")["rebuilds"]
    assert [one["cause"] for one in rebuilds if one["tokens"] > 100_000] == ["idle", "idle"]


def test_another_model_has_no_cache(installed, client):
    client.start()
    client.prompt("hello", 182_000)
    client.send("/model opus")
    eventually(lambda: client.terminal.keys("Enter") or "cold: ~182k" in client.terminal.screen())
    client.prompt("go on", 183_000)
    assert "cold:" not in client.terminal.screen()


def test_credits_show_after_a_response_past_the_limit_and_not_after_a_refusal(installed, client):
    client.start()
    client.prompt("hello", 20_000)
    client.api.quota["5h"] = 1.0, client.api.quota["5h"][1]
    client.prompt("the last that fits", 21_000)
    assert "credits" not in client.row_with("| 5h 100%")
    client.api.on_credits = True
    client.prompt("paid for", 22_000)
    assert "5h 100% credits" in client.row_with("| 5h 100%")


def test_a_turn_waits_for_the_reset_and_a_typed_prompt_does_not(plugged, client):
    plugged.options("pause_at_5h = 90")
    client.start()
    reset = int(time.time()) + 22
    client.api.quota["5h"] = 0.92, reset
    client.send("a job", 20_000, 21_000)
    client.terminal.wait_for("Paused until")
    assert client.session().items() >= {"paused": True, "status": "working"}.items()
    assert "paused until" in plugged.run("sessions")
    client.terminal.keys("Escape")
    eventually(lambda: "Paused until" not in client.terminal.screen() and not client.session()["paused"])
    assert len(client.api.arrivals) == 1

    client.prompt("typed at 92%", 22_000, 23_000)
    assert time.time() < reset
    result = client.headless("from its second request on", 30_000, 31_000)
    assert result.returncode == 0
    assert result.stderr == b""
    assert client.api.arrivals[-2] < reset <= client.api.arrivals[-1] < reset + 5


def test_a_typed_prompt_runs_to_its_end_when_another_session_has_reached_the_figure(plugged, client):
    plugged.options("pause_at_5h = 90")
    client.start()
    client.prompt("hello", 20_000)
    client.api.quota["5h"] = 0.92, client.api.quota["5h"][1]
    client.headless("elsewhere", 30_000)
    client.prompt("typed at 92%", 21_000, 22_000, 23_000)
    assert len(client.api.arrivals) == 5


def test_subagents_wait_too_and_all_go_on_after_a_sleep(plugged, client):
    plugged.options("pause_at_5h = 90")
    client.skip(0)
    client.start()
    client.api.quota["5h"], client.api.tools = (0.92, int(time.time()) + 3 * HOUR), [("Agent", HELPER)]
    client.send("delegate", 20_000, 21_000)
    client.terminal.wait_for("Paused until")
    client.terminal.wait_for("3s")
    assert len(client.api.arrivals) == 1
    client.api.quota["5h"] = 0.01, int(time.time()) + 8 * HOUR
    client.skip(3 * HOUR)
    eventually(lambda: len(client.api.arrivals) >= 3, 5)
    client.terminal.wait_for("finished")


def test_the_guard_speaks_once_for_a_batch_of_tools(installed, client):
    installed.run("guard", "install")
    assert installed.read(installed.settings)["hooks"].keys() == {"UserPromptSubmit", "PostToolBatch"}
    client.api.seconds = 1.5
    client.start()
    client.prompt("hello", 20_000, 300_000, 301_000, 302_000)
    assert "of the way to auto-compaction" in json.dumps(client.api.last_messages())


def test_what_used_the_window_over_two_sessions_a_subagent_and_a_headless_run(plugged, client):
    client.start("--name", "checkout bug")
    client.api.tools = [("Agent", HELPER)]
    client.send("delegate", 150_000, 151_000, 152_000, 153_000)
    client.terminal.wait_for("finished")
    client.until_idle()
    client.start()
    client.prompt("hello", 20_000)
    client.headless("nightly", 60_000)
    found = plugged.json("explain", "--quota")
    assert [one["name"] for one in found["sessions"]] == ["checkout bug", None, None]
    assert {"subagents", "start"} <= {cause["name"] for cause in found["causes"]}
    assert all(words in plugged.run("explain", "--quota") for words in ("(project, headless)", "1 Explore subagent"))
