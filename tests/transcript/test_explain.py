"""What the transcript tells: `explain`, and the segments that read it."""

import json
import os
import re

import pytest
from support import tools
from support.payloads import boundary, payload
from support.transcripts import append, line, prompt, response, result, write_transcript

from nazar_statusline import explain_session

READ = ("read", "Read", {"file_path": "/work/shop/src/schema.sql"})
WORK = (
    *(prompt("hello"), response("a", 20_000), prompt("x" * 2000)),
    *(response("b", 21_000, 500, [READ, ("run", "Bash", {"command": "npm test"})]), result("read", "x" * 89_900)),
    *(result("run", "x" * 9900), response("c", 61_500)),
)


def test_sources_add_up_and_the_heaviest_are_named(home):
    path = write_transcript(home, "\ufeff", *WORK, "not json\n", response("side", 900_000, isSidechain=True))
    found = home.json("explain", "s1")
    assert {source["name"]: source["tokens"] for source in found["sources"]} == {
        "Read": 36_000,
        "start": 20_000,
        "Bash": 4000,
        "prompts": 900,
        "output": 600,
    }
    assert found["heaviest"][0] == {"tool": "Read", "target": "src/schema.sql", "tokens": 36_000, "turn": 2}
    assert found["tokens"] == 61_500
    assert found == explain_session(path).as_dict()
    assert "Read src/schema.sql 36k, turn 2" in home.run("explain", path)


def test_only_what_came_since_the_compaction_and_files_read_again(home):
    path = write_transcript(home, *WORK, boundary("auto", "once"))
    assert home.json("explain", "s")["tokens"] is None
    for step in range(3):
        append(path, response(f"again {step}", 30_000 + 1100 * step, calls=[READ]), result("read", "x" * 2500))
    found = home.json("explain", "s1")
    assert found["tokens"] == 32_200
    assert found["rereads"] == [{"target": "src/schema.sql", "reads": 2, "tokens": 2000}]


def test_a_context_that_shrinks_or_grows_without_text_still_adds_up(home):
    write_transcript(home, *WORK, response("d", 30_000), response("e", 90_000))
    sources = {source["name"]: source["tokens"] for source in home.json("explain", "s1")["sources"]}
    assert sum(sources.values()) == 90_000
    assert min(sources.values()) > 0
    assert sources["other"] == 28_400


def test_which_session_is_explained(home):
    assert "no transcript" in home.run("explain", code=3)
    here = re.sub("[^a-zA-Z0-9]", "-", str(home.path))
    for name in ("abc", "abd"):
        path = write_transcript(home, response(name, 1000, session=name), session=name, folder=here)
    os.utime(path, (1, 1))
    assert "Session abc, the latest of this folder" in home.run("explain")
    assert home.json("explain", CLAUDE_CODE_SESSION_ID="abd")["sessionId"] == "abd"
    assert home.run("explain", "ab", code=3).split()[-2:] == ["abc", "abd"]


@pytest.mark.parametrize("is_response_written", [True, False])
def test_the_cause_is_named_for_its_turn_and_goes_first(home, is_response_written):
    path = write_transcript(home, *WORK[:2])
    home.line(payload(20_000, "a", transcript_path=str(path)))
    append(path, *WORK[2 : None if is_response_written else -1])
    heavy = payload(61_500, "b", transcript_path=str(path))
    assert home.line(heavy) == "Opus (61.5k/1M, 6%) ▲+41.5k Read schema.sql ▁█"
    assert home.line(heavy, COLUMNS="45") == "Opus (61.5k/1M, 6%) ▲+41.5k ▁█"
    assert "Read" not in home.line(payload(62_000, "c", transcript_path=str(path)))


def test_the_default_line_opens_no_transcript_after_a_light_step(installed):
    path = write_transcript(installed, *WORK)
    installed.line(payload(60_000, "a", transcript_path=str(path)))
    traced = [tools.program("strace"), "-o", "trace", "-e", "openat", "sh", "-c", installed.command]
    assert b"+1.5k" in installed.process(traced, payload(61_500, "b", transcript_path=str(path))).stdout
    assert "projects" not in (installed.path / "trace").read_text()


