"""All the figures of one transcript, in one pass."""

from __future__ import annotations

from nazar_statusline.transcript.events import Ending, LimitHit, Place, Reply, Response, Title, ToolResults
from nazar_statusline.transcript.folds.agents import AgentTypes
from nazar_statusline.transcript.folds.attribution import Attribution
from nazar_statusline.transcript.folds.makeup import MakeupFinder
from nazar_statusline.transcript.folds.rebuilds import RebuildFinder
from nazar_statusline.transcript.folds.turns import Turn

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.transcript.events import Event
    from nazar_statusline.transcript.folds.attribution import Step
    from nazar_statusline.transcript.folds.makeup import Makeup
    from nazar_statusline.transcript.folds.rebuilds import CacheLoss


class Summary:
    """Takes a transcript's events in order. `responses`, `makeups` and `losses` are by the response's key."""

    def __init__(self, keeps_targets: bool = True) -> None:
        self.attribution = Attribution(keeps_targets)
        self.cache = RebuildFinder()
        self.agents = AgentTypes()
        self.turns: list[Turn] = []
        self._subagent_caches: dict[str, RebuildFinder] = {}
        self._makeup = MakeupFinder()
        self.start_anew()

    def start_anew(self) -> None:
        """Let go of what was found so far, and keep only what is needed to go on."""
        self.responses: dict[str, Response] = {}
        self.makeups: dict[str, Makeup] = {}
        self.losses: dict[str, CacheLoss] = {}
        self.rebuild_steps: list[Step] = []  # of the main conversation
        self.after_compactions: list[Step] = []
        self.moves: list[tuple[Response, Response]] = []  # the last response in one folder, and the first in the next
        self.notes: list[Place | Title | Ending | LimitHit] = []
        del self.turns[:-1]

    def add(self, events: list[Event]) -> list[Step]:
        for event in events:
            if type(event) is Response:
                self._add_copy(event)
            elif type(event) is Reply:
                self.agents.add_calls(event)
            elif type(event) is ToolResults:
                self.agents.add_results(event)
            elif isinstance(event, (Place, Title, Ending, LimitHit)):
                self.notes.append(event)
        steps = self.attribution.steps(events)
        for step in steps:
            self._add_step(step)
        return steps

    def of_subagents(self) -> list[Response]:
        """Return the subagents' responses, less a side question's replays of its parent's."""
        own = {response.message for response in self.responses.values() if response.agent is None}
        return [one for one in self.responses.values() if one.agent is not None and one.message not in own]

    def _add_copy(self, response: Response) -> None:
        first = self.responses.setdefault(response.key, response)
        if first is response:
            if response.agent and response.last_request:
                self._follow_subagents_cache(response, response.agent)
        elif response.tokens.total > first.tokens.total:  # an early copy has only part of its output
            first.tokens = response.tokens
            first.written_for_an_hour = response.written_for_an_hour
            first.web_searches = response.web_searches
            first.is_fast = response.is_fast

    def _follow_subagents_cache(self, response: Response, agent: str) -> None:
        if agent not in self._subagent_caches:
            self._subagent_caches[agent] = RebuildFinder()
        if loss := self._subagent_caches[agent].add(response):
            self.losses[response.key] = loss

    def _add_step(self, step: Step) -> None:
        response = step.response
        previous = self.cache.previous
        if previous and previous.folder and previous.folder != response.folder and previous.session == response.session:
            self.moves.append((previous, response))
        lost = 0
        if loss := self.cache.add(response, step.compaction is not None, step.is_resumed):
            lost = loss.tokens
            self.losses[response.key] = loss
            self.rebuild_steps.append(step)
        self.makeups[response.key] = self._makeup.add(step, lost)
        if step.compaction:
            self.after_compactions.append(step)
        if not self.turns or not self.turns[-1].holds(step):
            turn = Turn(step)
            turn.tokens_before = self.turns[-1].last.tokens if self.turns else None
            self.turns.append(turn)
        self.turns[-1].add(step)
