"""What git says of the work tree. Inside a repository, no answer is `?` and never looks clean."""

from __future__ import annotations

from nazar_statusline.core import formats
from nazar_statusline.core.values import at, text, whole
from nazar_statusline.line.cell import Cell, Scene
from nazar_statusline.line.registry import segment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.line.cell import Entry
    from nazar_statusline.line.registry import Cells


@segment(
    "git",
    "After `branch`: uncommitted work, commits ahead and behind, conflicts, a rebase or merge",
    "* ↑1 ↓2",
    48,
    needs="status",
)
def git(scene: Scene, entry: Entry) -> Cells:
    answer = scene.facts.answers.get("status")
    operation = scene.facts.operation
    if answer is None:
        return
    status = answer.value
    operation = operation or text(at(status, "operation"))
    conflicts = whole(at(status, "conflicts"))
    marks = []
    if status is None:
        marks.append("git ?")
    elif status.get("is_dirty"):
        marks.append("*")
    marks += [f"{scene.glyphs[way]}{count}" for way in ("ahead", "behind") if (count := whole(at(status, way)))]
    if operation:
        marks.append(operation)
    if conflicts:
        marks.append(formats.plural(conflicts, "conflict"))
    role = "highlight"
    if conflicts:
        role = "critical"
    elif operation:
        role = "warning"
    if shown := " ".join(filter(None, marks)):
        yield Cell(shown, role="dim" if answer.is_stale or status is None else role)


@segment("changes", "Uncommitted lines in tracked files", "+12 -3", 35, words=("added", "removed"), needs="changes")
def changes(scene: Scene, entry: Entry) -> Cells:
    answer = scene.facts.answers.get("changes")
    if answer is None:
        return
    if answer.value is None:
        yield Cell("+? -?", role="dim")
        return
    signs = {"added": "+", "removed": "-"}
    counts = {signs[way]: whole(answer.value.get(way)) or 0 for way in entry.words or signs}
    if any(counts.values()):
        role = "dim" if answer.is_stale else "plain"
        yield Cell(" ".join(f"{sign}{count}" for sign, count in counts.items()), role=role)
