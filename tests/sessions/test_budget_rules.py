"""The pure rules of the allowance, the week's run-out and a prompt's points."""

import time

import pytest
from support.payloads import DAY, HOUR

from nazar_statusline.core.quota import QuotaWindow
from nazar_statusline.core.quota.budget import Budget
from nazar_statusline.core.quota.pause import Fuse, Passes
from nazar_statusline.core.quota.prompt_use import Spending, points_of
from nazar_statusline.core.quota.work_days import EVERY_DAY

WEEKDAYS = EVERY_DAY[:5]


@pytest.fixture(autouse=True, params=["UTC", "CET-1CEST,M3.5.0,M10.5.0/3"])
def zone(request, monkeypatch):
    """The week of these tests ends with the Sunday on which the second zone's clocks change."""
    monkeypatch.setenv("TZ", request.param)
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def on(day, hour=0):
    return time.mktime((2026, 3, 23 + day, hour, 0, 0, 0, 0, -1))  # day 0 is a Monday


def week(*readings, reset=None):
    latest = None
    for moment, percent in readings:
        heard = QuotaWindow("seven_day", percent, reset or on(7), moment)
        if latest:
            heard.follow(latest)
        latest = heard
    return latest


def test_the_allowance_is_what_was_left_at_midnight_over_the_work_days():
    window = week((on(1, 22), 40), (on(2, 9), 41), (on(2, 15), 55))
    assert Budget(window, EVERY_DAY, on(2, 16)).sentence() == "7d 55%: 12% a day lasts until Monday. Today: 15%."
    assert [Budget(window, days, on(2, 16)).allowance for days in (EVERY_DAY, WEEKDAYS)] == [12, 20]
    tomorrow = Budget(window, WEEKDAYS, on(3, 8))
    assert (tomorrow.allowance, tomorrow.today) == (22.5, 0)


def test_part_days_and_a_reset_today():
    assert Budget(week((on(1, 22), 45), reset=on(4, 18)), EVERY_DAY, on(2, 9)).allowance == 20
    assert Budget(week((on(1, 22), 45), reset=on(2, 14)), EVERY_DAY, on(2, 9)).allowance == 55
    after = Budget(week((on(-5, 19), 3), reset=on(2, 18)), EVERY_DAY, on(-5, 20))
    assert (after.allowance, after.today, after.seen_from) == (pytest.approx(100 / 28), 3, None)


def test_a_day_off_has_no_allowance():
    saturday = Budget(week((on(4, 22), 80), (on(5, 12), 99)), WEEKDAYS, on(5, 13))
    assert (saturday.allowance, saturday.today, saturday.is_spent) == (None, 19, False)


def test_without_a_reading_from_before_today_it_counts_from_the_first():
    budget = Budget(week((on(2, 9), 50), (on(2, 11), 53)), EVERY_DAY, on(2, 12))
    assert budget.sentence().endswith("~10% a day lasts until Monday. Today: 3% since the first reading, at 09:00.")


@pytest.mark.parametrize(("first", "later", "is_spent"), [(50, 53, None), (50, 60, True), (5, 9, False), (1, 20, True)])
def test_a_day_whose_start_was_not_seen_is_judged_only_where_that_cannot_matter(first, later, is_spent):
    assert Budget(week((on(2, 9), first), (on(2, 11), later)), EVERY_DAY, on(2, 12)).is_spent is is_spent


def test_after_a_fall_today_counts_from_the_lower_figure():
    assert Budget(week((on(1, 22), 80), (on(2, 9), 10), (on(2, 10), 14)), EVERY_DAY, on(2, 11)).today == 4


@pytest.mark.parametrize("hour", [18, 23])
def test_the_run_out_follows_the_work_days(hour):
    now = on(2, hour)
    assert week((now, 58)).seconds_until_full(now, WEEKDAYS) is None
    assert week((now, 58)).seconds_until_full(now, EVERY_DAY) < 3 * DAY
    assert week((now, 75)).seconds_until_full(now, WEEKDAYS) == pytest.approx((48 + hour) * HOUR / 3)


def points(*steps, is_finished=False):
    """Each step is a piece of work, its dollars and the reading, ten seconds after the one before."""
    spendings = [Spending(10 * place, *step, *[9000][len(step) - 3 :]) for place, step in enumerate(steps)]
    return round(points_of("own", spendings, is_finished), 1)


def test_a_prompt_gets_the_rises_of_its_own_responses():
    assert points(("earlier", 1, 20), ("own", 1, 23), ("own", 1, 26)) == 6
    assert points(("own", 2, 60), ("own", 1, 63)) == 9  # a process's first response, by its dollars
    assert points(("own", 1, 20), ("own", 1, 21), (None, 1, 50), ("own", 1, 51)) == 3
    assert points(("own", 1, 95), ("own", 1, 98), ("own", 1, 3, 27_000), ("own", 1, 99)) == 9


def test_what_came_before_a_prompts_first_response_is_not_its_own():
    assert points(("earlier", 1, 20), ("own", 1, 60), ("own", 1, 61)) == 2
    assert points(("earlier", 1, 20), ("own", 1, 60)) == 0
    assert points(("earlier", 1, 20), ("own", 1, 60), is_finished=True) == 40


def test_a_prompt_that_hears_of_anothers_slow_responses_first_gets_its_share_by_dollars():
    assert points(("own", 1, 0), ("own", 1, 10), (None, 7, 9), ("own", 1, 10)) < 4


def test_going_on_grants_the_same_amount_again_to_that_prompt_alone():
    def fuse(taken):
        return Fuse("prompt", time.time(), "", taken, 15, is_in_dollars=False)

    passes = Passes(None)
    passes.mend(fuse(16), "one", for_good=False)
    assert [passes.covers(fuse(taken), "one") for taken in (30, 31)] == [True, False]
    assert not passes.covers(fuse(16), "two")
    passes.mend(fuse(31), "one", for_good=True)
    assert passes.covers(fuse(99), "one")
