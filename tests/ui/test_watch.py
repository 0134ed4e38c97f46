"""`watch`, and the status of a session."""

import os
import subprocess
import time

import pytest
from support import tools
from support.home import eventually
from support.payloads import payload, recording, with_quota
from support.terminal import Terminal
from support.transcripts import response, result, write_transcript


def register(home, session, pid=None, **fields):
    entry = {"pid": pid or os.getpid(), "sessionId": session, "status": "idle", **fields}
    home.write(f".claude/sessions/{len(list(home.path.glob('.claude/sessions/*'))) + 1}.json", entry)


def dead_pid():
    with subprocess.Popen(["true"]) as process:
        return process.pid


@pytest.fixture
def three(home):
    for name, cost in {"first": 3, "gone": 0, "asking": 1}.items():
        fields = {"session_name": name, "cwd": "/x/shop", "worktree": {"name": f"w-{name}"}}
        home.line(with_quota(40, session=f"id-{name}", cost={"total_cost_usd": cost}, **fields))
    register(home, "id-first", status="busy")
    register(home, "id-gone", dead_pid(), status="busy")
    register(home, "id-asking", status="waiting", waitingFor="permission prompt", tmux="0:@1.%1")
    return home


def rows(screen):
    return [row.split() for row in screen.splitlines() if "13%" in row]


def test_from_no_data_to_live_rows_to_one_sessions_curve(home):
    with Terminal(home, [home.program, "watch"], columns=140) as terminal:
        terminal.wait_for("nazar-statusline install")
        renders = recording("auto-compact-400k")
        home.lines(renders[:4])
        screen = terminal.wait_for("▁▃▆")
        row = " ".join(next(row for row in screen.splitlines() if "55%" in row).split())
        assert (
            row == "? 70fe5488 project Opus 5.6 ■■··· 55% 220k ▲+60k ▁▃▆ ~147k ~3% $0.33 warm <1m"
        )  # 22 points were there before
        terminal.keys("Enter")
        terminal.wait_for("Heaviest turns")
        home.lines(renders[4:])
        screen = terminal.wait_for("13%")
        assert all(text in screen for text in ("400k │", "⟲", "+60k", "compactions: 1"))
        terminal.keys("Escape")
        terminal.wait_for("Project")


def test_those_waiting_come_first_and_the_list_can_be_narrowed(three):
    with Terminal(three, [three.program, "watch"]) as terminal:
        assert [" ".join(row) for row in rows(terminal.wait_for("1 waiting for you"))] == [
            "waiting: permission asking shop:w-asking ····· 13% 132k ~10% $1.00 <1m",
            "working first shop:w-first ····· 13% 132k ~30% $3.00 <1m",
            "ended gone shop:w-gone ····· 13% 132k <1% $0.00 <1m",
        ]
        terminal.keys("e")
        assert len(rows(terminal.wait_for("1 hidden"))) == 2
        terminal.keys("/")
        terminal.wait_for("Filter by")
        terminal.keys("w-fir")
        assert [row[1] for row in rows(terminal.wait_for("2 hidden"))] == ["first"]
        terminal.keys("Enter")
        eventually(lambda: "Resume" in terminal.screen())
        terminal.keys("r")
        terminal.wait_for("cd /x/shop && claude --resume id-first")


def test_one_key_jumps_to_the_pane(three):
    with Terminal(three, [three.program, "watch"]) as terminal:
        terminal.tmux("new-window", "-d", "echo the waiting session; sleep 60")
        terminal.wait_for("1 waiting for you")
        terminal.keys("t")
        terminal.wait_for("the waiting session")


def test_statuses_names_and_prefixes_in_json(three):
    os.mkfifo(three.path / ".claude/sessions/1.key")
    three.line(payload(session="exited"), CLAUDE_PID=str(dead_pid()))
    three.line(payload(session="unregistered"), CLAUDE_PID=str(os.getppid()))
    three.lines(payload(session=name) for name in ("reused", "container"))
    register(three, "reused", procStart="1")
    register(three, "container", dead_pid(), pidDomain="linux:other:pid:[1]")
    assert {one["sessionId"]: one["status"] for one in three.json("sessions")} == {
        "id-first": "working",
        "id-gone": "ended",
        "id-asking": "waiting",
        "exited": "ended",
        "unregistered": None,
        "reused": "ended" if tools.HAS_PROC else "idle",
        "container": None,
    }
    assert three.json("session", "Asking")["sessionId"] == three.json("session", "id-a")["sessionId"] == "id-asking"
    for command in (["session"], ["check", "--context-below", 50, "--session"]):
        assert "id-gone  gone  shop" in three.run(*command, "id-", code=3)


def test_each_account_has_a_named_quota(home):
    home.line(with_quota(22, cwd="/x/[red]shop"))
    home.line(with_quota(81, session="other"), CLAUDE_CONFIG_DIR=str(home.path / ".claude-work"))
    output = home.run("watch")
    assert [row.split()[:4:3] for row in output.splitlines()[:2]] == [["default", "22%"], ["work", "81%"]]
    assert "[red]shop" in output


def test_long_names_stay_text_at_80_columns_and_the_detail_explains(home):
    call = ("read", "Read", {"file_path": "/work/shop/[b]schema.sql"})
    path = write_transcript(
        home, response("a", 99_900, calls=[call]), result("read", "x" * 80_000), response("b", 132_000)
    )
    home.line(payload(cwd="/x/[b]x", session_name="日本語" * 20, model="[/] " + "long" * 20, transcript_path=str(path)))
    with Terminal(home, [home.program, "watch"]) as terminal:
        assert rows(terminal.wait_for("13%"))[0][-7:] == ["[b]x", "·····", "13%", "132k", "-", "-", "<1m"]
        terminal.keys("Enter")
        assert "Read [b]schema.sql 32k, turn 1" in terminal.wait_for("In the context now")


def test_quiet_sessions_are_dimmed(home):
    home.env.pop("NO_COLOR")
    home.lines(payload(950_000, session=name) for name in ("live", "quiet"))
    home.age_capture("quiet", 3600)
    output = home.run("watch", FORCE_COLOR="1", TERM="xterm-256color").splitlines()
    live, quiet = (next(row for row in output if name in row) for name in ("live", "quiet"))
    assert "38;5;196m" in live
    assert "38;5;196m" not in quiet
    assert "\x1b[2m" in quiet


def test_the_demo_is_labelled_and_writes_nothing(home):
    assert home.run("watch", "--demo").startswith("Demo: generated data\n")
    assert home.files() == {}


def test_one_key_or_one_command_goes_to_the_session_that_has_waited_longest(three):
    three.line(with_quota(40, session="id-patient", session_name="patient"))
    waited = {"status": "waiting", "statusUpdatedAt": 1000 * (time.time() - 42 * 60), "tmux": "0:@2.%2"}
    with Terminal(three, [three.program, "watch"], columns=120) as terminal:
        for name in ("asking", "patient"):
            terminal.tmux("new-window", "-d", f"echo pane of {name}; sleep 60")
        terminal.wait_for("1 waiting for you")
        register(three, "id-patient", **waited)
        assert "42m" in next(row for row in terminal.wait_for("2 waiting for you").splitlines() if "patient" in row)
        terminal.keys("n")
        terminal.wait_for("pane of patient")
        terminal.tmux("new-window", f"{three.program} sessions --next")
        terminal.wait_for("pane of patient")


def test_a_background_shell_is_idle_and_nobody_waiting_is_said(home):
    home.line(payload())
    register(home, "s1", status="shell")
    assert home.json("sessions")[0]["status"] == "idle"
    assert "waiting" in home.run("sessions", "--next")
