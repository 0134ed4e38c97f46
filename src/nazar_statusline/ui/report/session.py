"""One session for the report: its curve, the turns that stand out, and its subagents."""

import heapq
from typing import Any, NamedTuple

from nazar_statusline.history.queries.session_use import SessionUse, Use
from nazar_statusline.ledger.rows import Compaction, Turn
from nazar_statusline.ui.report.thinning import thinned

_MOST_MARKS = 100


class WeighedTurn(NamedTuple):
    """A turn can add little to the context and still cost much, as when its subagents do the reading."""

    turn: Turn
    use: Use

    @property
    def key(self) -> tuple[str, float, int]:
        return key_of(self.turn)

    def as_row(self) -> dict[str, Any]:
        turn = self.turn
        use = self.use
        return {
            "session": turn.session,
            "turn": turn.number,
            "time": int(turn.time),
            "growth": turn.growth,
            "cause": turn.cause,
            "cost": None if turn.cost is None else round(turn.cost, 4),
            "tokens": use.tokens or None,
            "subagents": round(use.by_subagents / use.amount, 3) if use.amount else None,
        }


def key_of(turn: Turn) -> tuple[str, float, int]:
    return turn.session, turn.start, turn.number


def heaviest(turns: list[WeighedTurn], most: int) -> list[WeighedTurn]:
    return heapq.nlargest(most, (one for one in turns if one.turn.growth), key=lambda one: one.turn.growth)


def costliest(turns: list[WeighedTurn], most: int) -> list[WeighedTurn]:
    """Return the costliest turns. Where no cost is known, the weight of the tokens decides."""
    candidates = (one for one in turns if one.turn.cost or one.use.amount)
    return heapq.nlargest(most, candidates, key=lambda one: (one.turn.cost or 0, one.use.amount))


def curve(
    turns: list[Turn], compactions: list[Compaction], marked: set[object], start: int, most_points: int
) -> dict[str, Any]:
    """Return a session's chart. Times are seconds after `start`. The marked turns are never thinned away."""
    peaks = [max(turn.peak, turn.tokens or 0) for turn in turns]
    kept = {*thinned(peaks, most_points), *(index for index, turn in enumerate(turns) if key_of(turn) in marked)}
    drawn = [turns[index] for index in sorted(kept)]
    return {
        "peak": max(peaks, default=None),
        "points": [[turn.number, int(turn.time) - start, turn.tokens] for turn in drawn],
        "peaks": [[place, turn.peak] for place, turn in enumerate(drawn) if turn.peak > (turn.tokens or 0)],
        "marks": [
            [int(one.time) - start, one.trigger, one.before or None, one.after] for one in compactions[-_MOST_MARKS:]
        ],
    }


def subagents(use: SessionUse) -> list[dict[str, Any]]:
    return [
        {"type": kind, "count": len(own.agents), "tokens": own.tokens, "share": round(own.amount / use.total.amount, 3)}
        for kind, own in sorted(use.by_agent_type.items(), key=lambda pair: -pair[1].amount)
        if own.amount
    ]
