"""What the line says by itself when it matters: a cold cache, usage credits, and other sessions that wait."""

import os
import time

import pytest
from support.payloads import HOUR, payload, window
from support.transcripts import prompt, used, write_transcript


def cached(tokens, expires_in, turn="t1", **fields):
    cache = {"warm": True, "expires_at": int(time.time() + expires_in), "recache_tokens_if_cold": tokens}
    return payload(tokens, turn, prompt_cache=cache, **fields)


@pytest.mark.parametrize("preset", ["context", "dev", "full", "minimal"])
def test_a_large_cache_is_cold_by_the_clock_until_the_next_response(home, preset):
    home.options(f'preset = "{preset}"')
    assert ("cold: ~182k to resend" in home.line(cached(182_000, -5, api=1))) == (preset != "minimal")
    assert "cold:" not in home.line(cached(183_000, HOUR, "t2", api=2))


def test_a_small_cold_cache_is_not_worth_a_word(home):
    assert "cold" not in home.line(cached(99_000, -5))


def test_a_cache_belongs_to_one_model(home):
    home.options('rows = [["cold", "cache"]]')
    home.line(cached(182_000, HOUR, api=1))
    switched = cached(182_000, HOUR, api=1, model={"id": "claude-sonnet", "display_name": "Sonnet"})
    assert home.line(switched) == "cold: ~182k to resend | cache cold"


@pytest.mark.parametrize(("hours_ago", "is_cold"), [(0.5, False), (2, True)])
def test_after_a_resume_the_transcript_tells(home, hours_ago, is_cold):
    path = write_transcript(
        home, prompt("hi"), used("a", 4, 181_996, split=(0, 181_996), at=time.time() - hours_ago * HOUR)
    )
    assert ("cold: ~182k" in home.line(payload(182_000, None, api=0, transcript_path=str(path)))) == is_cold


def test_credits_need_a_response_after_the_window_was_full(home):
    home.options('rows = [["5h:plain"]]')
    full, new = {"five_hour": window(100)}, {"five_hour": window(1, 5 * HOUR)}
    steps = [(1000, 1, full), (1000, 1, full), (2000, 2, full), (3000, 3, new)]
    sent = (payload(tokens, str(place), api=api, rate_limits=quota) for place, (tokens, api, quota) in enumerate(steps))
    assert home.lines(sent) == ["5h 100%", "5h 100%", "5h 100% credits", "5h 1%"]


def test_other_live_sessions_that_wait(home):
    def register(number, session, status="waiting", pid=None):
        entry = {"pid": pid or os.getpid(), "sessionId": session, "status": status, "name": session}
        home.write(f".claude/sessions/{number}.json", entry)

    home.options('rows = [["model", "waiting"]]')
    register(1, "s1"), register(2, "resting", "idle"), register(3, "dead", pid=2**22 + 9)
    assert home.line(payload()) == "Opus"
    register(4, "invoices")
    assert home.line(payload()) == "Opus | waiting: invoices"
    register(5, "second"), register(6, "third")
    assert home.line(payload()) == "Opus | 3 waiting"
