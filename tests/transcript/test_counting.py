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
from support.transcripts import append, prompt, result, used, write_transcript

from nazar_statusline.transcript import decoder, fast
from nazar_statusline.transcript.folds.summary import Summary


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
    assert (usage_of(home), on_the_line(home, path)) == ({"s1": 28_000}, "28k in")


def test_a_gateway_that_gives_every_response_one_id(home):
    first, second, third = (used("gw", size, request=False) for size in (21_000, 24_000, 29_000))
    streamed = used("gw", 29_000, output=5, request=False)
    lines = prompt("one"), first, result("call"), second, prompt("two"), third, streamed
    path = write_transcript(home, *lines)
    assert (usage_of(home), home.json("explain", path)["tokens"]) == ({"s1": 74_000}, 29_000)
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


@pytest.mark.parametrize("place", ["Library/Application Support", ".config", "AppData/Roaming"])
def test_a_cowork_task_counts_and_its_audit_does_not(home, place):
    task = f"{place}/Claude/local-agent-mode-sessions/org/account/local_1"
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
    assert (on_the_line(home, path), usage_of(home)) == ("3k in", {"s1": 3000})
    path.write_text(path.read_text().replace(":3000", ":7000"))
    os.utime(path, (time.time() + 1,) * 2)
    assert (on_the_line(home, path), usage_of(home)) == ("7k in", {"s1": 7000})


def test_a_large_transcript_shows_on_the_line_once_a_command_has_read_it(home):
    path = write_transcript(home, *(used(f"r{n}", 10) + result("call", "x" * 20_000) for n in range(1000)))
    assert on_the_line(home, path) == "context ?"
    usage_of(home)
    assert on_the_line(home, path) == "10k in"


@pytest.mark.parametrize("repeated", [[0, 5000, 9999], range(10_000)], ids=["a few", "all"])
def test_the_line_knows_every_response_of_a_long_session_again(home, repeated):
    path = write_transcript(home, *(used(f"r{number}", 1000) for number in range(10_000)))
    assert [on_the_line(home, path) for _ in range(3)][-1] == "10M in"
    append(path, *(used(f"r{number}", 1000) for number in repeated))
    append(path, used("r0", 100_000, isSidechain=True, requestId="a replay"), used("r5000", 102_000))
    assert [on_the_line(home, path) for _ in range(3)][-1] == "10.2M in"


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
def test_both_parsers_give_the_same_figures_in_any_pieces(seed):
    chance = random.Random(seed)
    lines, ends = odd_transcript(chance)
    lines = b"".join(lines).split(b"\n")
    for parse in (decoder.parse_line, fast.parse_line):
        reader, summary, cut = decoder.Decoder(parse), Summary(), chance.randrange(len(lines))
        summary.add(reader.events(lines[:cut])), summary.add(reader.events(lines[cut:]))
        assert [turn.last.tokens for turn in summary.turns] == ends
        assert [one.counts[0] for one in summary.responses.values()] == list(range(1000, ends[-1] + 1, 1000))


def test_a_turn_that_goes_on_in_a_large_transcript_stays_one_turn(home):
    path = write_transcript(home, prompt("one"), used("a", 1000), result("call", "x" * 9_000_000), used("b", 2000))
    assert turns(home) == [("s1", 2000)]
    append(path, result("call"), used("c", 3000), prompt("two"), used("d", 4000))
    assert (turns(home), usage_of(home)) == ([("s1", 3000), ("s1", 4000)], {"s1": 10_000})
