"""How well the line foretells a compaction, on recorded sessions: `python benchmarks/forecast.py TURNS.jsonl`.

The file has one session a line: `{"compactsAt": 167000, "turns": [[tokens, trigger], ...]}`. The tokens are those at
the end of a turn, or null, and the trigger is that of a compaction within it: "auto", "manual" or null.
"""

import argparse
import json
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "src"))

from nazar_statusline.core.figures import Figures
from nazar_statusline.options.model import Options
from nazar_statusline.sessions.sample import Replay

_WINDOW = 1_000_000  # wide enough for any session; the reserve puts the compaction point where the file says


@dataclass
class Prompt:
    figures: Figures  # as they stood when it was typed
    compacts: bool
    turns_that_fitted: int | None  # before the next automatic compaction, if one came


def prompts(session: dict[str, Any]) -> Iterator[Prompt]:
    """Every turn goes through the real step. A turn that the user compacted by hand says nothing either way."""
    replay = Replay(Options({"window": _WINDOW, "reserve": _WINDOW - session["compactsAt"]}))
    turns = session["turns"]
    for place, (tokens, trigger) in enumerate(turns[:-1]):
        if tokens is None:
            continue
        figures = replay.turn({"context_window": {"total_input_tokens": tokens}}, 0, trigger).figures()
        later = [later_trigger for _, later_trigger in turns[place + 1 :]]
        first = next(filter(None, later), None)
        if later[0] != "manual":
            yield Prompt(figures, later[0] == "auto", later.index("auto") if first == "auto" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    sessions = [
        json.loads(line) for line in parser.parse_args().file.read_text("utf-8-sig").splitlines() if line.strip()
    ]
    asked = [prompt for session in sessions for prompt in prompts(session)]
    warned = [
        prompt for prompt in asked if prompt.figures.is_compaction_near and not prompt.figures.turns.just_compacted
    ]
    compactions, caught = (sum(prompt.compacts for prompt in some) for some in (asked, warned))
    print(f"{len(sessions)} sessions, {len(asked)} prompts, {compactions} automatic compactions")
    if compactions and warned:
        print(f"Caught at the prompt before: {caught / compactions:.1%}")
        print(f"Warnings that came true: {caught / len(warned):.1%} of {len(warned)}")
    for low, high in ((0, 0.1), (0.1, 0.3), (0.3, 1)):
        if some := [prompt for prompt in asked if low < (prompt.figures.compaction_chance or 0) <= high]:
            foretold = statistics.mean(prompt.figures.compaction_chance or 0 for prompt in some)
            came = statistics.mean(prompt.compacts for prompt in some)
            print(f"Chance {low:.0%} to {high:.0%}: {foretold:.1%} foretold, {came:.1%} came, of {len(some)} prompts")
    errors = [
        prompt.figures.turns_left - prompt.turns_that_fitted
        for prompt in asked
        if prompt.figures.turns_left is not None and prompt.turns_that_fitted is not None
        if (prompt.figures.tokens or 0) >= (prompt.figures.compacts_at or 0) / 2
    ]
    if errors:
        size, bias = statistics.mean(map(abs, errors)), statistics.mean(errors)
        print(f"turnsLeft from half full: mean error {size:.1f} turns, bias {bias:+.1f}, of {len(errors)} prompts")


if __name__ == "__main__":
    main()
