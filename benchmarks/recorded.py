"""An index of recorded transcripts, for the back-tests. Run those with the Python that has the package installed."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from nazar_statusline.core import prices
from nazar_statusline.core.formats import HOUR
from nazar_statusline.history.database import Database, open_to_read
from nazar_statusline.store.home import Home


class Work(NamedTuple):
    """One response. `output_weight` is a part of its `weight`."""

    time: float
    session: str
    weight: float
    output_weight: float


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


def work_by_project(projects: Path) -> list[list[Work]]:
    """Return the responses of each project's folder, in the order of time."""
    project_of = {path.stem: path.parent.name for path in projects.glob("*/*")}
    found: dict[str, list[Work]] = defaultdict(list)
    with index_of(projects) as database:
        query = "SELECT session, time, weight, model, output FROM responses WHERE weight > 0 ORDER BY time"
        for session, moment, weight, model, output in database.execute(query):
            work = Work(moment, session, weight, prices.weight(model, 0, output=output))
            found[project_of.get(session, session)].append(work)
    return list(found.values())


def windows_of(series: list[Work]) -> Iterator[list[Work]]:
    """Cut the work into windows, each of which begins with the first response after the last one's end."""
    window: list[Work] = []
    for work in series:
        if window and work.time >= window[0].time + 5 * HOUR:
            yield window
            window = []
        window.append(work)
    yield window
