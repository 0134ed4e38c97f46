"""What made a context grow, from one response to the next.

The growth less the model's own output is shared among what came between the two responses, by its length. No
transcript counts the tokens of a single result, so each share is an estimate.
"""

from __future__ import annotations

from nazar_statusline.core.context.turns import trigger_of
from nazar_statusline.core.responses import context_of, is_boundary, model_of
from nazar_statusline.core.values import at, last_part, string, text, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.responses import Record

START, OUTPUT, PROMPTS, OTHER = "start", "output", "prompts", "other"

_NOT_FROM_A_HUMAN = ("<task-notification", "<teammate-message", "<local-command", "<bash-", "[Request interrupted")
_FILE_KEYS = ("file_path", "notebook_path")
_TARGET_KEYS = (*_FILE_KEYS, "command", "pattern", "url", "query", "description", "skill")
_RESULT_OVERHEAD, _IMAGE_CHARACTERS = 100, 6000
# Text runs at 2 to 3 characters a token. Growth beyond 1.5, with some slack, cannot have come from it.
_DENSEST_CHARACTERS, _SLACK_TOKENS = 1.5, 300
_USUAL_CHARACTERS = 2.5


class Item:
    """Something that entered the context: a tool's result, or a prompt. `is_file` says that `target` is a path."""

    __slots__ = ("characters", "is_file", "source", "target", "tokens")

    def __init__(self, source: str, target: str | None = None, is_file: bool = False, characters: int = 0) -> None:
        self.source = source
        self.target = target
        self.is_file = is_file
        self.characters = characters
        self.tokens = 0

    @property
    def file_name(self) -> str | None:
        return text(last_part(self.target)) if self.is_file and self.target else None

    @property
    def cause(self) -> str:
        """The tool and a file's own name, which is all that may be kept of a conversation."""
        return " ".join(filter(None, (self.source, self.file_name)))


class Step:
    """One response of the main conversation. `before` is None for the first one of a context."""

    def __init__(self, record: Record, before: int | None, tokens: int) -> None:
        self.before = before
        self.tokens = tokens
        self.timestamp = record.get("timestamp")
        self.model = model_of(record)
        self.turn = 0
        self.output = 0
        self.items: list[Item] = []
        self.compaction: Compaction | None = None

    @property
    def results(self) -> list[Item]:
        return [item for item in self.items if item.source != PROMPTS]


class Compaction:
    def __init__(self, record: Record) -> None:
        self.trigger = trigger_of(at(record, "compactMetadata", "trigger"))
        self.tokens_before = whole(at(record, "compactMetadata", "preTokens"))
        self.timestamp = record.get("timestamp")


class Attribution:
    """Takes a main transcript's records in the file's order."""

    def __init__(self) -> None:
        self.turn = 0
        self.tokens: int | None = None
        self.compaction: Compaction | None = None  # one that no response has followed yet
        self._seen: set[object] = set()
        self._response: object = None
        self._output = self._output_characters = 0
        self._is_output_final = False
        self._calls: dict[object, Item] = {}
        self._waiting: list[Item] = []
        self._is_prompted = False

    def add(self, record: Record) -> Step | None:
        identity = string(record.get("uuid"))
        if record.get("isSidechain") or (identity and identity in self._seen):
            return None
        self._seen.add(identity)
        if is_boundary(record):
            self.compaction, self.tokens, self._waiting = Compaction(record), None, []
        elif record.get("type") == "user":
            self._add_input(record)
        elif tokens := context_of(record):
            return self._add_response(record, tokens)
        return None

    def step_to(self, tokens: int, record: Record) -> Step:
        """The step to a response of this size, with all that has been waiting for one."""
        step = Step(record, self.tokens, tokens)
        if self._is_prompted or not self.turn:
            self.turn += 1
        step.turn, step.compaction = self.turn, self.compaction
        if self.tokens is not None and tokens > self.tokens:
            self._share(step, tokens - self.tokens)
        self.tokens, self.compaction, self._waiting, self._is_prompted = tokens, None, [], False
        self._output = self._output_characters = 0
        return step

    def _add_response(self, record: Record, tokens: int) -> Step | None:
        message = record["message"]
        identity, step = ("response", string(message.get("id")) or id(record)), None
        if identity != self._response:
            if identity in self._seen and message.get("id"):
                return None  # a late copy of an earlier response
            self._seen.add(identity)
            self._response, step = identity, self.step_to(tokens, record)
        self._output = max(self._output, whole(at(message, "usage", "output_tokens")) or 0)
        self._is_output_final = message.get("stop_reason") is not None
        for block in _blocks(message):
            if block.get("type") == "tool_use":
                self._calls[string(block.get("id"))] = _call(block)
            if not self._is_output_final:
                self._output_characters += _length(block.get("input") or block.get("text") or block.get("thinking"))
        return step

    def _add_input(self, record: Record) -> None:
        message = record.get("message")
        results = [block for block in _blocks(message) if block.get("type") == "tool_result"]
        for block in results:
            item = self._calls.pop(string(block.get("tool_use_id")), None) or Item(OTHER)
            item.characters = _length(block.get("content"))
            self._waiting.append(item)
        if not results:
            self._waiting.append(Item(PROMPTS, characters=_length(at(message, "content"))))
            self._is_prompted = self._is_prompted or _is_from_a_human(record)

    def _share(self, step: Step, growth: int) -> None:
        output = self._output
        if not self._is_output_final:  # older clients never write the real count, so the text stands in for it
            output = max(output, int(self._output_characters / _USUAL_CHARACTERS))
        step.output = min(output, growth)
        weights = [item.characters + _RESULT_OVERHEAD for item in self._waiting]
        explicable = sum(item.characters / _DENSEST_CHARACTERS + _RESULT_OVERHEAD for item in self._waiting)
        shared = min(growth - step.output, int(explicable) + _SLACK_TOKENS)
        total_weight = sum(weights)
        for item, weight in zip(self._waiting, weights, strict=True):
            item.tokens = shared * weight // total_weight
        step.items = self._waiting


def _blocks(message: object) -> list[Record]:
    content = at(message, "content")
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _call(block: Record) -> Item:
    name = text(block.get("name")) or OTHER
    for key in _TARGET_KEYS:
        if target := string(at(block, "input", key)):
            return Item(name, target, is_file=key in _FILE_KEYS)
    return Item(name)


def _length(content: object) -> int:
    if isinstance(content, str):
        return len(content)
    if isinstance(content, list):
        return sum(map(_length, content))
    if isinstance(content, dict):
        return _IMAGE_CHARACTERS if content.get("type") == "image" else sum(map(_length, content.values()))
    return 0


def _is_from_a_human(record: Record) -> bool:
    if record.get("isMeta") or record.get("isCompactSummary"):
        return False
    message = record.get("message")
    texts = (string(block.get("text")) for block in _blocks(message))
    opening = string(at(message, "content")) or next(filter(None, texts), "")
    return not opening.lstrip().startswith(_NOT_FROM_A_HUMAN)
