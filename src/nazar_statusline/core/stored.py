"""The base of everything that is remembered from one render to the next."""

from __future__ import annotations

from nazar_statusline.core.values import number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Check = Callable[[object], bool]


class Stored:
    """`FIELDS` names the attributes that are saved, each with the check that its saved value must pass."""

    FIELDS: dict[str, Check] = {}

    def dump(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.FIELDS}

    def restore(self, saved: object) -> None:
        """Take the saved values, or none if one is damaged. A missing one keeps its default."""
        if not isinstance(saved, dict):
            return
        present = [name for name in self.FIELDS if name in saved]
        if all(self.FIELDS[name](saved[name]) for name in present):
            for name in present:
                setattr(self, name, saved[name])


def is_flag(value: object) -> bool:
    return isinstance(value, bool)


def is_string(value: object) -> bool:
    return isinstance(value, str)


def is_number(value: object) -> bool:
    return number(value) is not None


def is_whole(value: object) -> bool:
    return isinstance(value, int) and is_number(value)


def optional(check: Check) -> Check:
    return lambda value: value is None or check(value)


def list_of(check: Check) -> Check:
    return lambda value: isinstance(value, list) and all(map(check, value))


def one_of(*allowed: object) -> Check:
    return lambda value: value in allowed
