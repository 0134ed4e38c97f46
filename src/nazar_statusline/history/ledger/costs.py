"""Each response's cost: its share of what the client stated, or else its price."""

from collections import defaultdict
from typing import NamedTuple

from nazar_statusline.core import models, prices
from nazar_statusline.core.sharing import share_out
from nazar_statusline.history.ledger.statements import Addition, Ending, Entry


class Unmatched(NamedTuple):
    """A stated amount without a response, as for a session's title. It stays at its statement's time."""

    time: float
    model: str | None
    cost: float | None


class Costs:
    """Takes the additions of one session. `stated` is by the response's row id."""

    def __init__(self, endings: list[Ending]) -> None:
        self.stated: dict[int, float] = {}
        self.unmatched: list[Unmatched] = []
        self._guessed: set[str] = set()
        self._vouched_for: set[str] = set()
        for ending in endings:
            names = set(map(models.plain_name, ending.by_model))
            if ending.has_unknown_model:  # it does not say which, and an old client does not know a new model
                self._guessed |= {name for name in names if not _is_known_claude(name)} or names
            elif ending.has_unknown_model is not None:
                self._vouched_for |= names

    def add(self, addition: Addition) -> None:
        if addition.by_model:
            self._add_by_model(addition)
            return
        used = {entry.model for entry in addition.entries} or {addition.model}
        if not any(map(self._is_guessed, used)):
            self._share(addition.dollars, addition.entries, addition.time, addition.model)
        elif not addition.entries:
            self.unmatched.append(Unmatched(addition.time, addition.model, None))

    def _is_guessed(self, model: str | None) -> bool:
        """Return whether the client has priced this model as another, since it does not know it."""
        name = models.plain_name(model or "")
        if name in self._guessed:
            return True
        is_other_vendors = bool(prices.rates_of(model)) and not models.is_claude(name)
        return is_other_vendors and name not in self._vouched_for

    def _add_by_model(self, addition: Addition) -> None:
        amounts: dict[str, float] = defaultdict(float)
        parts = share_out(addition.dollars, list(addition.by_model.values()))
        for model, dollars in zip(addition.by_model, parts, strict=True):
            amounts[models.plain_name(model)] += dollars
        groups: dict[str, list[Entry]] = defaultdict(list)
        for entry in addition.entries:
            groups[models.plain_name(entry.model or "")].append(entry)
        # A gateway can answer with another model than was asked for. Then the names say nothing.
        if not groups.keys() <= amounts.keys():
            if not any(map(self._is_guessed, amounts)):
                self.add(addition._replace(by_model={}))
            return
        for name, dollars in amounts.items():
            self.add(Addition(addition.time, dollars, name, {}, groups[name]))

    def _share(self, dollars: float, entries: list[Entry], moment: float, model: str | None) -> None:
        if not entries:
            self.unmatched.append(Unmatched(moment, model, dollars))
            return
        for entry, share in zip(entries, share_out(dollars, [entry.size for entry in entries]), strict=True):
            self.stated[entry.row_id] = share


def _is_known_claude(name: str) -> bool:
    return models.is_claude(name) and bool(prices.rates_of(name))
