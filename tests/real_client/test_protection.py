"""The pause holds the right work and ends with its reason, and an idle terminal stays current."""

import json
import threading
import time

import pytest
from support.home import eventually
from support.payloads import HOUR

HELPER = {"description": "Look around", "prompt": "Go", "subagent_type": "Explore", "run_in_background": True}


def use(client, fraction, window="5h"):
    client.api.quota[window] = fraction, client.api.quota[window][1]


def pause_a_turn(client, *later_tokens):
    use(client, 0.95)
    client.send("a job", 20_000, *later_tokens or [21_000])
    client.terminal.wait_for("Paused until")
    assert len(client.api.arrivals) == 1


def talk_until_titled(client, fraction):
    """The request for a title goes out beside the second prompt's, and brings a figure of its own."""
    use(client, fraction)
    client.prompt("hello", 20_000)
    client.prompt("again", 20_500)


@pytest.fixture
def pausing(plugged, client):
    plugged.options("pause_at_5h = 90")
    client.start()
    return client


def test_a_process_that_has_heard_no_quota_is_not_held_and_a_lower_figure_ends_the_pause(pausing):
    pause_a_turn(pausing)
    use(pausing, 0.19)
    assert pausing.headless("on another login, for all that we know", 5000).returncode == 0
    eventually(lambda: len(pausing.api.arrivals) == 3)
    eventually(lambda: "Paused until" not in pausing.terminal.screen())


def test_what_is_typed_during_a_pause_reaches_the_model_before_it_acts_again(pausing):
    pause_a_turn(pausing)
    pausing.send("stop right there", 22_000)
    eventually(lambda: len(pausing.api.arrivals) > 1)
    pausing.until_idle()
    later = [request for request in pausing.api.requests if request.get("tools")][1:]
    assert all("stop right there" in json.dumps(request["messages"]) for request in later)


@pytest.mark.parametrize("command", ["uninstall", "plugin uninstall"])
def test_uninstalling_ends_a_pause(plugged, pausing, command):
    pause_a_turn(pausing, 21_000, 22_000)
    plugged.run(*command.split())
    eventually(lambda: len(pausing.api.arrivals) == 3)


def test_one_key_frees_a_subagent_that_esc_left_waiting(pausing):
    pausing.api.tools = [("Agent", HELPER)]
    pause_a_turn(pausing)
    pausing.terminal.wait_for("3s")
    pausing.terminal.keys("Escape")
    pausing.terminal.wait_for("Interrupted")
    pausing.terminal.keys("1")
    pausing.terminal.wait_for("finished")


def test_a_prompt_typed_at_96_is_held_at_100_until_the_key(pausing):
    talk_until_titled(pausing, 0.96)
    pausing.api.on_credits = True
    pausing.send("typed at 96%", 21_000, 22_000, 23_000)
    pausing.terminal.wait_for("going on may spend usage credits")
    assert len(pausing.api.arrivals) == 3
    pausing.terminal.keys("2")
    eventually(lambda: len(pausing.api.arrivals) == 5)
    pausing.terminal.wait_for("Usage credits are paying now")
    pausing.prompt("still this window", 24_000)


def test_a_slow_response_that_reads_low_lets_nothing_run_on_into_credits(plugged, pausing):
    talk_until_titled(pausing, 0.98)
    may_end = pausing.api.slow_response = threading.Event()
    slow = pausing.terminal
    pausing.send("a slow one", 21_000)
    eventually(lambda: pausing.api.slow_response is None)
    pausing.start()
    pausing.api.on_credits = True
    pausing.send("a job", 22_000, 23_000)
    pausing.terminal.wait_for("going on may spend usage credits")
    may_end.set()
    slow.wait_for("21k/")
    time.sleep(3)  # a held request looks twice a second whether its reason is gone
    assert len(pausing.api.arrivals) == 4
    assert "100%" in plugged.run("limits")


def test_a_switch_of_the_pane_turns_the_weekly_pause_on_in_mid_session(plugged, client):
    client.start()
    client.send("/nazar")
    client.terminal.wait_for("7d pause off")
    client.terminal.keys("w")
    client.terminal.wait_for("7d pause 90%")
    assert plugged.run("config", "get", "pause_at_7d") == "90\n"
    client.terminal.keys("Escape")
    client.until_idle()
    use(client, 0.93, "7d")
    client.send("a job", 20_000, 21_000)
    client.terminal.wait_for("the 7d quota is 93% used (pause_at_7d)")
    assert len(client.api.arrivals) == 1
    client.terminal.keys("1")
    eventually(lambda: len(client.api.arrivals) == 2)


def test_compact_asks_before_it_resends_a_cold_context(plugged, client):
    plugged.options("confirm_cold_from = 100000")
    client.skip(0)
    client.start()
    client.prompt("hello", 180_000)
    client.skip(2 * HOUR)
    sent = len(client.api.requests)
    client.send("/compact")
    client.terminal.wait_for("Enter compacts all the same")
    client.until_idle()
    assert len(client.api.requests) == sent
    client.terminal.keys("Enter")
    client.terminal.wait_for("Compacted")


def test_an_idle_terminal_follows_another_and_a_sleep_and_its_figures_grow_old(installed, client):
    client.api.quota["5h"] = 0.4, int(time.time()) + 4 * HOUR
    client.skip(0)
    idle = client.start()
    client.prompt("hello", 182_000)
    session = client.session()["sessionId"]
    use(client, 0.93)
    client.start()
    client.prompt("elsewhere", 20_000)
    client.skip(2 * HOUR)
    screen = idle.wait_for("cold: ~182k", 60)
    assert "5h 93%" in screen
    assert "out in" not in screen
    assert installed.json("session", session)["fresh"] is False


def test_doctor_notices_a_client_that_does_not_load_the_plugin(plugged, client):
    for module in plugged.path.rglob("hooks/register.js"):
        module.write_text("this is no module")
    client.start()
    assert "has not loaded the plugin" in json.dumps(plugged.json("doctor")["faults"])
