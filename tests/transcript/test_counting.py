"""Every response counts once, wherever it lies, and the line, `usage`, `history` and `explain` agree."""

import json
import os
import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.history import usage_of
from support.payloads import payload
from support.transcripts import append, line, prompt, response, result, used, write_transcript

from nazar_statusline.transcript.reader import Reader, Source


def on_the_line(home, path, words="input"):
    home.options(f'rows = [["tokens:{words}"]]')
    return home.line(payload(transcript_path=str(path)))


def turns(home):
    return [(row["sessionId"], row["tokens"]) for row in home.json("history")]


def test_a_split_of_zeros_gives_way_to_the_plain_count(home):
    path = write_transcript(home, used("a", 1, 2500, split=(0, 0)), used("b", 1, 900, split=(100, 400)))
    assert usage_of(home, "session", "cacheCreationTokens") == {"s1": 3000}
    assert on_the_line(home, path, "cached") == "3k cached"


def test_two_sessions_in_one_file(home):
    first, second = (
        [prompt("hi", session=name), used(name, size, session=name)] for name, size in (("A", 700), ("B", 900))
    )
    write_transcript(home, *first, *second, session="B")
    assert usage_of(home) == {"A": 700, "B": 900}
    assert turns(home) == [("A", 700), ("B", 900)]


def test_a_workflows_agents_count_and_a_side_questions_replay_does_not(home):
    path = write_transcript(home, used("a", 20_000))
    write_transcript(home, used("w", 6000, isSidechain=True), session="s1/subagents/workflows/wf_1/agent-a1")
    write_transcript(home, '{"type":"started"}\n', session="s1/subagents/workflows/wf_1/journal")
    replay = used("a", 20_000, isSidechain=True, requestId="another"), used("side", 2000, isSidechain=True)
    write_transcript(home, *replay, session="s1/subagents/agent-aside_question-1")
    assert usage_of(home) == {"s1": 28_000}
    assert on_the_line(home, path) == "28k in"


def test_a_gateway_that_gives_every_response_one_id(home):
    first, second, third = (used("gw", size, request=False) for size in (21_000, 24_000, 29_000))
    streamed = used("gw", 29_000, output=5, request=False)
    lines = prompt("one"), first, result("call"), second, prompt("two"), third, streamed
    path = write_transcript(home, *lines)
    assert usage_of(home) == {"s1": 74_000}
    assert home.json("explain", path)["tokens"] == 29_000
    write_transcript(home, *(one.replace('"s1"', '"fork"') for one in lines), session="fork")
    assert sum(usage_of(home).values()) == 74_000
    assert turns(home) == [("s1", 24_000), ("s1", 29_000)]
    assert on_the_line(home, path) == "74k in"


def test_linked_folders_count_once_and_loops_do_no_harm(home):
    projects = write_transcript(home, used("a", 300)).parent.parent
    elsewhere = home.write("disk/linked.jsonl", used("b", 5000, session="linked")).parent
    for name, target in {"-x": elsewhere, "-y": elsewhere, "loop": projects, "dead": "nowhere"}.items():
        (projects / name).symlink_to(target)
    assert usage_of(home) == {"linked": 5000, "s1": 300}


@pytest.mark.parametrize(
    "task",
    [
        *(
            f"{place}/local-agent-mode-sessions/org/account/local_1"
            for place in ("Library/Application Support/Claude", ".config/Claude-3p", "AppData/Roaming/Claude")
        ),
        ".config/Claude/local-agent-mode-sessions/org/account/agent/local_1",
        "AppData/Local/Claude-Data/claude_1/local-agent-mode-sessions/org/account/local_1",
    ],
)
def test_a_cowork_task_counts_and_its_audit_does_not(home, task):
    write_transcript(home, used("a", 800), config_dir=f"{task}/.claude")
    home.write(f"{task}/audit.jsonl", used("partial", 700))
    assert usage_of(home) == {"s1": 800}


@pytest.mark.parametrize(
    ("name", "twin", "dashed"),
    [("app🚀", "app🎉", "app--"), ("新聞", "暫存", "--"), ("x" * 230, "x" * 231, None)],
    ids=["emoji", "twins", "long"],
)
def test_explain_finds_this_folders_session_and_no_other(home, name, twin, dashed):
    above = "".join(char if char.isalnum() else "-" for char in str(home.path))
    folder = f"{above}-{dashed}" if dashed else f"{above}-{name}"[:200] + "-1a2b3c"
    here = home.write(f"{name}/file", "").parent
    os.utime(write_transcript(home, used("a", 700, session="own", cwd=str(here)), session="own", folder=folder), (1, 1))
    write_transcript(home, used("b", 800, session="twin", cwd=f"{home.path}/{twin}"), session="twin", folder=folder)
    write_transcript(home, used("c", 900, session="above", cwd=str(home.path)), session="above", folder=above)
    home.path = here
    assert home.json("explain")["sessionId"] == "own"


