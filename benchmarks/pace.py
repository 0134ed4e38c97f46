"""How well `out in` foretells the five-hour limit, on recorded sessions: `python benchmarks/pace.py PROJECTS`.

Each folder in it stands for one account. Limits of 20% to 90% of its busiest window are laid over its windows. Every
response brings a reading in whole points, as the real meter's does, and a warning is "out within 30 minutes".
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from recorded import Work, folder_to_test_on, windows_of, work_by_project

from nazar_statusline.core.formats import HOUR, MINUTE
from nazar_statusline.core.quota import FIVE_HOUR, QuotaWindow

_LIMITS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_WARNING_SECONDS = 30 * MINUTE


@dataclass
class Trial:
    """One window under one limit, with the times at which the rule warned."""

    began_at: float
    ran_out_at: float | None = None
    warnings: list[float] = field(default_factory=list)

    @property
    def left_time_to_warn(self) -> bool:
        """No rule can warn 15 minutes ahead of a limit that is reached sooner than that after the first response."""
        return self.ran_out_at is None or self.ran_out_at - self.began_at >= 15 * MINUTE

    @property
    def was_foretold(self) -> bool:
        ran_out_at = self.ran_out_at or 0
        return any(15 * MINUTE <= ran_out_at - warned_at <= HOUR for warned_at in self.warnings)


def trial(window: list[Work], limit: float, follows_the_pace: bool) -> Trial:
    """Without `follow`, the product's rule goes by the window's average."""
    result = Trial(window[0].time)
    used = 0.0
    earlier = None
    for work in window:
        used += work.weight
        if used >= limit:
            result.ran_out_at = work.time
            break
        reading = QuotaWindow(FIVE_HOUR, int(100 * used / limit), window[0].time + 5 * HOUR, work.time)
        if earlier and follows_the_pace:
            reading.follow(earlier)
        earlier = reading
        until_full = reading.seconds_until_full(work.time)
        if until_full is not None and until_full < _WARNING_SECONDS:
            result.warnings.append(work.time)
    return result


def trials(projects: list[list[Work]], follows_the_pace: bool) -> Iterator[Trial]:
    for series in projects:
        windows = list(windows_of(series))
        busiest = max(sum(work.weight for work in window) for window in windows)
        for part in _LIMITS:
            for window in windows:
                yield trial(window, part * busiest, follows_the_pace)


def main() -> None:
    projects = work_by_project(folder_to_test_on(__doc__))
    print("| Pace | Run-outs | Foretold 15 to 60 minutes ahead | Warned windows | That did run out |")
    print("|---|--:|--:|--:|--:|")
    for name, follows_the_pace in (("The window's average", False), ("The recent pace", True)):
        results = [one for one in trials(projects, follows_the_pace) if one.left_time_to_warn]
        ran_out = [result for result in results if result.ran_out_at]
        warned = [result for result in results if result.warnings]
        foretold = sum(result.was_foretold for result in ran_out) / len(ran_out)
        came_true = sum(result.ran_out_at is not None for result in warned) / len(warned)
        print(f"| {name} | {len(ran_out)} | {foretold:.0%} | {len(warned)} | {came_true:.0%} |")


if __name__ == "__main__":
    main()
