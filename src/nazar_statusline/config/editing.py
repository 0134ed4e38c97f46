"""Reading `statusline.toml` for its mistakes, and editing it with its comments and line ends kept."""

import codecs
import tomllib
from contextlib import suppress
from pathlib import Path

import tomlkit

from nazar_statusline.config import spec
from nazar_statusline.config.load import LARGEST_FILE
from nazar_statusline.config.parse import Mistake, parse
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.options.model import TABLES
from nazar_statusline.store.home import Home
from nazar_statusline.system import files

TEMPLATE = b"# Options of nazar-statusline. `nazar-statusline config show` lists them all.\nversion = 1\n"
_UNREADABLE = f"it cannot be read, or is larger than {LARGEST_FILE // 1024} KiB"
_TOML_HINT = 'Texts need quotes, and a table has = in place of a colon, as in ["model", { segment = "git" }]'


def _source(home: Home) -> bytes | None:
    if Path(home.options).exists():
        return files.read(home.options, LARGEST_FILE)
    return TEMPLATE


def mistakes(home: Home) -> list[Mistake]:
    source = _source(home)
    if source is None:
        return [Mistake(_UNREADABLE)]
    return parse(source)[1]


def typed_value(key: str, typed: str) -> object:
    """Parse a typed value: as TOML such as `[75, 90]` if the option takes that, or else as plain text."""
    try:
        option = spec.find(key)
        candidates = [typed]
        with suppress(tomllib.TOMLDecodeError):
            candidates.insert(0, tomllib.loads(f"value = {typed}")["value"])
        for candidate in candidates:
            with suppress(ValueError):
                option.kind.convert(candidate)
                return candidate
        if candidates == [typed] and typed.startswith(("[", "{")):
            raise ValueError(f"{typed!r} is not TOML. {_TOML_HINT}")
        return option.kind.convert(candidates[0])
    except ValueError as error:
        raise Refusal(f"{key}: {error}") from None


def written(value: object) -> str:
    """Return a value as it would stand in the file, on one line."""
    if isinstance(value, dict):
        members = ", ".join(
            f"{tomlkit.key(name).as_string().strip()} = {written(member)}" for name, member in value.items()
        )
        if members:
            return f"{{ {members} }}"
        return "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    return tomlkit.item(value).as_string()


def _as_toml(key: str, value: object) -> object:
    """Return a value for tomlkit to write.

    Rows are laid out one to a line, and a row with tables in it one entry to a line.
    """
    if key != "rows" or not isinstance(value, list):
        return value
    lines = []
    for row in value:
        is_plain = all(isinstance(entry, str) for entry in row) and len(written(row)) < 100
        lines += [f"  {written(row)},"] if is_plain else ["  [", *(f"    {written(entry)}," for entry in row), "  ],"]
    return tomlkit.array("\n".join(["[", *lines, "]"]))


def with_values(home: Home, values: dict[str, object]) -> bytes:
    """Return the file with these keys set. None takes a key out."""
    for mistake in mistakes(home):
        if mistake.key in (None, *TABLES):  # the file as a whole, or the table that a value would go into
            raise Refusal(f"{home.options}: {mistake}. Mend it with `nazar-statusline config edit`.")
    source = _source(home) or b""
    document = tomlkit.parse(source.decode("utf-8-sig").replace("\r\n", "\n"))
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        if value is None:
            (document.get(section, {}) if section else document).pop(name, None)
        else:
            holder = document.setdefault(section, tomlkit.table()) if section else document
            holder[name] = _as_toml(key, value)
    text = tomlkit.dumps(document).replace("\n", "\r\n" if b"\r\n" in source else "\n")
    edited = text.encode("utf-8-sig" if source.startswith(codecs.BOM_UTF8) else "utf-8")
    if len(edited) > LARGEST_FILE:
        raise Refusal(f"the options would be larger than {LARGEST_FILE // 1024} KiB. Nothing was changed.")
    for mistake in parse(edited)[1]:
        if mistake.key is None or mistake.key in values:
            raise Refusal(f"{mistake}. Nothing was changed.")
    return edited
