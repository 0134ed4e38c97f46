"""JSON through the standard library's C routines. Importing `json` itself would double the time of a render."""

from __future__ import annotations

import _json

BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def trim(data: bytes) -> bytes:
    return data.removeprefix(BYTE_ORDER_MARK).strip(b" \t\r\n")


def _refuse(value: object) -> object:
    raise ValueError(f"not JSON: {value!r}")


def _integer(digits: str) -> float:
    # int() refuses thousands of digits, and one odd field must not cost the others.
    return int(digits) if len(digits) < 100 else float(digits)


class _Dialect:
    object_hook = object_pairs_hook = None
    parse_float = float

    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.parse_int = int if strict else _integer
        self.parse_constant = _refuse if strict else float


def parse_object(data: bytes, strict: bool = True) -> dict[str, object] | None:
    """The object that is all of `data`, or None. Unless strict, NaN and broken UTF-8 are let through."""
    try:
        document = trim(data).decode("utf-8", "strict" if strict else "replace")
        value, end = _json.make_scanner(_Dialect(strict))(document, 0)  # type: ignore[arg-type]
    except Exception:  # which one depends on the Python version, and on whether `json` is loaded
        return None
    return value if isinstance(value, dict) and end == len(document) else None


def encode(value: object) -> bytes:
    chunks = _json.make_encoder(None, _refuse, _json.encode_basestring_ascii, None, ":", ",", False, False, False)
    return "".join(chunks(value, 0)).encode()
