"""The options in force. TOML is parsed once for each version of the file, and the result is cached.

What a mistake hides keeps its last good value, so that a typo never turns a protection off.
"""

from __future__ import annotations

from nazar_statusline import __version__
from nazar_statusline.core.context.turns import MOST_POINTS
from nazar_statusline.core.values import typed_number
from nazar_statusline.options.model import SHOW_MODES, Options
from nazar_statusline.system import codec, files
from nazar_statusline.system.calls import getenv, os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.store.home import Home

LARGEST_FILE = 64 * 1024
_SIXTEEN_COLOURS = ("ansi", "cygwin", "linux", "screen", "vt100", "vt220", "xterm", "xterm-16color", "xterm-color")
NUMBER_VARIABLES = {"spark_width": "CTX_SPARK_WIDTH", "compact_min": "CTX_COMPACT_MIN", "fresh_seconds": "CCT_TTL_SEC"}


def load(home: Home, save_cache: bool = False) -> Options:
    return Options(_from_file(home, save_cache) | from_environment())


def from_environment() -> dict[str, object]:
    """Return the options that variables set. Nonsense in a variable is ignored."""
    values: dict[str, object] = {}
    for option, variable in NUMBER_VARIABLES.items():
        if (value := typed_number(getenv(variable))) is not None:
            values[option] = int(min(value, MOST_POINTS) if option == "spark_width" else value)
    if values.get("fresh_seconds") == 0:  # cc-context-telemetry, whose variable it is, takes that for "unset"
        del values["fresh_seconds"]
    if getenv("NO_COLOR") or (getenv("CTX_NO_COLOR") or "0").lower() not in ("0", "false"):
        values["color"] = False
    if (show := getenv("NAZAR_SHOW")) in SHOW_MODES:
        values["show"] = show
    if getenv("COLORTERM") in ("truecolor", "24bit") or getenv("WT_SESSION"):
        values["colours_available"] = 2**24
    elif getenv("TERM") in _SIXTEEN_COLOURS:
        values["colours_available"] = 16
    return values


def _from_file(home: Home, save_cache: bool) -> dict[str, object]:
    source = files.read(home.options, LARGEST_FILE)
    if source is None:
        if _is_absent(home.options):
            return {}
        return _last_good(home) | {"has_mistake": True, "is_history_in_doubt": True}
    # The cache opens with a digest of what it was made from and of itself, so a stale or damaged one is never used.
    path = f"{home.cache}/options"
    digest, _, cached = (files.read(path) or b"").partition(b"\n")
    if digest == _digest(source, cached) and (values := codec.parse_object(cached)) is not None:
        return values
    return _parsed(home, source, path if save_cache else None)


def _last_good(home: Home) -> dict[str, object]:
    from nazar_statusline.config.parse import still_valid

    return still_valid((files.read_versioned(home.last_good_options) or {}).get("values"))


def _parsed(home: Home, source: bytes, cache_path: str | None) -> dict[str, object]:
    from nazar_statusline.config.parse import hidden_by, may_hide_history_days, parse

    written, mistakes = parse(source)
    good = hidden_by(mistakes, _last_good(home)) | written
    values = good | {
        "has_mistake": bool(mistakes),
        "is_history_in_doubt": may_hide_history_days(source, written, mistakes),
    }
    if cache_path:
        cached = codec.encode(values)
        try:
            files.write_versioned(home.last_good_options, {"values": good})
            files.write(cache_path, _digest(source, cached) + b"\n" + cached)
        except OSError:
            pass  # the options apply all the same, and the capture will log the cause
    return values


def _is_absent(path: str) -> bool:
    """Return whether the user has no options file.

    A link into a dotfiles folder that is not there hides options that we cannot read.
    """
    try:
        os.lstat(path)
    except OSError:
        return True
    return False


def _digest(source: bytes, cached: bytes) -> bytes:
    return b"%x" % (int.from_bytes(b"\0".join((__version__.encode(), source, cached))) % (2**127 - 25))
