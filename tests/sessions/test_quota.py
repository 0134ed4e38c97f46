"""One quota for all the sessions of an account."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.payloads import DAY, HOUR, payload, window, with_quota


@pytest.fixture
def shown(home):
    home.options('rows = [["quota:plain"]]')
    started = int(time.time()) + 0.5  # a reset time stays the same from one render to the next
    return lambda percent, session, api, resets_in=HOUR, **env: home.line(
        with_quota(percent, resets_in + started - time.time(), session=session, api=api), **env
    )


def test_an_idle_session_shows_the_newer_figure(shown):
    shown(24, "b", 1), shown(24, "b", 2), shown(24, "a", 1)
    assert [shown(87, "a", 2), shown(24, "b", 2), shown(87, "a", 2)] == ["5h 87%"] * 3


def test_a_new_response_wins_even_if_lower(shown):
    assert [shown(85, "a", 1), shown(0, "a", 2)] == ["5h 85%", "5h 0%"]


def test_a_passed_reset_is_unknown(shown):
    assert shown(100, "a", 1, resets_in=-10) == "context ?"


@pytest.mark.parametrize(
    ("percent", "resets_in", "expected"),
    [(30, HOUR, 40), (30, HOUR + 50, 40), (45, HOUR - 50, 45), (5, 4 * HOUR, 5), (99, HOUR / 2, 99)],
)
def test_a_first_reading_wins_only_with_a_higher_figure_or_for_a_window_of_its_own(shown, percent, resets_in, expected):
    shown(40, "a", 1)
    assert shown(percent, "new", 1, resets_in) == f"5h {expected}%"


def test_config_dirs_are_never_mixed(home, shown):
    work = str(home.path / "work")
    assert [shown(87, "a", 1, CLAUDE_CONFIG_DIR=work), shown(10, "b", 1)] == ["5h 87%", "5h 10%"]
    assert shown(1, "c", 1, CLAUDE_CONFIG_DIR=work + "/") == "5h 87%"
    assert home.run("limits", "--format", "text", "--config-dir", work) == "5h 87%\n"
    assert [found["sessionId"] for found in home.json("sessions", "--config-dir", ".claude")] == ["b"]


def test_a_session_without_rate_limits_shows_none_and_erases_none(home, shown):
    shown(40, "a", 1)
    assert home.lines(payload(session="key", api=api) for api in (1, 2)) == ["context ?"] * 2
    assert home.run("limits", "--format", "text") == "5h 40%\n"


@pytest.mark.parametrize(
    ("name", "percent", "resets_in", "expected"),
    [
        ("five_hour", 69, 600, "5h 69%"),
        ("five_hour", 70, 42 * 60 + 15, "5h 70% resets in 42m"),
        ("five_hour", 100, 2 * HOUR + 54 * 60 + 15, "5h 100% resets in 2h54m"),
        ("five_hour", 91, 50, "5h 91% resets in <1m"),
        ("five_hour", 64, 3.52 * HOUR, "5h 64% out in ~50m"),
        ("five_hour", 49, 4 * HOUR, "5h 49%"),
        ("five_hour", 60, 4.6 * HOUR, "5h 60%"),
        ("seven_day", 100, 4 * DAY, "7d 100% resets in 4d"),
        ("seven_day_opus", 10, DAY, "7d opus 10%"),
        ("monthly", 10, DAY, "monthly 10%"),
    ],
)
def test_countdown_and_pace(home, name, percent, resets_in, expected):
    assert home.line({"rate_limits": {name: window(percent, resets_in)}}) == expected


def test_racing_sessions_never_lose_the_newest_reading(home, shown):
    idle = [f"idle-{number}" for number in range(7)]
    for session in (*idle, "busy"):
        shown(10, session, 1), shown(10, session, 2)
    with ThreadPoolExecutor(8) as pool:
        for api in range(3, 8):
            renders = [(10, session, 2) for session in idle] + [(10 + api, "busy", api)]
            list(pool.map(lambda arguments: shown(*arguments), renders))
            assert shown(10, idle[0], 2) == f"5h {10 + api}%"


def test_a_refusal_at_the_limit_is_news_and_the_payload_before_it_is_not(shown):
    assert [shown(60, "a", 1), shown(100, "a", 1), shown(60, "a", 1)] == ["5h 60%", "5h 100%", "5h 100%"]


def test_two_logins_to_one_config_dir_each_keep_their_own(home, shown):
    shown(80, "a", 1), shown(10, "b", 1, 3 * HOUR)
    assert [shown(81, "a", 2), shown(10, "b", 1, 3 * HOUR), shown(11, "b", 2, 3 * HOUR)] == [
        "5h 81%",
        "5h 10%",
        "5h 11%",
    ]
    assert [shown(81, "a", 2), home.run("limits", "--format", "text")] == ["5h 81%", "5h 11%\n"]


def test_another_wrappers_later_capture_counts(home, shown):
    shown(5, "a", 1)
    capture = home.read(home.captures / "a.json")
    home.write(home.captures / "a.json", capture | {"payload": with_quota(80, session="a", api=2)})
    assert home.run("limits", "--format", "text") == "5h 80%\n"


def test_running_out_outlasts_the_trend_and_the_cache(home):
    home.options('preset = "full"')
    quota = {"five_hour": window(97, 600), "seven_day": window(57, 4 * DAY)}
    sent = (payload(tokens, str(tokens), rate_limits=quota, prompt_cache={"warm": True}) for tokens in (1000, 9000))
    row = home.lines(sent, COLUMNS="52")[-1].split("\n")[-1]
    assert "5h 97% out in ~9m" in row
    assert "cache" not in row
    assert "▁" not in row
