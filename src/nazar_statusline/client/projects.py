"""Where the client keeps its transcripts: `<config dir>/projects/<folder>/<session id>.jsonl`, and subagents' below."""

import os
import re
from collections.abc import Iterator

from nazar_statusline.system import files

SUFFIX = ".jsonl"


def every_transcript(config_dir: str) -> Iterator[str]:
    for folder, _, names in os.walk(f"{config_dir}/projects"):
        yield from (f"{folder}/{name}".replace("\\", "/") for name in names if name.endswith(SUFFIX))


def is_subagents(path: str) -> bool:
    return path.rpartition("/")[2].startswith("agent-") or "/subagents/" in path.rpartition("/projects/")[2]


def session_id_of(path: str) -> str:
    return os.path.basename(path).removesuffix(SUFFIX)


def session_transcripts(config_dir: str, folder: str | None = None) -> list[str]:
    """Of every session, or of those that were started in this folder. The latest comes first."""
    projects = f"{config_dir}/projects"
    names = [re.sub("[^a-zA-Z0-9]", "-", folder)] if folder else files.names(projects)
    paths = [f"{projects}/{name}/{file}" for name in names for file in files.names(f"{projects}/{name}")]
    found = [path for path in paths if path.endswith(SUFFIX) and not is_subagents(path) and files.regular_size(path)]
    return sorted(found, key=lambda path: files.modified_at(path) or 0, reverse=True)
