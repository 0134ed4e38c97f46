"""The real window, the forecast and certain compactions."""

import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.payloads import boundary, payload

from nazar_statusline.options.model import Options
from nazar_statusline.sessions.sample import Replay


def turns(*counts, window=400_000, **fields):
    return [payload(count, f"turn-{count}", window=window, size=1_000_000, **fields) for count in counts]


@pytest.mark.parametrize(("window", "shown"), [(400_000, "400k, 50%"), (300_000, "300k, 67%"), (1_000_000, "1M, 20%")])
def test_the_window_is_the_one_that_the_percentage_is_of(home, window, shown):
    assert home.lines(turns(200_000, window=window)) == [f"Opus (200k/{shown})"]


def test_the_reported_size_stands_until_the_window_is_settled(home):
    assert home.lines(turns(4000, 40_000)) == ["Opus (4k/1M, 1%)", "Opus (40k/400k, 10%) ▲+36k ▁█"]


def test_a_change_of_window_is_followed_and_an_option_overrides_it(home):
    assert "(110k/250k, 44%)" in home.lines(turns(100_000) + turns(110_000, window=250_000))[1]
    home.options('window = "500k"')
    assert "(120k/500k, 24%)" in home.lines(turns(120_000))[0]


@settings(max_examples=300)
@given(st.integers(100_000, 1_000_000), st.lists(st.integers(1, 60_000), min_size=1, max_size=40))
def test_the_window_shown_agrees_with_the_percentage_once_settled(window, growths):
    replay, tokens = Replay(Options()), 0
    for growth in growths:
        tokens = min(tokens + growth, int(window * 0.99))
        figures = replay.turn(turns(tokens, window=window)[0], now=0).figures()
        if figures.percent >= 3:
            assert abs(100 * tokens / figures.window - figures.percent) <= 1.000001


@pytest.mark.parametrize(
    ("counts", "forecast"),
    [
        ((60_000, 190_000), None),
        ((200_000, 210_000), None),
        ((200_000, 240_000), None),
        ((200_000, 210_000, 300_000, 335_000), "~32k left"),
        ((340_000, 360_000), "~7k left"),
        ((339_000,), None),
        ((349_000,), "~18k left"),
        ((360_000, 370_000), "~0 left"),
        ((360_000, 370_000, 375_000), None),
        ((270_000,), None),
        ((300_000, 380_000, 290_000), None),
    ],
)
def test_the_forecast_is_quiet_until_it_matters(home, counts, forecast):
    line = home.lines(turns(*counts))[-1]
    assert line.endswith(forecast) if forecast else "left" not in line


@pytest.mark.parametrize(
    ("client_settings", "variables", "left"),
    [
        ({}, {}, 167_000),
        ({"autoCompactEnabled": False}, {}, None),
        ({}, {"DISABLE_AUTO_COMPACT": "1"}, None),
        ({}, {"DISABLE_COMPACT": "true"}, None),
        ({}, {"DISABLE_COMPACT": "0"}, 167_000),
        ({"autoCompactWindow": 300_000}, {}, 67_000),
        ({"autoCompactWindow": 300_000}, {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "250000"}, 17_000),
        ({"autoCompactWindow": 50_000}, {}, 167_000),
        ({"autoCompactWindow": 250_000, "modelSettings": {"claude-opus": {"autoCompactWindow": 300_000}}}, {}, 67_000),
        ({"autoCompactWindow": 300_000, "cleanupPeriodDays": "thirty"}, {}, 167_000),
        ({}, {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "8000"}, 179_000),
        ({}, {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "60"}, 28_000),
        ({}, {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "99"}, 167_000),
    ],
)
def test_the_clients_settings_and_variables_are_respected(home, client_settings, variables, left):
    home.write(home.settings, client_settings)
    home.lines(turns(200_000), **variables)
    assert home.json("session", "s1")["tokensLeft"] == left


def test_a_projects_settings_and_the_reserve_option(home):
    home.write(home.settings, {"autoCompactEnabled": False})
    home.write("shop/.claude/settings.local.json", {"autoCompactEnabled": True})
    home.options('reserve = "100000"')
    assert home.lines(turns(290_000, cwd=str(home.path / "shop"))) == ["Opus (290k/400k, 73%) ~10k left"]


class Session:
    def __init__(self, home, transcript=""):
        self.home, self.path = home, home.write("transcript.jsonl", transcript)

    def append(self, text):
        with self.path.open("a") as file:
            file.write(text)

    def line(self, tokens, turn):
        return self.home.line(payload(tokens, turn, transcript_path=str(self.path)))


