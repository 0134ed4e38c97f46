"""`usage`, and the index behind it."""

import gzip
import json
import os
import time

import pytest
from support.history import record, write_history
from support.payloads import DAY, HOUR, payload
from support.transcripts import append, cost_state, line, prompt, response, result, stamp, used, write_transcript

NOON = (time.time() // DAY - 1) * DAY + 12 * HOUR  # yesterday's


def totals(home, by="session", key="outputTokens", *arguments):
    return {row["key"]: row[key] for row in home.json("usage", "--by", by, *arguments)}


def test_a_response_counts_once_at_its_largest_over_all_files(home):
    nested = json.loads(response("only in progress", 110, 7, at=NOON))
    advised = json.loads(response("advised", 110, 1, at=NOON))
    advised["message"]["usage"]["iterations"] = [{"type": "advisor_message", "model": "advisor", "output_tokens": 30}]
    path = write_transcript(
        home,
        *(response("a", 1010, 5, at=NOON), "{cut\n", line("progress", NOON, data={"message": nested})),
        *(json.dumps(advised) + "\n", response("error", 10, 0, model="<synthetic>")),
    )
    write_transcript(home, response("sub", 110, 2, at=NOON, isSidechain=True), session="s1/subagents/agent-1")
    assert totals(home, "model") == {"claude-opus": 15, "advisor": 30}
    append(path, response("a", 1010, 500, at=NOON))
    write_transcript(home, response("a", 1010, 500, at=NOON, session="copy"), session="copy")
    assert home.json("usage") == [
        {"key": stamp(NOON)[:10], "inputTokens": 40, "outputTokens": 540}
        | {"cacheCreationTokens": 0, "cacheReadTokens": 1300, "costUsd": None, "isCostPartial": True}
    ]
    assert "1 session lacks a cost figure" in home.run("usage")
    home.set_clock(NOON + DAY)
    assert [len(home.json("usage", "--since", day)) for day in ("today", "yesterday")] == [0, 1]
    assert len(home.json("usage", "--until", "yesterday")) == 1


def test_a_cost_is_shared_over_days_and_never_inherited_or_doubled(home):
    def turn(name, dollars, at, **fields):
        return used(name, 0, output=round(40_000 * dollars), model="claude-opus-5", at=at, **fields)

    def ended(total, session="s1"):
        return cost_state(total, NOON - DAY, session, "claude-opus-5")

    parent = turn("a", 0.75, NOON - DAY), turn("b", 3.25, NOON)
    write_transcript(home, *parent, ended(8), ended(8))
    copied = [one.replace('"sessionId":"s1"', '"sessionId":"fork","session_id":"s1"') for one in parent]
    own = turn("c", 1, NOON + 60, session="fork"), ended(9, "fork")
    os.utime(write_transcript(home, *copied, *own, session="fork"), (1, 1))
    assert totals(home, "session", "costUsd") == {"s1": 8, "fork": 1}
    assert list(totals(home, "day", "costUsd").values()) == [1.5, 7.5]
    home.set_clock(NOON + DAY)
    assert totals(home, "session", "costUsd", "--since", "yesterday") == {"s1": 6.5, "fork": 1}
    write_history(home, [record(NOON, session="s1", cost=8)])
    assert totals(home, "session", "costUsd") == {"s1": 8, "fork": 1}


def test_two_folders_of_one_name_are_two_projects_and_worktrees_are_one(home):
    home.write("shop/.git/worktrees/fix/HEAD", "")
    home.write("shop-fix/.git", f"gitdir: {home.path}/shop/.git/worktrees/fix")
    folders = [
        "/a/backend",
        "/b/backend",
        *(f"{home.path}/{name}" for name in ("shop", "shop-fix", "shop/.claude/worktrees/x")),
    ]
    for number, folder in enumerate(folders):
        write_transcript(home, response(folder, 1000, 1, session=str(number), cwd=folder), session=str(number))
    found = totals(home, "project")
    assert found.pop("shop") == 3
    assert [name[:9] for name in found] == ["backend #"] * 2
    assert len(totals(home, "session", "outputTokens", "--project", "shop")) == 3


def test_the_index_and_the_archive_are_private_and_hold_no_text_and_no_path(home):
    call = ("read", "Read", {"file_path": "/work/SECRET/schema.sql"}), ("run", "Bash", {"command": "echo SECRET"})
    lines = prompt("SECRET"), response("a", 1000, calls=call), result("read", "SECRET" * 9000), response("b", 22_000)
    lines += line("session-owner", accountUuid="SECRET"), response("c", 22_000, calls=call), result("", "x" * 600_000)
    write_transcript(home, *(one.replace("/work/shop", "/SECRET/shop") for one in lines))
    assert [(row["tokens"], row["project"]) for row in home.json("history")] == [(22_000, "shop")]
    index, (day,) = home.nazar / "index/history.sqlite", home.nazar.glob("history/ledger/*/*")
    for path, content in {index: index.read_bytes(), day: gzip.decompress(day.read_bytes())}.items():
        assert path.stat().st_mode & 0o777 == 0o600
        assert b"Read schema.sql" in content
        assert b"SECRET" not in content
        assert os.fsencode(home.path) not in content


@pytest.mark.parametrize("start", [0, 100, 4096])
def test_a_damaged_index_is_made_again(home, start):
    write_transcript(home, response("a", 1000))
    totals(home)
    index = home.nazar / "index/history.sqlite"
    index.write_bytes(index.read_bytes()[:start].ljust(index.stat().st_size, b"\xff"))
    assert totals(home) == {"s1": 100}


def test_an_odd_transcript_costs_only_itself(home):
    path = write_transcript(home, response("a", 1000), "x" * 40_000_000 + "\n", response("b", 1000))
    os.mkfifo(path.with_name("fifo.jsonl"))
    path.with_name("zero.jsonl").symlink_to("/dev/zero")
    path.with_name("odd.jsonl").write_bytes(
        b'\xff\n[]\n{"type":"assistant","message":{"usage":[]},"data":3}\n' + b"[" * 100_000
    )
    assert totals(home) == {"s1": 200}
    assert len(home.json("history")) == 1


def test_commands_that_race_agree(home):
    for number in range(40):
        lines = (response(f"{number} {step}", 1000, 1, session=str(number)) for step in range(300))
        write_transcript(home, *lines, session=str(number))
    write_history(home, [record(NOON + turn, turn=turn, cost=turn) for turn in range(1, 5001)])
    racers = [home.start(home.program, "usage", "--by", "month", "--json") for _ in range(3)]
    for rows in [json.loads(racer.communicate()[0]) for racer in racers]:
        assert [sum(row[key] or 0 for row in rows) for key in ("outputTokens", "costUsd")] == [12_000, 5000]


def test_a_turn_that_both_the_log_and_the_transcript_have_is_there_once(home):
    earlier = prompt("before installing"), response("a", 20_000, at=NOON)
    write_transcript(home, *earlier, prompt("now"), response("b", 30_000))
    home.line(payload(30_000))
    assert [row["tokens"] for row in home.json("history")] == [20_000, 30_000]


@pytest.mark.parametrize("arguments", [["--since", "2999-01-01"], ["--since", "today", "--until", "3d"]])
def test_a_period_that_runs_backwards_is_refused(home, arguments):
    for command in ("usage", "report", "history"):
        home.run(command, *arguments, code=2)


def test_copies_count_once_however_many_responses_lie_between_them(home):
    """There are more responses than the index takes in at a time, and each file is read after the one before it."""
    files = {
        "fork": [response(f"r{n}", 110, 1, at=NOON, session="fork", session_id="parent") for n in range(3)],
        "parent": [response(f"r{n}", 110, 2, at=NOON, session="parent") for n in range(16_000)],
        "late": [response(f"r{n}", 110, 5, at=NOON, session="late") for n in (0, 15_999, 16_000)],
    }
    for age, (session, lines) in enumerate(files.items()):
        os.utime(write_transcript(home, *lines, session=session), (NOON + age, NOON + age))
    assert totals(home) == {"parent": 2 * 16_000 + 3 + 3, "late": 5}
