"""An index of recorded transcripts, for the back-tests. Run those with the Python that has the package installed."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from nazar_statusline.history.database import Database, open_to_read
from nazar_statusline.store.home import Home


def folder_to_test_on(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("projects", type=Path, help="a `projects` folder of transcripts")
    return Path(parser.parse_args().projects).resolve(strict=True)


@contextmanager
def index_of(projects: Path) -> Iterator[Database]:
    """Read the transcripts into a scratch home, and open its index."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, ".claude").mkdir()
        Path(home, ".claude/projects").symlink_to(projects)
        command = [sys.executable, "-m", "nazar_statusline", "usage"]
        subprocess.run(command, env={"HOME": home, "PATH": os.defpath}, stdout=subprocess.DEVNULL, check=True)
        with closing(open_to_read(Home(f"{home}/.nazar").index)) as database:
            yield database
