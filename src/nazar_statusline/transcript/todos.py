"""The model's to-do list, followed through a transcript. A change counts from its result, not from its call."""

from __future__ import annotations

from nazar_statusline.core.stored import Stored, is_string, is_table, list_of
from nazar_statusline.core.values import at, items, text
from nazar_statusline.transcript.tail import blocks_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate", "TaskList")
_COMPLETED = "completed"
_IN_PROGRESS = "in_progress"
_PENDING = "pending"
_DELETED = "deleted"
_LONGEST_TITLE = 60
_MOST_TASKS = 200
_MOST_CALLS = 32


class Todos(Stored):
    FIELDS = {"tasks": list_of(lambda task: list_of(is_string)(task) and len(task) == 3), "calls": is_table}  # type: ignore[arg-type]

    tasks: list[list[str]] = []  # id, status and title; a finished one needs no title
    calls: dict[str, Any] = {}  # those whose result has not come yet: the tool, and what it would change

    def progress(self) -> tuple[int, int, str | None] | None:
        """Return how many are done, of how many, and what is being worked on."""
        done = sum(status == _COMPLETED for _, status, _ in self.tasks)
        current = next((title for _, status, title in self.tasks if status == _IN_PROGRESS), None)
        if not self.tasks:
            return None
        return (done, len(self.tasks), current)

    def may_bear_on(self, line: bytes) -> bool:
        """Return quickly whether a line may be about tasks, which spares parsing most lines."""
        names_a_task = b'"TodoWrite"' in line or b'"Task' in line or b'"task_reminder"' in line
        return names_a_task or any(identity.encode() in line for identity in self.calls)

    def add(self, record: dict[str, object]) -> None:
        if record.get("isSidechain"):
            return
        if at(record, "attachment", "type") == "task_reminder":
            tasks = at(record, "attachment", "content")
            self.take_list(items(tasks))
        for block in blocks_of(record):
            tool = text(block.get("name"))
            if block.get("type") == "tool_use" and tool in TOOLS and (identity := text(block.get("id"))):
                kept = dict(list(self.calls.items())[-_MOST_CALLS:])
                self.calls = kept | {identity: [tool, _requested(tool, block.get("input"))]}
            elif block.get("type") == "tool_result":
                self._take_result(block, record.get("toolUseResult"))

    def _take_result(self, result: dict[str, object], outcome: object) -> None:
        answered = text(result.get("tool_use_id")) or ""
        if answered not in self.calls:
            return
        tool, requested = self.calls[answered]
        self.calls = {identity: call for identity, call in self.calls.items() if identity != answered}
        if not (result.get("is_error") or at(outcome, "error") or at(outcome, "success") is False):
            self._apply(tool, requested, outcome)

    def take_list(self, tasks: Iterable[object]) -> None:
        """Take the whole list, as the client keeps it."""
        self._keep([_task(at(task, "id"), task) for task in tasks])

    def _apply(self, tool: str, requested: list[list[str]], result: object) -> None:
        tasks = self.tasks
        if tool == "TodoWrite":
            tasks = requested
        elif tool == "TaskList" and isinstance(listed := at(result, "tasks"), list):
            titles = {identity: title for identity, _, title in tasks}
            tasks = [_task(at(task, "id"), task) for task in listed]
            tasks = [[identity, status, titles.get(identity) or title] for identity, status, title in tasks]
        elif tool == "TaskCreate" and (identity := text(at(result, "task", "id"))):
            tasks = [*(task for task in tasks if task[0] != identity), [identity, _PENDING, requested[0][2]]]
        elif tool == "TaskUpdate":
            changed, status, title = requested[0]
            tasks = [[changed, status or task[1], title or task[2]] if task[0] == changed else task for task in tasks]
        self._keep(tasks)

    def _keep(self, tasks: list[list[str]]) -> None:
        kept = [task for task in tasks if task[1] != _DELETED][-_MOST_TASKS:]
        self.tasks = [[identity, status, "" if status == _COMPLETED else title] for identity, status, title in kept]


def _requested(tool: str, arguments: object) -> list[list[str]]:
    todos = at(arguments, "todos")
    if tool == "TodoWrite":
        if not isinstance(todos, list):
            return []
        return [_task(index, todo) for index, todo in enumerate(todos[:_MOST_TASKS])]
    return [_task(at(arguments, "taskId"), arguments)]


def _task(identity: object, fields: object) -> list[str]:
    title = text(at(fields, "activeForm")) or text(at(fields, "subject")) or text(at(fields, "content")) or ""
    return [text(str(identity)) or "", text(at(fields, "status")) or "", title[:_LONGEST_TITLE]]