@pytest.mark.parametrize(("trigger", "mark"), [("manual", "⟲M"), ("auto", "⟲A")])
def test_a_boundary_record_makes_a_compaction_certain_and_counts_once(home, trigger, mark):
    session = Session(home)
    session.line(132_000, "a")
    session.append(boundary(trigger, "first"))
    assert [session.line(0, "b"), session.line(0, "b")] == [f"Opus {mark}"] * 2
    assert home.json("session", "s1")["contextPct"] is None
    assert session.line(130_000, "c") == f"Opus (130k/1M, 13%) {mark} -2k █▁"
    assert session.line(129_000, "d") == "Opus (129k/1M, 13%) ▼-1k █▃▁"
    assert home.json("session", "s1")["compactions"] == 1


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", boundary("auto", "subagent", isSidechain=True)),
        (boundary("auto", "resumed", timestamp="2020-01-01T00:00:00.000Z"), ""),
        ("", '{"type":"user","text":"compact_boundary"}\n{"subtype":"compact_boundary", cut'),
        ("", boundary("auto", "too far back") + "x" * 1_100_000),
    ],
    ids=["subagent", "resumed", "quoted", "far"],
)
def test_a_drop_that_the_transcript_does_not_explain_is_no_compaction(home, before, after):
    session = Session(home, before)
    session.line(132_000, "a")
    session.append(after)
    assert session.line(38_000, "b") == "Opus (38k/1M, 4%) ▼-94k █▁"


def test_the_transcript_is_not_read_while_the_context_grows(home):
    session = Session(home)
    session.line(100_000, "a")
    session.append(boundary("auto", "unseen"))
    assert "⟲" not in session.line(110_000, "b")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a FIFO")
@pytest.mark.parametrize("path", ["missing", "fifo", ".", "/dev/zero", "nul\0"])
def test_a_transcript_that_is_no_regular_file_costs_nothing(home, path):
    os.mkfifo(home.path / "fifo")
    assert "⟲ -94k" in home.lines(turns(132_000, 38_000, transcript_path=path))[1]
    assert not home.error_log.exists()


@pytest.mark.parametrize(
    ("events", "compactions", "ending"),
    [
        ("a:78 a:160 a:82", 0, "(82k/1M, 8%)"),
        ("a:160 b:40 record b:40", 1, "⟲A -120k █▁"),
        ("a:160 b:40 record c:45", 1, "▲+5k █▁▁"),
        ("a:160 record b:100 b:40", 1, "⟲A -120k █▁"),
        ("a:160 b:100 record b:40", 1, "⟲A -120k █▁"),
        ("a:160 record a:160 a:160", 1, "Opus ⟲A"),
        ("a:100 record b:110 b:110", 1, "▲+10k ▁█"),
    ],
    ids=["advisor", "record after the drop", "a turn late", "two steps", "between them", "old count", "ends higher"],
)
def test_a_compaction_counts_once_in_any_order(home, events, compactions, ending):
    session = Session(home)
    for event in events.split():
        if event == "record":
            session.append(boundary("auto", "only"))
        else:
            line = session.line(1000 * int(event[2:]), event[0])
    assert line.endswith(ending)
    assert home.json("session", "s1")["compactions"] == compactions


def test_the_room_is_red_at_the_very_end_and_turns_can_be_asked_for(home):
    lines = home.lines(turns(340_000, 350_000, 364_000), NO_COLOR="")
    assert [line.rpartition(" \x1b[")[2] for line in lines[1:]] == ["38;5;208m~17k left\x1b[0m", "31m~3k left\x1b[0m"]
    assert 0.6 < home.json("session", "s1")["compactionChance"] < 0.7
    home.options('rows = [["forecast:turns"]]')
    assert home.lines(turns(300_000, 310_000, session="other"))[1] == "~5 turns left"


def test_an_old_clients_cumulative_total_and_a_missing_percentage(home):
    old, bare = payload(51_200, window=200_000, version="2.1.85"), payload(51_300, "next", window=200_000)
    emptied = old | {"context_window": {"total_input_tokens": 2_330_050, "context_window_size": 200_000}}
    del bare["context_window"]["used_percentage"]
    assert [line[5:23] for line in home.lines([old, emptied, bare])] == ["(51.2k/200k, 26%)"] * 2 + [
        "(51.3k/200k, 26%) "
    ]


def test_a_reader_takes_the_state_over_an_older_capture(home):
    home.line(payload(50_000, "a", api=1))
    older = (home.captures / "s1.json").read_bytes()
    home.line(payload(90_000, "b", api=2))
    home.write(home.captures / "s1.json", older)
    assert home.json("session", "s1").items() >= {"tokens": 90_000, "turnDelta": 40_000}.items()


def test_no_delta_while_the_state_cannot_be_saved(installed):
    installed.line(payload(50_000, "a"))
    limited = ["sh", "-c", f"trap '' XFSZ; ulimit -f 0; {installed.command}"]
    lines = [installed.process(limited, payload(tokens, str(tokens))).stdout for tokens in (60_000, 70_000)]
    assert lines == [b"Opus (60k/1M, 6%)\n", b"Opus (70k/1M, 7%)\n"]


def test_one_colour_on_the_line_and_in_the_tables(home):
    home.options("thresholds = [5, 10, 20]")
    assert "\x1b[31m(300k" in home.line(payload(300_000), NO_COLOR="")
    assert "38;5;196m■" in home.run("session", "s1", NO_COLOR="", FORCE_COLOR="1", TERM="xterm-256color")


def test_a_bedrock_address_and_a_very_long_id(home):
    address = "arn:aws:bedrock:us-east-1:123:inference-profile/us.anthropic.claude-opus-4-1-20250805-v1:0"
    sent = (payload(tokens, str(tokens), model={"id": address}, session="x" * 20_000) for tokens in (10_000, 20_000))
    assert home.lines(sent)[1] == "claude-opus-4-1 (20k/1M, 2%) ▲+10k ▁█"
