"""How true the shares of `explain --quota` are, on recorded sessions: `python benchmarks/shares.py PROJECTS`.

A made-up meter is laid over each window. It charges each response its weight times a random factor, so that the
weights are wrong, and reads 60% at the end, in whole points. Nothing comes from elsewhere.
"""

import random
import statistics
from collections.abc import Callable
from typing import NamedTuple

from recorded import Work, folder_to_test_on, windows_of, work_by_project

from nazar_statusline.core.quota.meter import Meter
from nazar_statusline.core.quota.stretches import Reading

_FEWEST_RESPONSES = 30
_FINAL_PERCENT = 60
_SPREAD_OF_THE_FACTOR = 0.4  # of its logarithm
# The part of a response's use that its own reading shows. The rest shows in the next.
_METERS: dict[str, Callable[[Work], float]] = {
    "All of its response": lambda work: 1,
    "Only its input": lambda work: 1 - work.output_weight / work.weight,
    "None of it": lambda work: 0,
}


class Result(NamedTuple):
    """`misplaced` is the part of the window that went to the wrong response."""

    misplaced: float
    misplaced_by_the_weights: float
    sees_use_elsewhere: bool


def trial(window: list[Work], shown_at_once: Callable[[Work], float], chance: random.Random) -> Result:
    charges = [work.weight * chance.lognormvariate(0, _SPREAD_OF_THE_FACTOR) for work in window]
    points_a_charge = _FINAL_PERCENT / sum(charges)
    percent_at: dict[float, int] = {}  # the advisor's calls have the time of their response, and no reading
    used = 0.0
    for work, charge in zip(window, charges, strict=True):
        percent_at[work.time] = int(points_a_charge * (used + shown_at_once(work) * charge))
        used += charge
    readings = [Reading(moment, percent) for moment, percent in percent_at.items()]
    weights = [work.weight for work in window]
    meter = Meter(Reading(window[0].time - 1, 0), readings, [work.time for work in window], weights)
    return Result(_misplaced(meter.points(), charges), _misplaced(weights, charges), bool(meter.elsewhere))


def _misplaced(found: list[float], true: list[float]) -> float:
    found_total = sum(found)
    true_total = sum(true)
    return sum(abs(one / found_total - other / true_total) for one, other in zip(found, true, strict=True)) / 2


def main() -> None:
    projects = work_by_project(folder_to_test_on(__doc__))
    windows = [window for series in projects for window in windows_of(series) if len(window) >= _FEWEST_RESPONSES]
    print(f"{len(windows)} windows. The part that goes to the wrong response, at the median:\n")
    print("| A reading shows | With the readings | By the weights alone | Windows with false use elsewhere |")
    print("|---|--:|--:|--:|")
    for name, shown_at_once in _METERS.items():
        chance = random.Random(0)
        results = [trial(window, shown_at_once, chance) for window in windows]
        measured = statistics.median(result.misplaced for result in results)
        weighed = statistics.median(result.misplaced_by_the_weights for result in results)
        print(f"| {name} | {measured:.0%} | {weighed:.0%} | {sum(result.sees_use_elsewhere for result in results)} |")


if __name__ == "__main__":
    main()
