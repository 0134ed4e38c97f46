"""A file of the archive: one machine's rows of one UTC day, as gzipped lines of JSON.

Each line is a whole document, and rows merge, so more can be added behind the first without writing that again.
"""

import gzip
import io
import re
import zlib
from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from nazar_statusline.core.values import clean
from nazar_statusline.history import tables
from nazar_statusline.ledger import merging
from nazar_statusline.ledger.costs import totals_by_model
from nazar_statusline.ledger.rows import Count, Name, Readings, Rows, Time

FORMAT = "nazar-ledger"
VERSION = 1
SUFFIX = ".jsonl.gz"
OPENING = f'{{"format":"{FORMAT}"'.encode()
MOST_BYTES = 256 * 1024 * 1024  # unpacked
_COLUMNS = {table.name: merging.facts_of(table.kind) for table in tables.ALL}
_ESCAPE_OF_A_CONTROL = re.compile(r"\\[ubfnrt]")


class Unreadable(Exception):
    """The file is none that we can take. Unless it `is_damaged`, it is somebody else's or a later release's."""

    def __init__(self, reason: str, is_damaged: bool = False) -> None:
        super().__init__(reason)
        self.is_damaged = is_damaged


class _Heading(Struct):
    format: str
    version: int


class Document(_Heading, omit_defaults=True):
    """In a sync folder, `written_at` says how far the machine had come, and `others` when it wrote its latest files."""

    machine: Name
    columns: dict[str, tuple[str, ...]]
    rows: Raw
    name: Name | None = None
    written_at: Time | None = None
    others: Annotated[dict[Name, Time], Meta(max_length=100)] = {}


def document_of(machine: str, by_table: dict[str, list[tuple[Any, ...]]], name: str | None) -> Document:
    """Return a document of these rows. Each has the values of its table's facts, in their order."""
    columns = {table: _COLUMNS[table] for table in by_table}
    return Document(FORMAT, VERSION, machine, columns, Raw(msgspec.json.encode(by_table)), name)


def encode(document: Document) -> bytes:
    return gzip.compress(msgspec.json.encode(document) + b"\n", compresslevel=1, mtime=0)


def decode(data: bytes, most_bytes: int = MOST_BYTES) -> list[tuple[Document, Rows]]:
    """Return a file's documents, each with its rows, or raise Unreadable."""
    if not b"\x1f\x8b".startswith(data[:2]):
        raise Unreadable("it is none of our files", is_damaged=True)
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(most_bytes + 1)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("it is cut short or damaged", is_damaged=True) from None
    if len(unpacked) > most_bytes:
        raise Unreadable(f"it is larger than {most_bytes // 2**20} MiB unpacked")
    if not unpacked:
        raise Unreadable("it is empty", is_damaged=True)
    if not unpacked.startswith(OPENING):
        raise Unreadable("it is none of our files")
    try:
        return [_document(line) for line in unpacked.split(b"\n") if line]
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise Unreadable(f"it is damaged ({str(error)[:80]})", is_damaged=True) from None


def _document(line: bytes) -> tuple[Document, Rows]:
    if msgspec.json.decode(line, type=_Heading).version > VERSION:
        raise Unreadable("a later release wrote it")
    written = line.decode()
    if _ESCAPE_OF_A_CONTROL.search(written) or not written.isprintable():
        line = msgspec.json.encode(_cleaned(msgspec.json.decode(line)))
    document = msgspec.json.decode(line, type=Document)
    if any(names != _COLUMNS.get(table, ())[: len(names)] for table, names in document.columns.items()):
        raise Unreadable("a later release wrote it")
    found = msgspec.json.decode(document.rows, type=Rows)
    _check(found, document.machine)
    return document, found


def _cleaned(value: object) -> object:
    """Return a document without the characters that could steer a terminal. We write none, but others may."""
    if isinstance(value, list):
        return list(map(_cleaned, value))
    if isinstance(value, dict):
        return {key: _cleaned(member) for key, member in value.items()}
    return clean(value) if isinstance(value, str) else value


def _check(found: Rows, machine: str) -> None:
    """Raise ValueError unless the JSON within the rows is sound, and their machines' ids can name a folder."""
    machines = {row.machine for table in tables.ALL for row in getattr(found, table.name)}
    if not all(re.fullmatch(r"[0-9a-f]{8}", one) for one in {machine, *machines}):
        raise ValueError("a machine's id is odd")
    _decode_all((one.sources for one in found.turns), dict[str, Count])
    _decode_all((one.other_windows for one in found.statements), Readings)
    for statement in found.statements:
        if statement.by_model:
            totals_by_model(statement.by_model)


def _decode_all(texts: Iterable[str | None], kind: Any) -> None:
    decoder = msgspec.json.Decoder(kind)
    for one in filter(None, texts):
        decoder.decode(one)
