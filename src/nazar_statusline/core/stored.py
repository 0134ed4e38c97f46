"""The base of everything that is remembered from one render to the next."""

from __future__ import annotations

from nazar_statusline.core.values import number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Self

    Check = Callable[[object], bool]


class Stored:
    """`FIELDS` names the attributes that are saved, each with the check that its saved value must pass.

    `PARTS` names those that are themselves stored. A list in a field is replaced and never changed, so copies share it.
    """

    FIELDS: dict[str, Check] = {}
    PARTS: tuple[str, ...] = ()

    def dump(self) -> dict[str, object]:
        """Only what differs from the class's defaults, since each saved field is read again on every render."""
        own, defaults, saved = vars(self), type(self), {}
        for name in self.FIELDS:
            if name in own and own[name] != getattr(defaults, name):
                saved[name] = own[name]
        for name in self.PARTS:
            saved[name] = own[name].dump()
        return saved

    def restore(self, saved: object) -> Self:
        """Take the saved values, or none if one is damaged. A missing one keeps its default."""
        if isinstance(saved, dict):
            vars(self).update(self._checked(saved))
            for name in self.PARTS:
                getattr(self, name).restore(saved.get(name))
        return self

    def _checked(self, saved: dict[str, object]) -> dict[str, object]:
        values = {}
        for name, value in saved.items():
            if check := self.FIELDS.get(name):
                if not check(value):
                    return {}
                values[name] = value
        return values

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        for name in self.PARTS:
            setattr(twin, name, getattr(self, name).copy())
        return twin


def is_flag(value: object) -> bool:
    return isinstance(value, bool)


def is_string(value: object) -> bool:
    return isinstance(value, str)


def is_number(value: object) -> bool:
    return number(value) is not None


def is_whole(value: object) -> bool:
    return type(value) is int and 0 <= value <= 1e15


def is_table(value: object) -> bool:
    return isinstance(value, dict)


def list_of(check: Check) -> Check:
    return lambda value: isinstance(value, list) and all(map(check, value))


def optional(check: Check) -> Check:
    return lambda value: value is None or check(value)


def one_of(*allowed: object) -> Check:
    return lambda value: value in allowed


maybe_string, maybe_number, maybe_whole = optional(is_string), optional(is_number), optional(is_whole)
strings = list_of(is_string)
