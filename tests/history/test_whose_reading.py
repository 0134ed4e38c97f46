"""A reading stands at the time of the response that brought it, and credits are apart in every view."""

import time

import pytest
from support.payloads import DAY, HOUR, payload, window
from support.transcripts import prompt, refusal, used, write_transcript

OPUS = "claude-opus-5"


def work(name, output, ago):
    moment = time.time() - ago
    return prompt("go", at=moment, session=name) + used(
        f"{name} {ago}", 1000, output=output, model=OPUS, at=moment, session=name
    )


def test_an_idle_sessions_old_figure_is_not_news(home):
    idle = write_transcript(home, work("A", 10_000, 1800), session="A")
    write_transcript(home, work("B", 30_000, 600), session="B")
    limits = {"five_hour": window(8, HOUR)}
    home.line(payload(1000, session="A", transcript_path=str(idle), rate_limits=limits))
    shares = {one["sessionId"]: one["share"] for one in home.json("explain", "--quota")["sessions"]}
    assert shares == pytest.approx({"A": 0.25, "B": 0.75}, abs=0.01)
    write_transcript(home, refusal(time.time() - 300, limits["five_hour"]["resets_at"], "B"), session="B2")
    assert home.run("limits", "--format", "text") == "5h 100%\n"


def test_once_the_week_is_used_up_credits_pay_in_the_five_hour_view_too(home):
    write_transcript(home, work("A", 40_000, 900), session="A")
    limits = {"five_hour": window(30, HOUR), "seven_day": window(100, DAY)}
    home.line_at(-899, payload(1000, session="A", rate_limits=limits))
    write_transcript(home, work("B", 80_000, 300), session="B")
    for span in ("5h", "7d"):
        found = home.json("explain", "--quota", span)
        assert [one["sessionId"] for one in found["sessions"]] == ["A"]
        assert found["apart"] == [{"reason": "credits", "costUsd": pytest.approx(2.005)}]


def test_a_flag_is_whole_or_dropped(home):
    home.options('rows = [[{ segment = "model", max_width = 5 }]]')
    assert home.line(payload(model="ab🇩🇪🇫🇷")) == "ab…"
