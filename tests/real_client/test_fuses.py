"""The fuses on a prompt and on a day, in the real client, against a meter that climbs."""

import time

import pytest
from support.home import eventually

KEYS = "Go on anyway"
RUNAWAY = [20_000 + number for number in range(40)]
HELPER = {"description": "Look around", "prompt": "Go, helper", "subagent_type": "Explore", "run_in_background": True}


def requests_once_quiet(client):
    seen = None
    while seen != len(client.api.arrivals):
        seen = len(client.api.arrivals)
        time.sleep(2)
    return seen


@pytest.fixture
def climbing(plugged, client):
    client.api.climb = {"5h": 0.03}
    client.api.seconds = 0.1
    plugged.move_to_midday()
    return client


def test_a_runaway_is_held_at_each_further_amount_and_the_next_prompt_is_free(plugged, climbing):
    plugged.options('pause_at_prompt = "15%"')
    screen = climbing.start()
    climbing.send("run away", *RUNAWAY)
    screen.wait_for("Paused: this prompt has taken ~18% of the 5h window (pause_at_prompt). Esc stops.")
    assert requests_once_quiet(climbing) == 6  # the first one's points are estimated, and a little low
    assert (climbing.session()["paused"], climbing.session()["pausedUntil"]) == (True, None)
    screen.keys("1")
    screen.wait_for("Paused: this prompt has taken ~36%")
    assert requests_once_quiet(climbing) == 12
    assert screen.screen().count("This prompt has taken ~27% of the 5h window.") == 1
    screen.keys("Escape")
    eventually(lambda: KEYS not in screen.screen())
    climbing.prompt("something short", 30_000, 30_100, 30_200)
    assert len(climbing.api.arrivals) == 15


def test_a_fan_out_overshoots_by_what_was_in_flight(plugged, climbing):
    plugged.options('pause_at_prompt = "15%"')
    climbing.api.climb = {"5h": 0.01}
    climbing.api.subagent_steps = 30
    climbing.api.tools = [("Agent", HELPER)] * 4
    climbing.api.seconds = 0.4
    screen = climbing.start()
    climbing.send("fan out", *RUNAWAY[:5])
    screen.wait_for("Paused: this prompt and its 4 subagents have taken")
    requests_once_quiet(climbing)
    points = round(100 * (climbing.api.quota["5h"][0] - 0.22))
    print("points", points)
    assert 15 <= points <= 15 + 5


def test_use_by_another_terminal_or_elsewhere_trips_nothing(plugged, climbing):
    plugged.options('pause_at_prompt = "15%"')
    climbing.api.climb = {}
    first = climbing.start()
    climbing.prompt("hello", 20_000)
    reset = climbing.api.quota["5h"][1]
    climbing.api.quota["5h"] = 0.45, reset  # on the web
    climbing.api.tools = [("Bash", {"command": "until [ -e go ]; do sleep 0.2; done"})]
    plugged.write("project/.claude/settings.json", {"permissions": {"allow": ["Bash"]}})
    time.sleep(2)
    climbing.send("wait for it", 21_000, 21_100)
    eventually(lambda: len(climbing.api.script) == 1)
    time.sleep(1)
    climbing.api.quota["5h"] = 0.7, reset
    climbing.headless("beside it", 20_000)
    climbing.api.script = [21_100, 21_200, 21_300]
    plugged.write("project/go", "")
    eventually(lambda: not climbing.api.script)
    climbing.until_idle()
    assert "This prompt" not in first.screen()
    assert KEYS not in first.screen()


def test_dollars_hold_on_an_api_key_and_end_a_headless_run_with_the_reason(plugged, climbing):
    plugged.options('pause_at_prompt = "$0.05"')
    del plugged.env["CLAUDE_CODE_OAUTH_TOKEN"]
    plugged.env["ANTHROPIC_API_KEY"] = "made-up"
    result = climbing.headless("run away", *RUNAWAY)
    assert result.stdout == b"Stopped by nazar-statusline: this prompt has cost ~$0.06 (pause_at_prompt).\n"
    assert len(climbing.api.arrivals) == 4


