"""One render, from stdin to the line or to the previous command."""

from __future__ import annotations

import sys
import time

from nazar_statusline.client import profile
from nazar_statusline.client import settings as client_settings
from nazar_statusline.core.formats import PLACEHOLDER
from nazar_statusline.core.reading import Reading
from nazar_statusline.core.values import typed_number
from nazar_statusline.options.load import load
from nazar_statusline.options.model import Options
from nazar_statusline.render import output, stdin
from nazar_statusline.render.previous import LOOP_MARKER, previous_command
from nazar_statusline.render.recording import Recorder
from nazar_statusline.store import captures
from nazar_statusline.store.error_log import Logged, log
from nazar_statusline.store.home import Home
from nazar_statusline.system import codec
from nazar_statusline.system.calls import getenv
from nazar_statusline.system.files import LARGEST_INPUT

if sys.platform == "win32":
    from nazar_statusline.render.windows import hand_over
else:
    from nazar_statusline.render.posix import hand_over

_LARGEST_HAND_OVER = 64 * 1024 * 1024


def run(installed_in: str | None = None, record_path: str | None = None, spare_previous: str | None = None) -> None:
    """Does not return."""
    home = Home(installed_in)
    chained = bool(getenv(LOOP_MARKER))  # the previous command has called us: the payload is recorded already
    options, previous = Options(), None
    with Logged(home, "options"):
        options = load(home, save_cache=True)
    with Logged(home, "previous command"):
        if not chained and options.show not in ("own", "none"):
            previous = previous_command(home, record_path)

    data, payload = stdin.receive(_LARGEST_HAND_OVER if previous else LARGEST_INPUT)
    render = _Render(home, options)
    with Logged(home, "record"):
        render.take(data, payload, save=not chained)

    if previous:
        if options.show == "above":
            output.write(render.line() + "\n")
        elif options.show == "before":
            output.write(render.line(shares_row=True) + (options.separator or " | "))
        with Logged(home, "hand-over"):
            hand_over(previous, data, LOOP_MARKER)
    if options.show != "none" and (not previous or options.show == "previous"):
        output.write(render.line() + "\n")
    output.finish()


class _Render:
    def __init__(self, home: Home, options: Options) -> None:
        self.home = home
        self.options = options
        self.padding = 0
        self.recorder: Recorder | None = None

    def take(self, data: bytes, payload: dict[str, object] | None, save: bool) -> None:
        if payload is None:
            save = False
            payload = self._salvage(data)
            if payload is None:
                return
        now, reading, config_dir = time.time(), Reading(payload), profile.config_dir()
        if save:
            with Logged(self.home, "capture"):
                captures.write(self.home, reading.session_id, data, now)
        settings = client_settings.merged(config_dir, reading.project_dir)
        self.padding = client_settings.padding(settings)
        recorder = Recorder(self.home, profile.account_key(config_dir), reading, self.options, now)
        recorder.advance(settings)
        self.recorder = recorder
        if save:
            recorder.save()

    def _salvage(self, data: bytes) -> dict[str, object] | None:
        """Input that is nearly JSON is drawn, but no reader should meet it in a capture."""
        if len(data) > LARGEST_INPUT:
            problem = "the payload is larger than 8 MiB and was not captured"
            output.write(f"nazar-statusline: {problem}\n", output.STDERR)
            log(self.home, "stdin", problem)
            return None
        if data.strip():
            log(self.home, "stdin", f"{len(data)} bytes that are no JSON object were not captured")
        return codec.parse_object(data, strict=False)

    def line(self, shares_row: bool = False) -> str:
        with Logged(self.home, "line"):
            from nazar_statusline.line.draw import draw  # a plain hand-over never needs it
            from nazar_statusline.line.fit import usable_width

            if self.recorder:
                columns = typed_number(getenv("COLUMNS"))
                room = usable_width(int(columns), self.padding) if columns else None
                if room and shares_row:
                    room //= 2
                return draw(
                    self.recorder.figures(), self.options, room, lambda step, error: log(self.home, step, error)
                )
        return PLACEHOLDER
