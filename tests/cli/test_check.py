"""check, wait, and the examples that use them."""

import functools
import json
import signal
import sys

import pytest
from support.home import CHECKOUT
from support.payloads import HOUR, payload, with_quota
from support.terminal import Terminal


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("--5h-below 91", 0),
        ("--5h-below 90", 1),
        ("--7d-below 90", 3),
        ("--5h-below 90 --7d-below 90", 1),
        ("--context-below 14 --session s1 --5h-below 91", 0),
        ("--context-below 13 --session s1", 1),
        ("--context-below 99", 3),
        ("", 2),
        ("--5h-below nan", 2),
    ],
)
def test_check(home, arguments, code):
    home.line(with_quota(90))
    home.run("check", *arguments.split(), code=code)


def test_gates_say_how_old_a_reading_is_and_take_a_limit_for_that(home):
    home.line_at(-HOUR, with_quota(10, 4 * HOUR))
    result = home.process([home.program, "check", "--5h-below", "90"])
    assert result.returncode == 0
    assert result.stdout == b""
    assert result.stderr.startswith(b"5h is at 10%, and the limit is 90% (read 1h ago)\nHeadless runs")
    home.run("check", "--5h-below", 90, "--context-below", 90, "--session", "s", "--max-age", "2h")
    for gate in ("check", "wait"):
        assert "older than --max-age" in home.run(gate, "--5h-below", 5, "--max-age", "10m", code=3)


def test_a_stale_context_is_unknown(home):
    home.line(with_quota(10))
    home.age_capture("s1", 500)
    assert "unknown" in home.run("check", "--context-below", 99, code=3, CLAUDE_CODE_SESSION_ID="s1")


def test_wait_ends_when_the_window_resets(home):
    assert "unknown" in home.run("wait", "--5h-below", 90, code=3)
    home.line(with_quota(95, resets_in=4))
    home.run("wait", "--5h-below", 90)
    assert "has reset" in home.run("check", "--5h-below", 90, code=3)


@pytest.mark.parametrize(("ending", "code"), [("drop", 0), ("interrupt", 130)])
def test_wait_ends_on_a_lower_figure_or_ctrl_c(home, ending, code):
    home.line(with_quota(95, api=1))
    # A test run in the background has SIGINT ignored, and would hand that on.
    heeding = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with home.start(home.program, "wait", "--5h-below", "90", "--timeout", "1m", preexec_fn=heeding) as waiting:
        assert waiting.stderr.readline() == b"Waiting: 5h is at 95%, and the limit is 90% (read <1m ago)\n"
        home.line(with_quota(5, api=2)) if ending == "drop" else waiting.send_signal(signal.SIGINT)
        assert waiting.communicate()[1] == b""
        assert waiting.returncode == code


def test_wait_times_out_and_shows_its_progress(home):
    home.line(with_quota(95))
    home.run("wait", "--5h-below", 90, "--timeout", 0.2, code=1)
    with Terminal(home, [home.program, "wait", "--5h-below", 90], columns=100) as terminal:
        assert "5h is at 95%" in terminal.wait_for("~1h at most")


def test_the_example_hook(home):
    def output():
        return home.process([sys.executable, CHECKOUT / "examples/no_subagents_when_low.py"]).stdout

    assert output() == b""
    home.line(with_quota(95))
    assert json.loads(output())["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_the_example_batch_script_waits_for_the_reset(home):
    home.write("bin/claude", "#!/bin/sh\nnazar-statusline limits --format text; cat").chmod(0o755)
    home.write("prompts.txt", "first\n\n--second")
    home.line(with_quota(95, resets_in=3))
    result = home.process(
        ["sh", CHECKOUT / "examples/batch.sh", "prompts.txt"], PATH=f"{home.path}/bin:{home.env['PATH']}"
    )
    assert result.returncode == 0
    assert result.stdout == b"quota ?\nfirst\nquota ?\n--second\n"


def test_a_gate_on_the_context_asks_for_its_session(home):
    home.line(payload())
    assert "Give one with --session" in home.run("check", "--context-below", "80", code=3)
