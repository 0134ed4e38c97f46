"""What made a context grow, from one response to the next.

The growth less the model's own output is shared among what came between the two responses, by its length. No
transcript counts the tokens of a single result, so each share is an estimate.
"""

from __future__ import annotations

from nazar_statusline.core.values import at, last_part, string, text
from nazar_statusline.transcript.events import Compaction, Ending, Prompt, Reply, Response, ToolResults

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from nazar_statusline.transcript.events import Call, Event

START = "start"
OUTPUT = "output"
PROMPTS = "prompts"
OTHER = "other"
_FILE_KEYS = ("file_path", "notebook_path")
_TARGET_KEYS = (*_FILE_KEYS, "command", "pattern", "url", "query", "description", "skill")
_RESULT_OVERHEAD = 100
# Text runs at 2 to 3 characters a token. Growth beyond 1.5, with some slack, cannot have come from it.
_DENSEST_CHARACTERS = 1.5
_SLACK_TOKENS = 300
_USUAL_CHARACTERS = 2.5


class Item:
    """What entered the context: a tool's result, or a prompt. `target` is the value of the call's `argument`."""

    __slots__ = ("argument", "characters", "is_file", "source", "target", "tokens")

    def __init__(self, source: str, target: str | None = None, argument: str = "", characters: int = 0) -> None:
        self.source = source
        self.target = target
        self.argument = argument
        self.is_file = argument in _FILE_KEYS
        self.characters = characters
        self.tokens = 0

    @property
    def file_name(self) -> str | None:
        if self.is_file and self.target:
            return text(last_part(self.target))
        return None

    @property
    def cause(self) -> str:
        """The tool and a file's own name, which is all that may be kept of a conversation."""
        return " ".join(filter(None, (self.source, self.file_name)))


class Step:
    """One response of the main conversation. `before` is None for the first one of a context."""

    output = 0  # the part of the growth that the response before it wrote
    items: list[Item] = []
    turn = 0
    prompted_at: float | None = None  # for the first step of a turn
    compaction: Compaction | None = None
    is_resumed = False  # a process has ended since the step before

    def __init__(self, response: Response, before: int | None, tokens: int) -> None:
        self.response = response
        self.before = before
        self.tokens = tokens

    @property
    def results(self) -> list[Item]:
        return [item for item in self.items if item.source != PROMPTS]


class Attribution:
    """Takes a main transcript's events in the file's order. What the index reads keeps no command and no path."""

    def __init__(self, keeps_targets: bool = True) -> None:
        self.tokens: int | None = None
        self.compaction: Compaction | None = None  # one that no response has followed yet
        self._keeps_targets = keeps_targets
        self._turns: dict[str | None, int] = {}  # by session, since one file can hold several
        self._seen: set[str] = set()
        self._response: Response | None = None
        self._output = self._output_characters = 0
        self._is_output_final = self._is_resumed = False
        self._calls: dict[str | None, Item] = {}
        self._waiting: list[Item] = []
        self._prompt: Prompt | None = None

    def steps(self, events: Iterable[Event]) -> list[Step]:
        found = []
        for event in events:
            if type(event) is Response:
                if step := self._add_response(event):
                    found.append(step)
            elif type(event) in _HANDLERS and event.uuid not in self._seen:
                if event.uuid:
                    self._seen.add(event.uuid)
                _HANDLERS[type(event)](self, event)
        return found

    def expected_results(self, tokens: int) -> list[Item]:
        """Return the results that wait for a response, with the shares they would get from one of this size."""
        self._share(tokens)
        return [item for item in self._waiting if item.source != PROMPTS]

    def _add_response(self, response: Response) -> Step | None:
        tokens = response.context
        step = None
        if not tokens:
            return None
        if self._response is None or response.key != self._response.key:
            if response.key in self._seen:
                return None  # a late copy of an earlier response
            self._seen.add(response.key)
            step = self._step_to(response, tokens)
        self._output = max(self._output, response.tokens.output)
        self._is_output_final = response.is_final
        return step

    def _step_to(self, response: Response, tokens: int) -> Step:
        step = Step(response, self.tokens, tokens)
        step.turn = self._turns.get(response.session, 0)
        if self._prompt or not step.turn:
            step.turn = self._turns[response.session] = step.turn + 1
            step.prompted_at = self._prompt.time if self._prompt else None
        step.compaction = self.compaction
        step.is_resumed = self._is_resumed
        if self.tokens is not None and tokens > self.tokens:
            step.output = self._share(tokens)
            step.items = self._waiting
        self.tokens = tokens
        self._response = response
        self._waiting = []
        self.compaction = self._prompt = None
        self._output = 0
        self._output_characters = 0
        self._is_resumed = False
        return step

    def _share(self, tokens: int) -> int:
        """Give the waiting items their tokens, and return the model's own part of the growth."""
        growth = max(0, tokens - (self.tokens or tokens))
        output = self._output
        if not self._is_output_final:  # older clients never write the real count, so the text stands in for it
            output = max(output, int(self._output_characters / _USUAL_CHARACTERS))
        output = min(output, growth)
        characters = sum([item.characters for item in self._waiting])
        overhead = _RESULT_OVERHEAD * len(self._waiting)
        shared = min(growth - output, int(characters / _DENSEST_CHARACTERS) + overhead + _SLACK_TOKENS)
        for item in self._waiting:
            item.tokens = shared * (item.characters + _RESULT_OVERHEAD) // (characters + overhead)
        return output

    def _add_reply(self, reply: Reply) -> None:
        self._output_characters += reply.characters
        for call in reply.calls:
            item = self._calls[call.identity] = _item_of(call)
            if not self._keeps_targets:
                if item.is_file and item.target:
                    item.target = last_part(item.target)
                else:
                    item.target = None

    def _add_results(self, event: ToolResults) -> None:
        for result in event.results:
            item = self._calls.pop(result.call, None) or Item(OTHER)
            item.characters = result.characters
            self._waiting.append(item)

    def _add_prompt(self, prompt: Prompt) -> None:
        self._waiting.append(Item(PROMPTS, characters=prompt.characters))
        if prompt.is_from_a_human:
            self._prompt = prompt

    def _add_compaction(self, compaction: Compaction) -> None:
        self.compaction = compaction
        self.tokens = None
        self._waiting = []

    def _add_ending(self, ending: Ending) -> None:
        self._is_resumed = True


_HANDLERS: dict[type, Callable[[Attribution, Any], None]] = {
    Reply: Attribution._add_reply,
    ToolResults: Attribution._add_results,
    Prompt: Attribution._add_prompt,
    Compaction: Attribution._add_compaction,
    Ending: Attribution._add_ending,
}


def _item_of(call: Call) -> Item:
    for key in _TARGET_KEYS if isinstance(call.arguments, dict) else ():
        if target := string(at(call.arguments, key)):
            return Item(call.tool or OTHER, target, key)
    return Item(call.tool or OTHER)
