"""The bundle's bytes: the length of a table of contents, that table, and blocks.

A block is a function that is seldom called, the postponed code of a part, or a part with the paths and stamps of its
sources. The table says where the part of each module lies.
"""

from collections.abc import Callable
from functools import cache

from nazar_statusline.bundle import parts, sources

Stamper = Callable[[list[bytes]], list[tuple[int, int, int]]]


@cache  # `install` needs it twice
def packed(sealed: Callable[[object], bytes], stamps_of: Stamper, length_bytes: int) -> bytes:
    """The arguments come from `boot`, which has to read the result without importing anything."""
    blocks = bytearray()

    def store(value: object) -> tuple[int, int]:
        start = len(blocks)
        blocks.extend(sealed(value))
        return start, len(blocks) - start

    # Stamped before they are read, so that an edit made meanwhile is noticed later.
    paths = {module: bytes(path) for module, path in sources.bundled().items()}
    stamps = dict(zip(paths, stamps_of(list(paths.values())), strict=True))
    contents: dict[str, tuple[int, int]] = {}
    for modules, code, postponed in parts.parts(store):
        own_paths, own_stamps = [paths[module] for module in modules], [stamps[module] for module in modules]
        place = store((code, (modules[0], *store(postponed)), own_paths, own_stamps))
        contents |= dict.fromkeys(modules, place)
    table = sealed(contents)
    return len(table).to_bytes(length_bytes) + table + blocks
