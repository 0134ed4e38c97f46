"""The cases of the step and of the meter, without a process."""

import pytest
from support.payloads import payload

from nazar_statusline.core.payload import Payload
from nazar_statusline.core.quota.meter import Meter
from nazar_statusline.core.quota.stretches import Reading
from nazar_statusline.core.session import SessionState
from nazar_statusline.core.step import Inputs, step
from nazar_statusline.options.model import Options

NOW = 1_800_000_000


def sent(tokens, turn, timer, cost, percent=20, pid="1"):
    limits = {"five_hour": {"used_percentage": percent, "resets_at": NOW + 3600}}
    fields = payload(tokens, turn, rate_limits=limits, cost={"total_api_duration_ms": timer, "total_cost_usd": cost})
    inputs = Inputs(Payload(fields), Options(), NOW)
    inputs.pid = pid
    inputs.transcript_size = 100
    return inputs


def after(*steps):
    state, logins = SessionState("s1"), []
    for inputs in steps:
        inputs.logins = logins
        outcome = step(state, inputs)
        state, logins = outcome.state, outcome.logins
    return outcome


FIRST = 1000, "a", 10, 1
SECOND = 3000, "b", 20, 3


@pytest.mark.parametrize(
    ("steps", "responded", "spent", "novelty", "turn"),
    [
        pytest.param([(5000, None, 70, 9)], False, 0, "first", 0, id="the opening of a resume"),
        pytest.param([FIRST], True, 1, "first", 1, id="work under way"),
        pytest.param([FIRST, (3000, "b", 20, 3, 20, "2")], True, 2, "first", 2, id="under way, after another process"),
        pytest.param([FIRST, SECOND], True, 2, "news", 2, id="a response"),
        pytest.param([FIRST, (3000, "a", 20, 3)], True, 2, "news", 1, id="a response of the same turn"),
        pytest.param([FIRST, SECOND, SECOND], False, 0, "repeat", 2, id="a redraw"),
        pytest.param([FIRST, SECOND, (*SECOND, 100)], False, 0, "news", 2, id="a refusal"),
        pytest.param([FIRST, SECOND, (900, "c", 20, 3)], False, 0, "repeat", 2, id="a rewind"),
        pytest.param([FIRST, SECOND, FIRST], False, 0, "repeat", 2, id="a late payload"),
    ],
)
def test_each_case_of_a_step(steps, responded, spent, novelty, turn):
    outcome = after(*(sent(*one) for one in steps))
    assert (outcome.responded, outcome.spent, outcome.quota_novelty, outcome.state.turn) == (
        responded,
        spent,
        novelty,
        turn,
    )


def test_only_a_response_that_began_after_the_window_was_used_up_is_on_credits():
    def is_on_credits(*steps):
        return after(*(sent(*one) for one in steps)).logins[0][0].is_on_credits

    assert is_on_credits((*FIRST, 100), (*SECOND, 100))
    assert not is_on_credits(FIRST, (1000, "b", 10, 1, 100), (*SECOND, 100))


def meter(readings, responses):
    """Readings are a second and a percentage, and responses a second and a weight."""
    times, weights = zip(*responses, strict=True)
    return Meter(Reading(0, 0), [Reading(*one) for one in readings], times, weights)


@pytest.mark.parametrize(
    ("readings", "responses", "points"),
    [
        pytest.param([(10, 30), (20, 40)], [(9, 1), (19, 5)], [30, 10], id="the meter outranks the weights"),
        pytest.param([(10, 8)], [(8, 1), (9, 3), (30, 2)], [2, 6, 4], id="by weight, and at the rate after the last"),
        pytest.param([(10, 5), (20, 5), (30, 15)], [(9, 1), (19, 1), (29, 1)], [5, 1, 9], id="standing still"),
        pytest.param([(10, 5), (20, 5)], [(9, 1), (19, 1)], [5, 1], id="standing still at the end"),
        pytest.param([(10, 5), (20, 9), (30, 9)], [(9, 1), (21, 1)], [5, 4], id="a reading before its response"),
    ],
)
def test_each_case_of_sharing_the_meter(readings, responses, points):
    assert meter(readings, responses).points() == pytest.approx(points)


def test_a_gain_over_a_silence_came_from_elsewhere_unless_work_lay_within_it():
    readings = [(10, 10), (20, 19), (4000, 50)]
    assert meter(readings, [(9, 10), (19, 10), (3999, 1)]).elsewhere == 30
    assert meter(readings, [(9, 10), (19, 10), (2000, 1), (3999, 1)]).elsewhere is None
    assert meter(readings[:2], [(9, 10), (19, 10)]).elsewhere == 0


def test_readings_that_lag_by_one_response_are_recognised():
    weights = [1, 9] * 8
    readings = [(10 * place + 10, sum(weights[:place])) for place in range(len(weights))]
    found = meter(readings, [(10 * place + 9, weight) for place, weight in enumerate(weights)])
    assert found.points() == pytest.approx(weights)
    assert found.prediction_error() == 0