def test_a_file_that_is_rewritten_to_the_same_size(home):
    path = write_transcript(home, used("a", 3000))
    assert on_the_line(home, path) == "3k in"
    assert usage_of(home) == {"s1": 3000}
    path.write_text(path.read_text().replace(":3000", ":7000"))
    os.utime(path, (time.time() + 1,) * 2)
    assert on_the_line(home, path) == "7k in"
    assert usage_of(home) == {"s1": 7000}


def test_a_large_transcript_shows_on_the_line_once_a_command_has_read_it(home):
    path = write_transcript(home, *(used(f"r{n}", 10) + result("call", "x" * 20_000) for n in range(1000)))
    assert on_the_line(home, path) == "context ?"
    usage_of(home)
    assert on_the_line(home, path) == "10k in"


@pytest.mark.parametrize("repeated", [[0, 5000, 9999], range(10_000)], ids=["a few", "all"])
def test_the_line_counts_a_record_that_is_written_again_once_and_stays_small(home, repeated):
    records = [used(f"r{number}", 1000, at=1_790_000_000 + 5 * number) for number in range(10_000)]
    path = write_transcript(home, *records)
    assert [on_the_line(home, path) for _ in range(3)][-1] == "10M in"
    append(path, *(records[number] for number in repeated), used("new", 200_000, at=1_790_050_000))
    assert [on_the_line(home, path) for _ in range(3)][-1] == "10.2M in"
    assert sum(file.stat().st_size for file in home.nazar.glob("cache/results/tally-*")) < 20_000


def test_the_line_catches_up_with_3000_subagents(home):
    path = write_transcript(home, used("a", 1000))
    for number in range(3000):
        write_transcript(home, used(f"h{number}", 1, isSidechain=True), session=f"s1/subagents/agent-{number:017x}")
    assert [on_the_line(home, path) for _ in range(3)][-1] == "4k in"


def test_a_forks_tokens_are_its_own_on_the_line_as_in_usage(home):
    write_transcript(home, used("a", 50_000, session="parent"), session="parent")
    path = write_transcript(home, used("a", 50_000, session_id="parent"), used("b", 1000))
    assert on_the_line(home, path) == "1k in"
    assert usage_of(home) == {"parent": 50_000, "s1": 1000}


def with_iterations(*iterations, **top_level):
    record = json.loads(used("a", 0))
    record["message"]["usage"] = {"iterations": list(iterations), **top_level}
    return json.dumps(record) + "\n"


def test_the_writes_of_both_requests_around_the_advisor_count(home):
    first, last = ({"type": "message", "cache_creation_input_tokens": written} for written in (3000, 4000))
    split = {"ephemeral_5m_input_tokens": 3000, "ephemeral_1h_input_tokens": 0}
    advisor = {"type": "advisor_message", "model": "claude-fable-5"}
    write_transcript(
        home, with_iterations(first, advisor, last, cache_creation_input_tokens=7000, cache_creation=split)
    )
    assert usage_of(home, "session", "cacheCreationTokens") == {"s1": 7000}


def test_after_a_fallback_the_context_is_that_of_the_last_request(home):
    requests = {"type": "message", "input_tokens": 6000}, {"type": "fallback_message", "input_tokens": 60_000}
    path = write_transcript(home, with_iterations(*requests, input_tokens=66_000))
    assert home.json("explain", path)["tokens"] == 60_000


@pytest.mark.parametrize(
    "before",
    [used("torn", 7)[:150], "\0" * 5000, used("torn", 7)[:150] + "\0\0", '{"type":"user","a":[{"type":"text"}'],
    ids=["torn", "NULs", "both", "torn after an inner object"],
)
def test_a_whole_record_counts_behind_what_a_crash_left_on_its_line(home, before):
    path = write_transcript(home, used("a", 1000), before, used("b", 2000), used("c", 4000).rstrip(), used("d", 8000))
    assert usage_of(home) == {"s1": 15_000}
    assert on_the_line(home, path) == "15k in"


@pytest.mark.parametrize(
    "absurd", [{"timestamp": f"2026-01-01T{'1' * 400}:00:00Z"}, {"cwd": "/a" * 200_000}], ids=["hour", "folder"]
)
def test_an_absurd_record_is_skipped_and_spoils_no_other(home, absurd):
    path = write_transcript(home, used("bad", 5, **absurd), used("a", 1000), used("bad too", 5, **absurd))
    assert usage_of(home) == {"s1": 1000}
    assert home.json("explain", path)["tokens"] == 1000
    assert home.line(payload(cwd="/a" * 200_000)) == "Opus (132k/1M, 13%)"


