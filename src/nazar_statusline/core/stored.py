"""The base of everything that is remembered from one render to the next."""

from __future__ import annotations

from nazar_statusline.core.values import number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Self

    Check = Callable[[object], bool]


class Stored:
    """An object that is saved as JSON. A list in a field is replaced and never changed, so copies can share it."""

    FIELDS: dict[str, Check] = {}  # the attributes that are saved, each with the check that its value must pass
    SAVED_AS: dict[str, str] = {}  # the key of an attribute, where that is not its name
    PARTS: tuple[str, ...] = ()  # the attributes that are themselves stored, each under its name
    INLINE_PARTS: tuple[str, ...] = ()  # the same, with their keys among ours
    _NAMES_BY_KEY: dict[str, str] = {}

    def __init_subclass__(cls) -> None:
        cls._NAMES_BY_KEY = {cls.SAVED_AS.get(name, name): name for name in cls.FIELDS}

    def dump(self) -> dict[str, object]:
        """Return only what differs from the class's defaults, since every render reads each saved field again."""
        own = vars(self)
        defaults = type(self)
        saved = {}
        for key, name in self._NAMES_BY_KEY.items():
            if name in own and own[name] != getattr(defaults, name):
                saved[key] = own[name]
        for name in self.INLINE_PARTS:
            saved.update(own[name].dump())
        for name in self.PARTS:
            saved[name] = own[name].dump()
        return saved

    def restore(self, saved: object) -> Self:
        """Take the saved values, or none if one is damaged. A missing one keeps its default."""
        if isinstance(saved, dict):
            vars(self).update(self._checked(saved))
            for name in self.INLINE_PARTS:
                getattr(self, name).restore(saved)
            for name in self.PARTS:
                getattr(self, name).restore(saved.get(name))
        return self

    def _checked(self, saved: dict[str, object]) -> dict[str, object]:
        values = {}
        for key, name in self._NAMES_BY_KEY.items():
            if key in saved:
                if not self.FIELDS[name](saved[key]):
                    return {}
                values[name] = saved[key]
        return values

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        for name in self.INLINE_PARTS + self.PARTS:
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


maybe_string = optional(is_string)
maybe_number = optional(is_number)
maybe_whole = optional(is_whole)
strings = list_of(is_string)
