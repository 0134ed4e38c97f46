"""When the five-hour window will run out, and whether its figure can still be trusted."""

import time

import pytest
from support.payloads import HOUR, payload, with_quota
from support.transcripts import used, write_transcript

MINUTE = 60


def heard(home, *readings, idle_minutes=0):
    """The line after these minutes of a window, each with its percentage."""
    home.options('rows = [["5h"]]')
    start = time.time() - MINUTE * (readings[-1][0] + idle_minutes)
    for minute, percent in readings:
        quota = {"five_hour": {"used_percentage": percent, "resets_at": int(start + 5 * HOUR)}}
        sent = payload(1000 + minute, str(minute), api=minute, rate_limits=quota)
        home.line_at(start + MINUTE * minute - time.time(), sent)
    return home.line(sent)


def burst(minutes):
    return [(5, 10), *((180 + minute, 10 + 6 * minute) for minute in range(minutes + 1))]


def test_a_burst_after_quiet_hours_warns_in_time(home):
    assert heard(home, *burst(8)) == "5h 58% out in ~20m"


def test_the_warning_fades_while_nothing_runs(home):
    assert "out in" not in heard(home, *burst(10), idle_minutes=45)


def test_an_early_burst_that_is_over_gives_no_warning(home):
    assert heard(home, (20, 30), (40, 60), (70, 61), (100, 62), (130, 63)) == "5h 63%"


def test_slow_responses_that_read_low_do_not_raise_the_pace(home):
    steady = [(minute, minute) for minute in range(40, 61)]
    with_dips = [(minute, percent - 5 * (minute % 2)) for minute, percent in steady]
    minutes = heard(home, *with_dips).removeprefix("5h 60% out in ~").removesuffix("m")
    assert int(minutes) == pytest.approx(40, abs=4)


@pytest.mark.parametrize(("minute", "percent", "shown"), [(62, 97, 100), (62, 20, 20), (75, 97, 97)])
def test_only_a_slow_response_leaves_a_used_up_window_at_100(home, minute, percent, shown):
    assert heard(home, (60, 100), (minute, percent)).startswith(f"5h {shown}%")


def test_a_single_reading_goes_by_the_average(home):
    assert heard(home, (60, 60)) == "5h 60% out in ~40m"


def old_reading_and_later_work(home, responses):
    home.line_at(-4 * HOUR, with_quota(10, HOUR / 2))
    later = (used(f"r{n}", 2000, at=time.time() - HOUR, session="night") for n in range(responses))
    write_transcript(home, *later, session="night")


def test_a_gate_does_not_pass_on_a_reading_that_later_work_may_have_overtaken(home):
    old_reading_and_later_work(home, 400)
    assert "later work may have carried it over 90%" in home.run("check", "--5h-below", "90", code=3)
    home.run("check", "--5h-below", "90", "--max-age", "5h", code=3)
    home.run("check", "--5h-below", "5", code=1)
    home.run("wait", "--5h-below", "90", "--timeout", "1", code=3)


@pytest.mark.parametrize(("responses", "shown"), [(400, "#[fg=colour244]5h 10% (old)"), (2, "#[fg=green]5h 10%#")])
def test_a_status_bar_shows_such_a_figure_as_old(home, responses, shown):
    old_reading_and_later_work(home, responses)
    assert home.run("limits", "--format", "tmux").startswith(shown)


def test_a_little_later_work_is_judged_by_the_users_own_rate(home):
    write_transcript(home, used("before", 4_000_000, at=time.time() - 4 * HOUR - 5))
    old_reading_and_later_work(home, 400)
    home.run("check", "--5h-below", "90")


def test_watch_and_limits_have_one_figure_also_for_another_wrappers_capture(home):
    home.line(with_quota(40))
    theirs = {"schemaVersion": 1, "payload": with_quota(75, session="theirs")}
    home.write(home.captures / "theirs.json", theirs)
    assert "75%" in home.run("limits")
    assert "75%" in home.run("watch")
    assert "40%" not in home.run("watch")


def test_watch_says_who_is_using_the_window_now(home):
    for name, minutes in {"busy": 1, "earlier": 30}.items():
        write_transcript(home, used(name, 1000, at=time.time() - minutes * MINUTE, session=name), session=name)
    home.line(with_quota(40, session="busy"))
    assert "of the last 10 minutes: busy ~100%" in home.run("watch")
