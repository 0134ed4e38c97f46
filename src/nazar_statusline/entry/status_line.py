"""One render, from stdin to the line or to the previous command."""

from __future__ import annotations

import sys
import time

from nazar_statusline.client import settings
from nazar_statusline.config.load import load
from nazar_statusline.core.context.policy import policy_of
from nazar_statusline.core.formats import PLACEHOLDER
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.step import Inputs
from nazar_statusline.core.values import text, typed_number
from nazar_statusline.entry import index_upkeep, output, stdin
from nazar_statusline.options.model import Options
from nazar_statusline.recorder import Recorder
from nazar_statusline.store import captures, previous
from nazar_statusline.store.error_log import Logged, log
from nazar_statusline.store.home import Home
from nazar_statusline.system import codec, files
from nazar_statusline.system.calls import getenv
from nazar_statusline.system.files import LARGEST_INPUT

if sys.platform == "win32":
    from nazar_statusline.entry.windows import hand_over
else:
    from nazar_statusline.entry.posix import hand_over

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.figures import Figures
    from nazar_statusline.line.facts import Facts
    from nazar_statusline.line.layout import Layout

_LARGEST_HAND_OVER = 64 * 1024 * 1024


def run(installed_in: str | None = None, record_path: str | None = None, spare_previous: str | None = None) -> None:
    """Do one render, and exit."""
    home = Home(installed_in)
    depth = previous.depth()  # above 0, a command that we started has called us, and the payload is recorded already
    options = Options()
    command = None
    with Logged(home, "options"):
        options = load(home, save_cache=True)
    if options.show not in ("own", "none"):
        command = None if depth else spare_previous
        with Logged(home, "previous command"):
            command = previous.previous_command(home, record_path, spare_previous)
    show = "previous" if depth and command else options.show

    data, sent = stdin.receive(_LARGEST_HAND_OVER if command else LARGEST_INPUT)
    render = _Render(home, options, data, is_outermost=not depth)
    with Logged(home, "record"):
        render.take(sent, will_draw=show != "none" and not (command and show == "previous"))

    variables = {previous.LOOP_MARKER: str(depth + 1)}
    if command and show in ("above", "before"):
        output.write(render.beside(command, variables, shares_a_row=show == "before"))
    elif show != "none":
        if command:
            with Logged(home, "hand-over"):
                hand_over(command, data, variables)
        output.write(render.line() + "\n")
    output.finish()


class _Render:
    def __init__(self, home: Home, options: Options, data: bytes, is_outermost: bool) -> None:
        self.home = home
        self.options = options
        self.data = data
        self.is_outermost = is_outermost
        self.padding = 0
        self.figures: Figures | None = None
        self._layout: Layout | None = None

    def take(self, sent: dict[str, object] | None, will_draw: bool) -> None:
        save = self.is_outermost and sent is not None
        if sent is None and (sent := self._salvage()) is None:
            return
        inputs = Inputs(Payload(sent), self.options, time.time())
        payload = inputs.payload
        if save:
            with Logged(self.home, "capture"):
                captures.write(self.home.captures, payload.session_id, self.data, inputs.now)
        self.recorder = recorder = Recorder(self.home, self.options, inputs)
        root = recorder.repository.main_root() if recorder.repository else None
        client_settings = settings.merged(recorder.config_dir, payload.project_dir, root)
        self.padding = settings.padding(client_settings)
        inputs.pid = text(getenv("CLAUDE_PID"))
        inputs.policy = policy_of(client_settings, getenv, payload.model_id)
        needs: set[str] = set()
        if will_draw:
            with Logged(self.home, "line"):
                needs = self.layout().needs
        self.figures = recorder.record(save, wants_cause="cause" in needs)
        if recorder.outcome:
            with Logged(self.home, "index"):
                index_upkeep.keep_up(self.home, self.options, recorder.outcome, recorder.config_dir, "today" in needs)

    def _salvage(self) -> dict[str, object] | None:
        """Parse what can be had of bad input.

        Input that is nearly JSON is drawn, but no reader should meet it in a capture.
        """
        if len(self.data) > LARGEST_INPUT:
            problem = "the payload is larger than 8 MiB and was not captured"
            output.write(f"nazar-statusline: {problem}\n", output.STDERR)
            log(self.home, "stdin", problem)
            return None
        if self.data.strip():
            log(self.home, "stdin", f"{len(self.data)} bytes that are no JSON object were not captured")
        return codec.parse_object(self.data, strict=False)

    def layout(self) -> Layout:
        from nazar_statusline.line.layout import Layout  # a plain hand-over never needs it

        self._layout = self._layout or Layout(self.options)
        return self._layout

    def line(self, shares_last_row: bool = False) -> str:
        with Logged(self.home, "line"):
            from nazar_statusline.line.draw import draw
            from nazar_statusline.line.fit import usable_width

            if self.figures:
                facts = self._facts()
                columns = typed_number(getenv("COLUMNS"), 10_000)
                room = usable_width(int(columns), self.padding) if columns else None
                return draw(self.figures, facts, self.layout(), room, self._report, shares_last_row)
        return PLACEHOLDER

    def _facts(self) -> Facts:
        """Return what the segments need beyond the figures. Those of the default layout need nothing."""
        from nazar_statusline.line.facts import Facts

        facts = Facts()
        if self.layout().needs_facts:
            from nazar_statusline.segment_data.gather import gather

            facts = gather(self.recorder, self.layout(), self.data, may_start_processes=self.is_outermost)
        if self._may_have_a_model_limit():
            with Logged(self.home, "model limits"):
                from nazar_statusline.segment_data.model_limits import near_limits

                facts.model_limits = near_limits(self.recorder)
        return facts

    def _may_have_a_model_limit(self) -> bool:
        has_a_note = files.size(self.home.plan_of(self.recorder.account)) is not None
        return has_a_note or "fable" in (self.recorder.inputs.payload.model_id or "")

    def beside(self, command: str, variables: dict[str, str], shares_a_row: bool) -> str:
        """Return our line, and below or behind it the previous command's if that has one."""
        from nazar_statusline.entry.previous_line import previous_line

        theirs = ""
        session_id = self.figures.payload.session_id if self.figures else None
        with Logged(self.home, "previous command"):
            theirs = previous_line(self.home, command, self.data, variables, session_id)
        if shares_a_row and theirs.strip():
            return self.line(shares_last_row=True) + (self.options.separator or " | ") + theirs
        return f"{self.line()}\n{theirs}"

    def _report(self, step: str, error: Exception) -> None:
        log(self.home, step, error)