def test_token_totals_count_a_response_once_and_are_unknown_until_caught_up(home):
    home.options('rows = [["model", "tokens:input output cached", "tokens"]]')
    path = write_transcript(home, response("a", 1010, 5), *[prompt("x" * 100_000)] * 30)
    write_transcript(home, response("helper", 2010, 50), session="s1/subagents/agent-1")
    sent = payload(transcript_path=str(path))
    assert home.lines([sent] * 2) == ["Opus", "Opus | 20 in 55 out 3k cached | 3.1k tokens"]
    append(path, response("a", 1010, 900), response("cut short", 5000)[:-30])
    assert "950 out" in home.line(sent)
    path.write_text(response("replaced", 110, 1))
    assert "20 in 51 out 2.1k cached" in home.line(sent)


@pytest.mark.parametrize("command", ["usage", "explain s1"])
def test_a_large_session_shows_at_once_after_a_command_has_read_it(home, command):
    home.options('rows = [["model", "tokens:output", "todo"]]')
    todo = response("t", 1000, 0, [("w", "TodoWrite", {"todos": [{"status": "pending"}]})]) + result("w")
    path = write_transcript(home, todo, *(response(f"r{n}", 1000, 1) + result("c", "x" * 30_000) for n in range(900)))
    sent = payload(1000, transcript_path=str(path))
    assert home.line(sent) == "Opus"
    home.run(*command.split())
    append(path, response("r899", 1000, 3), prompt("more"), response("last", 2000, 8))
    assert home.line(sent) == "Opus | 910 out | 0/1"
    assert home.json("usage")[0]["outputTokens"] == 910
    assert [(row["turn"], row["turnDelta"]) for row in home.json("history")] == [(1, None), (2, 1000)]


def test_token_totals_of_a_long_session_with_an_earlier_subagent_and_far_copies(home):
    home.options('rows = [["tokens:output"]]')
    path = write_transcript(home, *(response(f"main {step}", 100, 1, at=1e9 + step) for step in range(400)))
    sent = payload(transcript_path=str(path))
    assert home.line(sent) == "400 out"
    write_transcript(home, response("helper", 100, 50, at=1e9 + 5), session="s1/subagents/agent-1")
    append(path, response("main 0", 100, 1, at=1e9), response("main 340", 100, 8, at=1e9 + 340))
    assert home.line(sent) == "457 out"


def test_todos_and_tasks_change_with_their_results(home):
    def shown(*lines):
        append(path, *lines)
        return home.line(payload(transcript_path=str(path)))

    def call(identity, tool, **given):
        return response(identity, 1000, calls=[(identity, tool, given)])

    home.options('rows = [["todo"]]')
    path = write_transcript(home)
    todos = [{"content": "Fix", "activeForm": "Fixing\x1b", "status": one} for one in ("completed", "in_progress")]
    assert [shown(call("w", "TodoWrite", todos=todos)), shown(result("w"))] == ["context ?", "1/2 Fixing"]
    shown(call("empty", "TodoWrite", todos=[]), result("empty"))
    assert shown(call("c", "TaskCreate", subject="Ship"), result("c", toolUseResult={"task": {"id": "7"}})) == "0/1"
    starting = call("u", "TaskUpdate", taskId="7", status="in_progress")
    assert shown(starting, result("u", toolUseResult={"success": False})) == "0/1"
    assert shown(starting, result("u", toolUseResult={"success": True}), line("unknown")) == "0/1 Ship"


def test_today_is_one_accounts_cost_over_its_sessions(home):
    def spending(session, total, **env):
        sent = payload(1000 * total, str(total), session=session, cost={"total_cost_usd": total})
        return home.unhurried_line(sent, **env)

    home.move_to_midday()
    home.line_at(-86_400, payload(500, "yesterday", session="a", cost={"total_cost_usd": 0.5}))
    home.options('rows = [["today"]]')
    assert spending("other", 9, CLAUDE_CONFIG_DIR=str(home.path / "work")) == "today $9.00"
    assert [spending("a", 2), spending("b", 3), spending("a", 2)] == ["today $1.50", "today $4.50", "today $4.50"]
    assert json.loads(home.run("usage", "--since", "today", "--config-dir", ".claude", "--json"))[0]["costUsd"] == 4.5
