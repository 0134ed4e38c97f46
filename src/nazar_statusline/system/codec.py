"""JSON for the render path. Importing `json` would double the time of a render, so we call its C routines.

They are private, and change between Pythons. Whatever they cannot do is done again by `json` itself, so that only
`json` ever decides that an input is bad.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def trim(data: bytes) -> bytes:
    return data.removeprefix(BYTE_ORDER_MARK).strip(b" \t\r\n")


def _refuse(value: object) -> object:
    raise ValueError(f"not JSON: {value!r}")


def _integer(digits: str) -> float:
    # int() refuses thousands of digits, and one odd field must not cost the others.
    if len(digits) < 100:
        return int(digits)
    return float(digits)


class _Dialect:
    """What the C scanner asks of a decoder."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = float
    parse_int = int
    parse_constant = staticmethod(_refuse)


try:
    import _json

    _scan: Any = _json.make_scanner(_Dialect())  # type: ignore[arg-type]
except Exception:
    _scan = None


def parse_object(data: bytes, strict: bool = True) -> dict[str, object] | None:
    """Return the object that is all of `data`, or None. Unless strict, NaN and broken UTF-8 are let through."""
    data = trim(data)
    if not (data.startswith(b"{") and data.endswith(b"}")):
        return None
    try:
        document = data.decode()
        value, end = _scan(document, 0)
        if end == len(document) and isinstance(value, dict):
            return value
    except Exception:
        pass
    return _parse_slowly(data, strict)


def _parse_slowly(data: bytes, strict: bool) -> dict[str, object] | None:
    import json

    try:
        if strict:
            value = json.loads(data.decode(), parse_constant=_refuse)
        else:
            value = json.loads(data.decode(errors="replace"), strict=False, parse_int=_integer)
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict):
        return None
    return value


def encode(value: object) -> bytes:
    try:
        chunks = _json.make_encoder(None, _refuse, _json.encode_basestring_ascii, None, ":", ",", False, False, False)
        return "".join(chunks(value, 0)).encode()
    except Exception:
        import json

        return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()
