"""Get the facts that a layout's segments have declared, and no others. Each may fail alone."""

from __future__ import annotations

from nazar_statusline.client import profile
from nazar_statusline.core.values import at, digest, string
from nazar_statusline.line.facts import Facts
from nazar_statusline.render.previous import LOOP_MARKER, NO_FURTHER
from nazar_statusline.store.error_log import Logged
from nazar_statusline.system import paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.core.reading import Reading
    from nazar_statusline.line.facts import Answer
    from nazar_statusline.line.layout import Entry, Layout
    from nazar_statusline.render.answers import Ask, Asked, Question
    from nazar_statusline.render.recording import Recorder
    from nazar_statusline.workspace.repository import Repository


def gather(recorder: Recorder, layout: Layout, payload: bytes, may_start_processes: bool) -> Facts:
    facts = Facts()
    facts.branch = recorder.inputs.branch
    _look_around(facts, recorder, layout.needs)
    _read_on(facts, recorder, layout.needs)
    if layout.needs & {"status", "changes", "command"}:
        facts.answers = _answers(recorder, layout, payload, may_start_processes)
    return facts


def _look_around(facts: Facts, recorder: Recorder, needs: set[str | None]) -> None:
    folder = recorder.inputs.reading.current_dir
    if "status" in needs and recorder.work_tree:
        facts.operation = recorder.work_tree.operation()
    if "path" in needs and folder:
        facts.path = paths.under_home(folder.replace("\\", "/")) or folder
    if "account" in needs:
        facts.account = profile.account_name(recorder.config_dir, recorder.options.accounts)


def _read_on(facts: Facts, recorder: Recorder, needs: set[str | None]) -> None:
    home, path = recorder.home, recorder.inputs.reading.transcript_path
    if needs & {"tokens", "todo"} and path:
        from nazar_statusline.render import transcript_facts

        with Logged(home, "segment tokens"):
            facts.tokens = transcript_facts.token_totals(home, path) if "tokens" in needs else None
        with Logged(home, "segment todo"):
            facts.todo = transcript_facts.todo_progress(home, path) if "todo" in needs else None
    if "today" in needs and recorder.options.keeps_history:
        from nazar_statusline.render.today import cost_today

        with Logged(home, "segment today"):
            facts.today = cost_today(home, recorder.account, recorder.inputs.now)


def _answers(recorder: Recorder, layout: Layout, payload: bytes, may_start_processes: bool) -> dict[str, Answer]:
    from nazar_statusline.render.answers import settle

    questions = _questions(layout, recorder.inputs.reading, recorder.work_tree, payload)
    with Logged(recorder.home, "segments"):
        settle(recorder.home, list(questions.values()), may_start_processes)
    return {subject: question.answer() for subject, question in questions.items()}


def _questions(layout: Layout, reading: Reading, repository: Repository | None, payload: bytes) -> dict[str, Question]:
    from nazar_statusline.render.answers import Question

    questions = {}
    for entry in layout.entries:
        need = entry.segment.needs
        if need == "command":
            folder = reading.project_dir or "."
            key = f"{reading.session_id} {folder} {entry.argument}"
            questions[f"command {entry.argument}"] = Question(key, entry, _command(entry, folder, payload))
        elif need in ("status", "changes") and repository:
            # An edit changes none of git's files, but the client counts the lines that it has changed.
            lines = [at(reading.payload, "cost", f"total_lines_{way}") for way in ("added", "removed")]
            hint = digest(f"{string(reading.session_id)} {lines}") if any(lines) else None
            key = f"{need} {repository.root}"
            questions[need] = Question(key, entry, _git(need, repository.root), repository.version(), hint)
    return questions


def _git(need: str, root: str) -> Ask:
    def ask(seconds: float) -> Asked:
        from nazar_statusline.workspace import questions

        if need == "status":
            return questions.git_job(questions.STATUS, root, seconds), questions.read_status
        return questions.git_job(questions.CHANGES, root, seconds), questions.read_changes

    return ask


def _command(entry: Entry, folder: str, payload: bytes) -> Ask:
    def ask(seconds: float) -> Asked:
        from nazar_statusline.client import shells
        from nazar_statusline.system.jobs import Job
        from nazar_statusline.workspace import questions

        # A command that calls us must not start itself again.
        job = Job([*shells.arguments(), entry.argument], folder, payload, {LOOP_MARKER: NO_FURTHER}, seconds)
        return job, questions.read_first_line

    return ask
