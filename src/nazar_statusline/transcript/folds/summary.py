"""All the figures of one transcript, in one pass."""

from __future__ import annotations

from nazar_statusline.transcript.events import Exit, Place, Reply, Response, Title, ToolResults
from nazar_statusline.transcript.folds.agents import AgentTypes
from nazar_statusline.transcript.folds.attribution import Attribution
from nazar_statusline.transcript.folds.rebuilds import Rebuilds
from nazar_statusline.transcript.folds.tally import is_fuller
from nazar_statusline.transcript.folds.turns import Turn
from nazar_statusline.transcript.folds.weights import Carried

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.transcript.events import Event
    from nazar_statusline.transcript.folds.attribution import Step
    from nazar_statusline.transcript.folds.rebuilds import Rebuild


class Summary:
    """`start_anew` lets go of what was found so far, and keeps only what is needed to go on."""

    def __init__(self, keeps_targets: bool = True) -> None:
        self.attribution = Attribution(keeps_targets)
        self.cache = Rebuilds()
        self.agents = AgentTypes()
        self.turns: list[Turn] = []
        self._carried = Carried()
        self.start_anew()

    def start_anew(self) -> None:
        self.responses: dict[str, Response] = {}
        self.splits: dict[str, tuple[int, int, int, int]] = {}  # by response: see `Carried.split`
        self.rebuilds: list[tuple[Step, Rebuild]] = []
        self.after_compactions: list[Step] = []
        self.notes: list[Place | Title | Exit] = []
        del self.turns[:-1]

    def add(self, events: list[Event]) -> list[Step]:
        for event in events:
            if type(event) is Response:
                self._add_copy(event)
            elif type(event) is Reply:
                self.agents.add_calls(event)
            elif type(event) is ToolResults:
                self.agents.add_results(event)
            elif isinstance(event, (Place, Title, Exit)):
                self.notes.append(event)
        steps = self.attribution.steps(events)
        for step in steps:
            self._add_step(step)
        return steps

    def of_subagents(self) -> list[Response]:
        """Less a side question's replays of its parent's responses."""
        own = {response.message for response in self.responses.values() if response.agent is None}
        return [one for one in self.responses.values() if one.agent is not None and one.message not in own]

    def _add_copy(self, response: Response) -> None:
        first = self.responses.setdefault(response.key, response)
        if first is not response and is_fuller(response.counts, first.counts):
            first.counts, first.written_for_an_hour = response.counts, response.written_for_an_hour

    def _add_step(self, step: Step) -> None:
        rebuild = self.cache.add(step)
        self.splits[step.response.key] = self._carried.split(step, rebuild.tokens if rebuild else 0)
        if rebuild:
            self.rebuilds.append((step, rebuild))
        if step.compaction:
            self.after_compactions.append(step)
        if not self.turns or not self.turns[-1].holds(step):
            turn = Turn(step)
            turn.tokens_before = self.turns[-1].last.tokens if self.turns else None
            self.turns.append(turn)
        self.turns[-1].add(step)