@pytest.mark.parametrize("relocated", [True, False], ids=["with the record of /cd", "by the folder alone"])
def test_tokens_go_to_the_project_in_which_they_were_used(home, relocated):
    start = time.time() - 600
    moved = [line("relocated", relocatedCwd="/work/api")] if relocated else []
    before = prompt("one", at=start), used("a", 150, at=start), used("in a subfolder", 50, at=start, cwd="/work/shop/x")
    after = prompt("two", at=start + 2, cwd="/work/api"), used("b", 400, at=start + 2, cwd="/work/api")
    write_transcript(home, *before, *moved, *after)
    assert usage_of(home, "project") == {"shop": 200, "api": 400}
    assert usage_of(home, "session", "inputTokens", "--project", "api") == {"s1": 400}
    assert [row["project"] for row in home.json("history")] == ["shop", "api"]


def test_the_titles_of_tasks_are_not_stored_unless_they_are_shown(home):
    todo = response("t", 1000, 0, [("w", "TodoWrite", {"todos": [{"status": "pending", "content": "SECRET"}]})])
    path = write_transcript(home, todo, result("w"), result("c", "x" * 9_000_000))
    home.line(payload(transcript_path=str(path)))
    usage_of(home)
    assert not [file for file in home.nazar.rglob("*") if file.is_file() and b"SECRET" in file.read_bytes()]


def odd_transcript(chance):
    """Its lines, and the context at the end of each turn. A response has only input, and 1,000 more than the last."""
    lines, ends, size = [], [], 0
    for _ in range(chance.randint(1, 5)):
        lines.append(prompt("TEXT"))
        for _ in range(chance.randint(1, 3)):
            size += 1000
            is_named = chance.random() < 0.7
            copy = used(f"m{size}" if is_named else "gw", size, request=is_named, note="TEXT")
            lines += [copy] * chance.randint(1, 3) + [result("call", "TEXT")]
        ends.append(size)
    texts = [b"hi", rb"\ud83d", b"\xff\xfe", "🚀".encode(), "\u2028".encode(), b"x" * 300_000]
    junk = [b"", b"", b"", b"\n", b"{cut\n", b"[]\n", b'{"type":"assistant","message":3}\n', b"\0\0\0\n"]

    def roughened(line):
        record = json.loads(line)
        if chance.random() < 0.2:
            del record["timestamp"]
        written = json.dumps(record, separators=chance.choice([(",", ":"), (", ", ": ")])).encode()
        return written.replace(b"TEXT", chance.choice(texts)) + chance.choice([b"\n", b"\r\n"]) + chance.choice(junk)

    return list(map(roughened, lines)), ends


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 20))])
def test_every_surface_agrees_on_an_odd_transcript_that_arrives_in_any_pieces(home, seed):
    chance = random.Random(seed)
    lines, ends = odd_transcript(chance)
    data, path = b"".join(lines), write_transcript(home)
    cuts = sorted(chance.sample(range(len(data)), 3))
    for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True):
        with path.open("ab") as file:
            file.write(data[start:end])
        on_the_line(home, path), usage_of(home)
    total = sum(range(0, ends[-1] + 1, 1000))
    assert usage_of(home) == {"s1": total}
    assert f"{total // 1000}k in" in [on_the_line(home, path) for _ in range(1 + len(data) // 250_000)]
    assert home.json("explain", path)["tokens"] == ends[-1]
    assert [size for _, size in turns(home) if size != 132_000] == ends


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_a_reader_that_goes_on_from_any_line_gives_the_same_figures(seed):
    chance = random.Random(seed)
    lines, ends = odd_transcript(chance)
    lines = b"".join(lines).split(b"\n")
    cut = chance.randrange(len(lines))
    saved, turns, responses = None, {}, {}
    for piece in (lines[:cut], lines[cut:]):
        reader = Reader(Source("s1.jsonl", 1), saved)
        reader.read(piece)
        saved, found = reader.saved(), reader.rows()
        turns |= {turn.response: turn.tokens for turn in found.turns}
        responses |= {response.key: response.input for response in found.responses}
    assert list(turns.values()) == ends
    assert list(responses.values()) == list(range(1000, ends[-1] + 1, 1000))


def test_a_turn_that_goes_on_in_a_large_transcript_stays_one_turn(home):
    path = write_transcript(home, prompt("one"), used("a", 1000), result("call", "x" * 9_000_000), used("b", 2000))
    assert turns(home) == [("s1", 2000)]
    append(path, result("call"), used("c", 3000), prompt("two"), used("d", 4000))
    assert turns(home) == [("s1", 3000), ("s1", 4000)]
    assert usage_of(home) == {"s1": 10_000}
