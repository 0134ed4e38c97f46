"""What a new user gets from `install`, and what they are told of an option that would do nothing."""

import os
import time

import pytest
from support.payloads import HOUR, payload
from support.transcripts import refusal, used, write_transcript

ENABLED = {"enabledPlugins": {"nazar-statusline@nazar-statusline": True}}


def refresh_interval(home):
    return home.read(home.settings)["statusLine"].get("refreshInterval")


def with_a_client(home, version):
    home.write("bin/claude", f"#!/bin/sh\necho '{version} (Claude Code)'\n").chmod(0o755)
    home.env["PATH"] = f"{home.path / 'bin'}{os.pathsep}{home.env['PATH']}"


def warning_of(home, *arguments):
    return home.process([home.program, *arguments]).stderr.decode()


def test_our_own_line_is_redrawn_while_idle(home):
    home.install()
    assert refresh_interval(home) == 30


def test_a_previous_command_runs_more_often_only_while_our_line_shows_beside_it(home):
    home.install(previous="echo mine")
    assert refresh_interval(home) is None
    home.run("config", "set", "show", "above")
    assert refresh_interval(home) == 30
    home.run("config", "set", "show", "previous")
    assert refresh_interval(home) is None


def test_the_users_own_interval_stays(home):
    home.write(home.settings, {"statusLine": {"type": "command", "command": "echo mine", "refreshInterval": 300}})
    home.install("--show", "own")
    assert refresh_interval(home) == 300


def test_a_redraw_does_not_make_an_old_figure_fresh(home):
    home.line_at(-HOUR, payload(api=1))
    home.line(payload(api=1))
    assert home.json("session", "s1")["fresh"] is False


def test_the_install_ends_with_last_weeks_cost_and_the_last_limit(home):
    hit_at = time.time() - 30 * HOUR
    work = used("a", 0, output=400_000, model="claude-opus-4-6", at=hit_at - 60)
    write_transcript(home, work, refusal(hit_at, hit_at + HOUR))
    said = home.install()
    assert "Your last 7 days: ~$10.00 at API prices, in 1 session." in said
    assert f"You last hit the 5h limit on {time.strftime('%Y-%m-%d %H:%M', time.gmtime(hit_at))}" in said


def test_with_no_past_the_install_reports_none(home):
    assert "Your last" not in home.install()


@pytest.mark.parametrize("key", ["pause_at_5h", "pause_at_7d", "confirm_cold_from"])
def test_an_option_that_needs_the_missing_plugin_says_so(installed, key):
    assert "the plugin is not installed" in warning_of(installed, "config", "set", key, "90")
    diagnosis = installed.process([installed.program, "doctor"])
    assert diagnosis.returncode == 1
    assert f"nothing comes of {key}" in " ".join(diagnosis.stdout.decode().split())


def test_a_client_that_is_too_old_for_the_plugin_is_named(home):
    home.write(home.settings, ENABLED)
    with_a_client(home, "2.1.349")
    home.install()
    for command in (("config", "set", "pause_at_5h", "90"), ("plugin", "install")):
        assert "needs Claude Code 2.1.350 or later, and this is 2.1.349" in warning_of(home, *command)
    assert home.process([home.program, "doctor"]).returncode == 1


def test_plugin_install_tells_the_real_state_of_the_options(home):
    home.write(home.settings, ENABLED)
    with_a_client(home, "2.1.358")
    home.options("pause_at_5h = 85")
    said = home.run("plugin", "install")
    states = {line.split()[0] for line in said.splitlines() if "pause_at_5h" in line}
    assert states == {"on"}
    assert "config set confirm_cold_from" in said


def test_a_loaded_plugin_is_no_fault_where_the_files_clock_is_behind(home):
    home.write(home.settings, ENABLED)
    with_a_client(home, "2.1.358")
    home.install()
    home.run("plugin", "path")
    home.lines([payload(10_000, "one"), payload(20_000, "two")])
    assert "has not loaded the plugin" in str(home.json("doctor")["faults"])
    home.process(["sh", f"{home.launcher}-plugin"], {"kind": "listen"})
    an_hour_ago = time.time() - HOUR
    for path in (home.nazar / "state/accounts").iterdir():
        os.utime(path, (an_hour_ago, an_hour_ago))
    assert "has not loaded the plugin" not in str(home.json("doctor")["faults"])
