"""Which type each subagent of a session is, such as Explore."""

from __future__ import annotations

from nazar_statusline.core.values import at, text
from nazar_statusline.transcript.events import Reply, ToolResults

_TOOLS = ("Agent", "Task")


class AgentTypes:
    def __init__(self) -> None:
        self.by_agent: dict[str, str] = {}
        self._by_call: dict[str | None, str] = {}

    def add_calls(self, reply: Reply) -> None:
        for call in reply.calls:
            if call.tool in _TOOLS:
                self._by_call[call.identity] = text(at(call.arguments, "subagent_type")) or "general-purpose"

    def add_results(self, event: ToolResults) -> None:
        for result in event.results if self._by_call else ():
            kind = self._by_call.pop(result.call, None)
            agent = text(at(event.outcome, "agentId"))
            if kind and agent:
                self.by_agent[agent] = kind
