"""The ledger's one rule, for dollars and for points of the quota alike."""

from collections.abc import Sequence


def share_out(added: float, sizes: Sequence[float]) -> list[float]:
    """Share what was added between two statements among the responses between them, by their price or weight."""
    whole = sum(sizes)
    if not whole:
        return [added / len(sizes) for _ in sizes]
    return [added * size / whole for size in sizes]