@pytest.mark.parametrize(("limit", "runs"), [("$0.03", 4), ("allowance", 4)])
def test_a_loop_of_headless_runs_stops_at_the_days_limit(plugged, climbing, limit, runs):
    plugged.options(f'pause_at_day = "{limit}"')
    climbing.api.climb = {"7d": 0.05}  # the first reading is 46%, which leaves 12 a day
    outputs = [climbing.headless("next", 20_000).stdout for _ in range(runs + 2)]
    assert len(climbing.api.arrivals) == runs
    assert [b"(pause_at_day)" in output for output in outputs] == [False] * runs + [True] * 2
    if limit == "allowance":
        plugged.run("check", "--within-allowance", code=1)
        plugged.env["ANTHROPIC_API_KEY"] = "made-up"
        assert climbing.headless("by the token", 20_000).stdout.startswith(b"Reply")


def test_the_day_holds_a_typed_prompt_until_a_key_or_midnight(plugged, climbing):
    plugged.options('pause_at_day = "$0.03"')
    climbing.skip(0)
    screen = climbing.start()
    climbing.send("run away", *RUNAWAY)
    screen.wait_for("today's work has cost ~$0.03, and the limit is $0.03")
    assert requests_once_quiet(climbing) == 4
    screen.keys("1")
    screen.wait_for("today's work has cost ~$0.06")
    assert requests_once_quiet(climbing) == 8
    climbing.api.script = [20_000]
    climbing.skip(13 * 3600)
    eventually(lambda: len(climbing.api.arrivals) == 9)


def test_far_from_a_limit_a_request_waits_for_no_process(plugged, climbing):
    plugged.options('pause_at_prompt = "50%"\npause_at_day = "$100"')
    climbing.api.climb = {"5h": 0.01}
    launcher = plugged.nazar / "bin/nazar-statusline-plugin"
    noting = f'sent=$(cat); echo "$sent" >> {plugged.path}/calls; exec <<END\n$sent\nEND\n'
    launcher.write_text(launcher.read_text().replace("\n", f"\n{noting}", 1))
    assert climbing.headless("work", *RUNAWAY[:8]).stdout.startswith(b"Reply")
    calls = (plugged.path / "calls").read_text()
    assert '"kind":"prompt"' in calls
    assert '"kind":"request"' not in calls


def test_a_fault_does_not_lift_a_fuse(plugged, climbing):
    plugged.options('pause_at_prompt = "15%"')
    plugged.write(".nazar/bin/nazar-statusline-plugin", "exit 1")
    assert b"may have reached pause_at_prompt" in climbing.headless("run away", *RUNAWAY).stdout
    assert len(climbing.api.arrivals) <= 6


def test_the_pane_sets_a_fuse_and_changes_its_figure_in_mid_session(plugged, climbing):
    screen = climbing.start()
    climbing.prompt("hello", 20_000)
    climbing.send("/nazar")
    screen.wait_for("a day lasts until")
    screen.keys("f")
    screen.wait_for("prompt fuse 15%")
    screen.keys("e")
    screen.wait_for("prompt fuse 15%…")
    screen.keys("f")
    screen.wait_for("or off")
    time.sleep(0.5)
    screen.keys("-l", "9%")
    screen.keys("Enter")
    screen.wait_for("prompt fuse 9%")
    screen.keys("Escape")
    time.sleep(1)
    climbing.send("run away", *RUNAWAY)
    screen.wait_for("Paused: this prompt has taken ~9%")


def test_what_a_resume_or_a_clear_brings_along_is_no_prompts_and_counts_once_for_the_day(plugged, climbing):
    climbing.api.climb = {}
    climbing.start()
    climbing.prompt("dear", 300_000)
    climbing.exit()
    plugged.options('pause_at_prompt = "$0.05"\npause_at_day = "$0.15"')
    screen = climbing.start("--continue")
    climbing.prompt("cheap", 20_000, 20_100)
    climbing.send("/clear")
    climbing.until_idle()
    climbing.send("run away", *RUNAWAY)
    screen.wait_for("the limit is $0.15")
    (today,) = plugged.json("usage")
    assert 0.15 <= today["costUsd"] < 0.16
