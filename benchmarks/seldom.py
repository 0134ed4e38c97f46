"""Rewrite `bundle/seldom.txt`: replay the real client's recorded payloads, and note which functions they call.

Run it with the Python of an environment that has this checkout installed. A list that is out of date costs only time.
"""

import itertools
import json
import random
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import transcripts
from homes import Home

from nazar_statusline.bundle import parts, sources

_CHECKOUT = Path(__file__).resolve().parent.parent
_LIST = _CHECKOUT / "src/nazar_statusline/bundle/seldom.txt"
_RECORDINGS = sorted((_CHECKOUT / "tests/fixtures/recordings").glob("*.jsonl"))
# Loading a function by itself costs about four times as much as loading it with its module.
_SELDOM = 1 / 4
_HEADER = """\
# Functions that are loaded on their first call, as few renders call them. Written by benchmarks/seldom.py.
"""
# Each is a previous command and an options file.
# Most people keep the default line or their previous one, so those two count more.
_LAYOUTS = [
    *[(None, "")] * 3,
    *[("true", "")] * 3,
    (None, 'preset = "full"'),
    (None, 'preset = "dev"'),
    (None, 'rows = [["model", "context", "tokens", "todo", "today"]]'),
]
# It runs one job at the recorded time, and prints each function of ours as it is called.
_TRACED = """
import importlib, os, sys, time
package, job, now, *arguments = sys.argv[1:]
time.time = lambda: float(now)
report = os.dup(2)  # the supervisor of git and commands gives up its stderr
def note(frame, event, _):
    if event == "call" and frame.f_code.co_filename.startswith(package):
        os.write(report, f"{frame.f_code.co_filename[len(package) + 1:]} {frame.f_code.co_qualname}\\n".encode())
sys.path.append(os.path.dirname(package))
sys.setprofile(note)
importlib.import_module("nazar_statusline.render." + job).run(*arguments)
"""


def _calls(home: Home, job: str, now: float, sent: str) -> set[str]:
    arguments = [sys.executable, "-I", "-S", "-c", _TRACED, str(sources.PACKAGE), job, str(now), str(home.nazar)]
    arguments += [str(home.nazar / "statusline/chain.json")] if job == "status_line" else []
    done = subprocess.run(arguments, input=sent, env=home.environment, capture_output=True, text=True, check=True)
    return set(done.stderr.splitlines())


def _replayed(home: Home, recording: Path, with_hook: bool) -> Iterator[set[str]]:
    lines = transcripts.lines("live", 0, random.Random(0))
    for frame in map(json.loads, recording.read_text().splitlines()):
        payload = json.loads(frame["stdin"].replace("/home/user/project", str(home.path / "shop")))
        payload["transcript_path"] = str(home.transcript)
        with home.transcript.open("a", encoding="utf-8") as file:
            file.writelines(itertools.islice(lines, 4))
        yield _calls(home, "status_line", frame["at"], json.dumps(payload))
        if with_hook:
            event = {"session_id": payload["session_id"], "hook_event_name": "PostToolUse"}
            yield _calls(home, "guard_hook", frame["at"], json.dumps(event))


def _counted(scratch: Path) -> Counter[str]:
    """In how many runs each function was called. Loading a module counts as a call of its `<module>`."""
    runs: Counter[str] = Counter()
    for number, ((previous, options), recording) in enumerate(itertools.product(_LAYOUTS, _RECORDINGS)):
        home = Home(scratch, str(number))
        home.install(previous=previous)
        if options:
            (home.nazar / "statusline.toml").write_text(options)
        for calls in _replayed(home, recording, with_hook="full" in options):
            runs.update(calls)
    return runs


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "product").symlink_to(sys.prefix)
        runs = _counted(Path(scratch))
    trees = {module: sources.tree(module) for module in sources.bundled()}
    for_recording, for_drawing, *_ = parts.grouped(trees)
    lines = []
    for module, file in sources.bundled().items():
        path, start = file.relative_to(sources.PACKAGE).as_posix(), f"{module}: "
        loads = runs[f"{path} <module>"]
        # Any other module is loaded for a purpose, such as a segment, and its users should not pay for the average.
        least = _SELDOM * loads if module in for_recording + for_drawing else min(loads, 1)
        names = [name.removeprefix(".") for name, _ in sources.functions_in(trees[module], "")]
        seldom = " ".join(name for name in names if runs[f"{path} {name}"] < least)
        lines += textwrap.wrap(seldom, 120, initial_indent=start, subsequent_indent=start)
    _LIST.write_text(_HEADER + "".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
