"""Setting one period's use against another's: the parts of the change, and lasting steps in a series."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

ACTIVITY = "activity"
MODELS = "models"
_SIDE = 12  # values that are looked at on each side of a step
_FEWEST_ON_A_SIDE = 4
_SMALLEST_STEP = 0.08
_SMALLEST_STEP_TOKENS = 2000
_MOST_ON_THE_WRONG_SIDE = 0.1
_CHANCE_IN_A_SERIES = 0.02  # that shuffled values are sorted as well anywhere, at most


@dataclass
class PeriodUse:
    """One period's use by cause. `tokens` is the same with each model's price taken out."""

    prompts: int = 0
    use: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    tokens: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def add(self, cause: str, use: float, price: float) -> None:
        self.use[cause] += use
        self.tokens[cause] += use / price

    @property
    def total(self) -> float:
        return sum(self.use.values())


def parts_of_change(before: PeriodUse, now: PeriodUse) -> dict[str, float]:
    """Return fractions of the earlier use that add up to the change, the largest in size first.

    First the prompts change, at the earlier use for each. Then each cause's tokens for a prompt, on the earlier models.
    What is left is the same tokens on other models.
    """
    more_prompts = now.prompts / before.prompts
    parts = {ACTIVITY: before.total * (more_prompts - 1), MODELS: 0.0}
    for cause in sorted({*before.use, *now.use}):
        used_before = before.use.get(cause, 0)
        used_now = now.use.get(cause, 0)
        on_earlier_models = used_now
        if used_before:
            on_earlier_models = now.tokens.get(cause, 0) * used_before / before.tokens[cause]
        if used_before or used_now:
            parts[cause] = on_earlier_models - more_prompts * used_before
            parts[MODELS] += used_now - on_earlier_models
    ranked = sorted(parts.items(), key=lambda part: -abs(part[1]))
    return {name: round(part / before.total, 9) + 0.0 for name, part in ranked}


class Step(NamedTuple):
    """`place` is that of the first value on the new level."""

    place: int
    before: int
    after: int
    misplaced: int
    chance: float


def steps_in(values: Sequence[int]) -> list[Step]:
    """Return where the values move from one level to another, more cleanly than their order could by chance."""
    candidates = filter(None, (_step_at(values, place) for place in range(len(values))))
    chosen: list[Step] = []
    for step in sorted(candidates, key=lambda step: (step.misplaced, step.chance)):
        if not any(_is_the_same(step, other) for other in chosen):
            chosen.append(step)
    return sorted(chosen)


def _is_the_same(first: Step, second: Step) -> bool:
    is_same_way = (first.after > first.before) == (second.after > second.before)
    return is_same_way and abs(first.place - second.place) < _SIDE


def _step_at(values: Sequence[int], place: int) -> Step | None:
    earlier = values[max(0, place - _SIDE) : place]
    later = values[place : place + _SIDE]
    if min(len(earlier), len(later)) < _FEWEST_ON_A_SIDE:
        return None
    before = int(statistics.median(earlier))
    after = int(statistics.median(later))
    if abs(after - before) < max(_SMALLEST_STEP_TOKENS, _SMALLEST_STEP * before):
        return None
    too_early = sum(abs(value - after) < abs(value - before) for value in earlier)
    too_late = sum(abs(value - after) >= abs(value - before) for value in later)
    if too_early > _MOST_ON_THE_WRONG_SIDE * len(earlier) or too_late > _MOST_ON_THE_WRONG_SIDE * len(later):
        return None
    chance = _chance_of_this_order(len(earlier), len(later), too_early, too_late)
    if chance > _CHANCE_IN_A_SERIES / len(values):
        return None
    return Step(place, before, after, too_early + too_late, chance)


def _chance_of_this_order(earlier: int, later: int, too_early: int, too_late: int) -> float:
    """Return the chance that shuffled values are sorted at least this well, either way (Fisher's exact test)."""
    new = later - too_late + too_early
    orders = sum(math.comb(earlier, early) * math.comb(later, new - early) for early in range(too_early + 1))
    return 2 * orders / math.comb(earlier + later, new)


def change_of_level(values: Sequence[float], fewest: int, smallest: float) -> tuple[int, float] | None:
    """Return from which place on the values lie on another level until their end, and its ratio to the one before.

    Of the places with `fewest` values on each side and a factor of `smallest`, it is the one that two levels fit best.
    """
    logarithms = list(map(math.log, values))
    fits = []
    for place in range(fewest, len(values) - fewest + 1):
        sides = logarithms[:place], logarithms[place:]
        before, after = map(statistics.median, sides)
        misfit = sum(abs(value - level) for side, level in zip(sides, (before, after), strict=True) for value in side)
        strays = sum(abs(value - before) < abs(value - after) for value in sides[1])
        if abs(after - before) >= math.log(smallest) and strays <= 2 * _MOST_ON_THE_WRONG_SIDE * len(sides[1]):
            fits.append((misfit, place, math.exp(after - before)))
    return min(fits)[1:] if fits else None
