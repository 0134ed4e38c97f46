import shlex
import sys

import pytest
from support import tools
from support.kill_harness import SESSIONS, Harness
from support.payloads import payload, with_quota

SLOW_PREVIOUS = "exec sleep 600"
LINE = b"Opus (132k/1M, 13%)"


def test_killed_renders_leave_nothing_behind(installed, pytestconfig):
    with Harness(installed) as harness:
        harness.storm(installed.command, pytestconfig.getoption("--kill-renders"), SLOW_PREVIOUS)
        assert harness.survivors() == []
    assert {-9, -15} <= set(harness.exit_codes) <= {0, -9, -15}
    assert harness.reads
    assert harness.torn == []
    strays = len(list(installed.nazar.rglob("*.tmp")))
    killed = sum(map(bool, harness.exit_codes))
    print(f"{len(harness.exit_codes)} renders, {killed} killed, {harness.reads} reads, {strays} temporaries to sweep")

    installed.line(payload(session="new"))
    assert list(installed.nazar.rglob("*.tmp")) == []
    for number in range(SESSIONS):
        sent = [
            with_quota(42, tokens=tokens, turn=str(tokens), session=f"s{number}", api=tokens)
            for tokens in (300_000, 303_400)
        ]
        line = installed.lines(sent, CTX_SPARK_WIDTH="2")[1]
        assert line == "Opus (303k/1M, 30%) ▲+3.4k ▁█ | 5h 42%"
    assert not installed.error_log.exists()


def test_control_a_wrapper_that_spawns_does_leak(home):
    with Harness(home) as harness:
        harness.storm('sh -c "${CCT_WRAP:-true}"; exit $?', 200, SLOW_PREVIOUS)
        assert harness.survivors()


def test_a_previous_commands_own_helpers_are_as_many_as_without_us(home):
    previous = "sleep 600 & echo mine"
    home.install(previous=previous)
    for command in (previous, home.command):
        with Harness(home) as harness:
            assert [harness.start(command, payload()).wait() for _ in range(5)] == [0] * 5
            assert len(harness.survivors()) == 5


def test_a_kill_between_write_and_rename_leaves_the_old_capture(home):
    home.line(payload(1000))
    script = """import os, sys, runpy
sys.addaudithook(lambda event, arguments: event == "os.rename" and ".nazar" in arguments[1] and os._exit(9))
runpy.run_module("nazar_statusline", run_name="__main__")"""
    assert home.process([sys.executable, "-c", script], payload(2000)).returncode == 9
    assert home.json("session", "s1")["tokens"] == 1000
    assert len(list(home.captures.glob("*.tmp"))) == 1
    home.line(payload(session="new"))
    assert list(home.captures.glob("*.tmp")) == []


@pytest.mark.parametrize("previous", ["", "echo mine"])
def test_a_read_only_home_as_another_user(installed, previous):
    as_user = tools.unshare("--map-user=1000", "--map-group=1000")
    installed.process(["chmod", "-R", "a-w", installed.path])
    result = installed.process([*as_user, "sh", "-c", installed.command], payload(), CCT_WRAP=previous)
    installed.process(["chmod", "-R", "u+w", installed.path])
    assert result.returncode == 0
    assert result.stdout == (b"mine" if previous else LINE) + b"\n"
    assert result.stderr == b""
    assert not (installed.captures / "s1.json").exists()


@pytest.mark.parametrize("previous", ["", "wc -c"])
def test_a_full_disk(installed, previous):
    sent = b'{"model": "Opus", "padding": "%b"}' % (b"x" * 200_000)
    script = f"""cp -a .nazar saved && mount -t tmpfs -o size=1m none .nazar && cp -a saved/. .nazar || exit 9
        cat /dev/zero > .nazar/filler 2> /dev/null
        sh -c {shlex.quote(installed.command)} && ls -A .nazar/statusline"""
    result = installed.process(
        [*tools.unshare("--map-root-user", "--mount"), "sh", "-c", script], sent, CCT_WRAP=previous
    )
    assert result.returncode == 0
    assert result.stderr == b""
    assert result.stdout.decode().split() == [str(len(sent)) if previous else "Opus", "chain.json"]
