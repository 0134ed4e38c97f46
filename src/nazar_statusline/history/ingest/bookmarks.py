"""Where the reading of a transcript stopped, so that a large one need not be read from its start again."""

import hashlib
import pickle
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nazar_statusline import transcript
from nazar_statusline.core.values import digest
from nazar_statusline.store.home import Home
from nazar_statusline.system import files
from nazar_statusline.transcript.cursor import Cursor
from nazar_statusline.transcript.decoder import Decoder, parse_line
from nazar_statusline.transcript.folds.summary import Summary

_LARGEST_BOOKMARK = 2**30


@dataclass
class Bookmark:
    cursor: Cursor
    decoder: Decoder
    summary: Summary


def load(home: Home, file: files.Version, indexed: Cursor) -> Bookmark | None:
    """Return the file's bookmark, if the index has saved exactly the reading that left it."""
    if not indexed.offset or not indexed.fits(file):
        return None
    data = files.read(_path(home, file), _LARGEST_BOOKMARK)
    if not data or not data.startswith(_shape()):
        return None
    try:
        bookmark: Bookmark = pickle.loads(data.removeprefix(_shape()))
    except Exception:
        return None  # it lies in the cache, and may be damaged
    if bookmark.cursor.dump() == indexed.dump():
        return bookmark
    return None


def save(home: Home, file: files.Version, bookmark: Bookmark) -> None:
    bookmark.summary.start_anew()
    bookmark.decoder.parse = parse_line  # a render can load that one
    with suppress(OSError):
        files.write(_path(home, file), _shape() + pickle.dumps(bookmark))


def _path(home: Home, file: files.Version) -> str:
    return f"{home.results}/bookmark-{digest(file.path)}"


@cache
def _shape() -> bytes:
    """Return a digest of the code whose objects a bookmark holds, so that no other code ever loads it."""
    package = Path(transcript.__path__[0])
    sources = [*sorted(package.rglob("*.py")), package.parent / "core/tokens.py", Path(__file__)]
    return hashlib.blake2b(b"".join(path.read_bytes() for path in sources), digest_size=16).digest()
