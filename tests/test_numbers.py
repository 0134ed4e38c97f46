"""The real window, the forecast and certain compactions."""

import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.payloads import boundary, payload

from nazar_statusline.options.model import Options
from nazar_statusline.render.sample import Replay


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
        figures = replay.turn(turns(tokens, window=window)[0], now=0)
        if figures.percent >= 3:
            assert abs(100 * tokens / figures.window - figures.percent) <= 1.000001


@pytest.mark.parametrize(
    ("counts", "forecast"),
    [
        ((60_000, 190_000), None),
        ((200_000, 210_000), None),
        ((200_000, 240_000), "~3 turns left"),
        ((200_000, 210_000, 300_000, 320_000), "~2 turns left"),
        ((340_000, 360_000), "<1 turn left"),
        ((339_000,), "~28k left"),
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
def test_without_a_record_of_its_own_the_drop_decides(home, before, after):
    session = Session(home, before)
    session.line(132_000, "a")
    session.append(after)
    assert session.line(38_000, "b") == "Opus (38k/1M, 4%) ⟲ -94k █▁"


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
