"""Write the screens in the docs from real output: each block that begins with `$ nazar-statusline`.

They come from a made-up fortnight in a scratch home, with a clock that stands on a Wednesday afternoon.
"""

import calendar
import re
import shlex
import sys
import tempfile
import textwrap
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

from support.history import record, write_history
from support.home import CHECKOUT, Home
from support.payloads import payload
from support.transcripts import line, prompt, response, result, used, write_transcript

from nazar_statusline.client.profile import account_key
from nazar_statusline.core.formats import DAY, HOUR, MINUTE

_MONDAY = calendar.timegm((2026, 9, 21, 0, 0, 0))
_TODAY = _MONDAY + 2 * DAY
_WINDOW = _TODAY + 14 * HOUR + 10 * MINUTE
_NOW = _TODAY + 17 * HOUR
_OPUS, _SONNET = "claude-opus-5-6", "claude-sonnet-5-6"
_COLUMNS = 110
_SCREEN = re.compile(r"(```text\n\$ nazar-statusline (.*)\n)(?:.*\n)*?(```)")


def _work(name: str, began: float, start: int, model: str, version: str, prompts: int = 8) -> list[str]:
    lines = []
    for turn in range(prompts):
        fields = {"at": began + turn * 4 * MINUTE, "session": name, "version": version}
        written, read = (2500, start + 4000 * turn) if turn else (start, 0)
        lines.append(prompt("Go on. " * 900, **fields))
        lines.append(used(f"{name}-{turn}", 4, written, read, 1500, model=model, split=(0, written), **fields))
    return lines


def _make_a_fortnight(home: Home) -> None:
    for number in range(2, 29):
        is_recent = number < 14
        start, version = (45_000, "2.1.360") if number < 16 else (20_000, "2.1.352")
        model = _OPUS if is_recent and number % 4 == 0 else _SONNET
        name = f"{number:08}"
        write_transcript(home, *_work(name, _NOW - number * DAY / 2 + HOUR, start, model, version), session=name)
    lines = _work("checkout", _WINDOW, 45_000, _SONNET, "2.1.360", prompts=20)
    fields = {"at": _WINDOW + 145 * MINUTE, "session": "checkout"}
    lines += [prompt("Back.", **fields), used("back", 4, 125_000, 0, 1500, model=_SONNET, split=(0, 125_000), **fields)]
    write_transcript(
        home, line("custom-title", _WINDOW, "checkout", customTitle="checkout bug"), *lines, session="checkout"
    )
    _make_invoices(home)
    readings = (_MONDAY + 20 * HOUR, 9, 22), (_TODAY - 4 * HOUR, 9, 40), (_WINDOW + 2, 6, 41), (_NOW - MINUTE, 90, 55)
    for moment, five_hour, seven_day in readings:
        quota = {"seven_day": [seven_day, _MONDAY + 7 * DAY]}
        if moment > _WINDOW:
            quota["five_hour"] = [five_hour, _WINDOW + 5 * HOUR]
        account = account_key(str(home.settings.parent))
        write_history(home, [record(moment, session="checkout", account=account, tokens=None, quota=quota)])


def _make_invoices(home: Home) -> None:
    fields = {"at": _WINDOW + 150 * MINUTE, "session": "invoices", "cwd": "/work/billing"}
    call = "call", "Read", {"file_path": "/work/billing/src/schema.sql"}
    lines = (
        *(line("custom-title", customTitle="invoices", **fields), prompt("Plan the invoices.", **fields)),
        response("plan", 20_000, 900, [call], _SONNET, **fields),
        result("call", "create table\n" * 9000, **fields),
        used("draft", 4, 36_900, 19_990, 2000, model=_SONNET, **fields),
    )
    write_transcript(home, *lines, session="invoices", folder="-work-billing")
    for agent in range(3):
        helper = used(
            f"h{agent}", 4, 14_000, 0, 2000, model=_OPUS, isSidechain=True, attributionAgent="Explore", **fields
        )
        write_transcript(home, helper, session=f"invoices/subagents/agent-{agent}", folder="-work-billing")


def _as_shown(output: str) -> str:
    rows = (textwrap.fill(row.rstrip(), _COLUMNS, break_on_hyphens=False) for row in output.splitlines())
    return "\n".join(rows) + "\n"


def generated(scratch: Path) -> dict[Path, str]:
    home = Home(scratch / "home")
    _make_a_fortnight(home)
    home.set_clock(_NOW)
    limits = {
        "five_hour": {"used_percentage": 90, "resets_at": _WINDOW + 5 * HOUR},
        "seven_day": {"used_percentage": 55, "resets_at": _MONDAY + 7 * DAY},
    }
    home.line_at(_NOW - 20 - time.time(), payload(0, session="idle", rate_limits=limits))

    def screen(found: re.Match[str]) -> str:
        return found[1] + _as_shown(home.run(*shlex.split(found[2]))) + found[3]

    pages = CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))
    return {page: _SCREEN.sub(screen, page.read_text("utf-8")) for page in pages}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for path, text in generated(Path(folder)).items():
            path.write_text(text, "utf-8")
