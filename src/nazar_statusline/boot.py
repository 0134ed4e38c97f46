"""Where a launcher enters."""

from __future__ import annotations


def main(job: str, home: str, record_path: str = "") -> None:
    """Does not return, unless by raising: then the package is damaged, and the launcher falls back."""
    if job == "hook":
        from nazar_statusline.render import hook

        hook.run(home)
    else:
        from nazar_statusline.render import status_line

        status_line.run(home, record_path)


def prepare(home: str) -> None:
    pass
