"""What changed between two periods of the same length."""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from nazar_statusline.api.sessions import ConfigDir, path_of
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.store.home import Home
from nazar_statusline.system import timestamps
from nazar_statusline.system.json_keys import json_members

if TYPE_CHECKING:
    from nazar_statusline.explain.change import ChangeAnswer


@dataclass(frozen=True, kw_only=True)
class ChangePart:
    name: str
    change: float


@dataclass(frozen=True, kw_only=True)
class ChangeStep:
    """A lasting jump in the tokens with which a project's sessions start. `version` is the client's at that time."""

    project: str
    time: str
    version: str | None
    before: int
    after: int


@dataclass(frozen=True, kw_only=True)
class Change:
    """`change` is a fraction of the earlier use, and the `parts` add up to it. It is None with too little history."""

    schema_version: int = 1
    basis: str
    change: float | None
    parts: tuple[ChangePart, ...]
    steps: tuple[ChangeStep, ...]
    window_size: float | None
    warnings: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        """Return what `explain --change --json` prints."""
        return json_members(self)


def explain_change(
    *, since: float | datetime | None = None, project: str | None = None, config_dir: ConfigDir = None
) -> Change | None:
    """Set the last 7 days, or the time `since`, against as long before. None if this Python cannot open the index."""
    from nazar_statusline.explain.change import USUAL_SECONDS, find_change
    from nazar_statusline.history.index import Index
    from nazar_statusline.history.queries.scope import Scope, account_in_scope

    now = time.time()
    start = since.timestamp() if isinstance(since, datetime) else since
    if start is not None and start >= now:
        raise ValueError("since lies in the future")
    scope = Scope(now - USUAL_SECONDS if start is None else start, now, account_in_scope(path_of(config_dir)), project)
    index = Index(Home(), path_of(config_dir))
    try:
        return change_of(index.answer(lambda database: find_change(database, scope)), index.problems)
    except Refusal:
        return None


def change_of(answer: "ChangeAnswer", problems: list[str]) -> Change:
    lacking = [f"Too little history to compare: {answer.lacking}."] if answer.lacking else []
    return Change(
        basis=answer.basis,
        change=answer.change,
        parts=tuple(ChangePart(name=name, change=part) for name, part in answer.parts.items()),
        steps=tuple(
            ChangeStep(
                project=step.project,
                time=timestamps.write(step.time),
                version=step.version,
                before=step.before,
                after=step.after,
            )
            for step in answer.steps
        ),
        window_size=answer.window_size,
        warnings=(*problems, *lacking, *answer.warnings),
    )
