"""Get the facts that a layout's segments have declared, and no others. Each may fail alone."""

from __future__ import annotations

from nazar_statusline.client import profile
from nazar_statusline.core.values import at, clean, digest, string, text
from nazar_statusline.line import registry
from nazar_statusline.line.facts import Facts
from nazar_statusline.store.error_log import Logged
from nazar_statusline.store.previous import LOOP_MARKER, NO_FURTHER
from nazar_statusline.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.payload import Payload
    from nazar_statusline.line.cell import Entry
    from nazar_statusline.line.facts import Answer
    from nazar_statusline.line.layout import Layout
    from nazar_statusline.recorder import Recorder
    from nazar_statusline.segment_data.command_cache import Ask, Asked, Probe
    from nazar_statusline.workspace.repository import Repository


def gather(recorder: Recorder, layout: Layout, data: bytes, may_start_processes: bool) -> Facts:
    facts = Facts()
    facts.branch = recorder.inputs.branch
    _look_around(facts, recorder, layout.needs)
    _read_on(facts, recorder, layout.needs)
    if layout.needs & {"status", "changes", "command"}:
        facts.answers = _answers(recorder, layout, data, may_start_processes)
    return facts


def _look_around(facts: Facts, recorder: Recorder, needs: set[str]) -> None:
    folder = recorder.inputs.payload.current_dir
    if "status" in needs and recorder.work_tree:
        facts.operation = recorder.work_tree.operation()
    if "path" in needs and folder:
        facts.path = paths.under_home(folder.replace("\\", "/")) or folder
    if "account" in needs:
        facts.account = profile.account_name(recorder.config_dir, recorder.options.accounts)
    if "waiting" in needs:
        with Logged(recorder.home, "segment waiting"):
            facts.waiting = _others_waiting(recorder)


def _others_waiting(recorder: Recorder) -> list[str]:
    from nazar_statusline.client import session_registry
    from nazar_statusline.store import captures, known_accounts

    names = {}
    for other in session_registry.waiting(list(known_accounts.Accounts(recorder.home).config_dirs.values())):
        if other.session_id and other.session_id != recorder.inputs.payload.session_id:
            if other.name:
                capture = None
            else:
                capture = captures.find(recorder.home, other.session_id)
            captured_name = None
            if capture:
                captured_name = text(capture.payload.get("session_name"))
            names[other.session_id] = other.name or captured_name or other.folder_name or clean(other.session_id[:8])
    return list(names.values())


def _read_on(facts: Facts, recorder: Recorder, needs: set[str]) -> None:
    home = recorder.home
    path = recorder.inputs.payload.transcript_path
    if "tokens" in needs and path:
        from nazar_statusline.segment_data.tally import token_totals

        with Logged(home, "segment tokens"):
            facts.tokens = token_totals(home, path)
    if "todo" in needs:
        with Logged(home, "segment todo"):
            facts.todo = _todo_progress(recorder)
    if "today" in needs and recorder.options.keeps_history:
        from nazar_statusline.segment_data.today import cost_today

        with Logged(home, "segment today"):
            facts.today = cost_today(home, recorder.account, recorder.inputs.now)


def _todo_progress(recorder: Recorder) -> tuple[int, int, str | None] | None:
    from nazar_statusline.client import tasks
    from nazar_statusline.segment_data.todo import todo_progress
    from nazar_statusline.transcript.todos import Todos

    payload = recorder.inputs.payload
    listed = tasks.listed(recorder.config_dir, payload.session_id)
    if listed is None:
        if not payload.transcript_path:
            return None
        return todo_progress(recorder.home, payload.transcript_path)
    todos = Todos()
    todos.take_list(listed)
    return todos.progress()


def _answers(recorder: Recorder, layout: Layout, data: bytes, may_start_processes: bool) -> dict[str, Answer]:
    from nazar_statusline.segment_data.command_cache import settle

    asked = _probes(layout, recorder.inputs.payload, recorder.work_tree, data)
    with Logged(recorder.home, "segments"):
        settle(recorder.home, list(asked.values()), may_start_processes)
    return {subject: probe.answer() for subject, probe in asked.items()}


def _probes(layout: Layout, payload: Payload, repository: Repository | None, data: bytes) -> dict[str, Probe]:
    from nazar_statusline.segment_data.command_cache import Probe

    asked = {}
    for entry in layout.entries:
        need = registry.find(entry.name).needs
        if need == "command":
            folder = payload.project_dir or "."
            key = f"{payload.session_id} {folder} {entry.argument}"
            asked[f"command {entry.argument}"] = Probe(key, entry, _command(entry, folder, data))
        elif need in ("status", "changes") and repository:
            # An edit changes none of git's files, but the client counts the lines that it has changed.
            lines = [at(payload.raw, "cost", f"total_lines_{way}") for way in ("added", "removed")]
            hint = None
            if any(lines):
                hint = digest(f"{string(payload.session_id)} {lines}")
            key = f"{need} {repository.root}"
            asked[need] = Probe(key, entry, _git(need, repository), repository.version(), hint)
    return asked


def _git(need: str, repository: Repository) -> Ask:
    def ask(seconds: float) -> Asked | str:
        from nazar_statusline.workspace import git, probes

        if need == "status":
            return git.why_it_cannot_run() or (git.GitJob(repository, git.status, seconds), probes.read_status)
        return git.why_it_cannot_run() or (git.GitJob(repository, git.changes, seconds), probes.read_changes)

    return ask


def _command(entry: Entry, folder: str, data: bytes) -> Ask:
    def ask(seconds: float) -> Asked:
        from nazar_statusline.client import shells
        from nazar_statusline.system.children.job import Job
        from nazar_statusline.workspace import probes

        # A command that calls us must not start itself again.
        job = Job([*shells.arguments(), entry.argument], folder, data, {LOOP_MARKER: NO_FURTHER}, seconds)
        return job, probes.read_first_line

    return ask
