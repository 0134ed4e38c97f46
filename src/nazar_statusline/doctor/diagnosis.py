"""Why a line is blank or a capture is missing."""

import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nazar_statusline.config.load import load
from nazar_statusline.core.formats import DAY
from nazar_statusline.doctor import plugin_state
from nazar_statusline.doctor.blockers import client_faults
from nazar_statusline.doctor.installation import Fault, status
from nazar_statusline.history import index
from nazar_statusline.history.sync_folder import SyncFolder
from nazar_statusline.install import ownership, trial_run
from nazar_statusline.install.trial_run import Trial
from nazar_statusline.segment_data.command_cache import GIT_FAILED
from nazar_statusline.sessions import sample
from nazar_statusline.store.home import Home
from nazar_statusline.system import files, timestamps

_SLOW_SECONDS = 1


@dataclass(frozen=True)
class Diagnosis:
    faults: list[Fault]
    trial: Trial | None


def diagnose(home: Home, config_dir: str) -> Diagnosis:
    found = status(home, config_dir)
    try:
        folder = Path.cwd().as_posix()
    except FileNotFoundError:
        problem = "the current folder has been deleted, and the client cannot start a status line in such a folder"
        return Diagnosis(
            [*found.faults, Fault("folder", problem, "Go to a folder that exists, and start again.")], None
        )
    faults = [*found.faults, *client_faults(found, config_dir, folder), *_unwritable(home), *_logged(home)]
    faults += filter(None, [plugin_state.fault(home, config_dir)])
    faults += _sync_faults(home, config_dir)
    faults += [Fault("index", problem, fix) for problem, fix in index.faults(home)]
    if not found.command or not (found.installed or ownership.is_any_copy_of_ours(found.command)):
        if not any(fault.check == "settings" for fault in faults):
            problem = f"nazar-statusline is not installed in {found.settings_path}"
            faults.insert(0, Fault("installed", problem, "Run `nazar-statusline install`."))
        return Diagnosis(faults, None)
    result, captured, logged = _try_out(found.command, home, config_dir, folder)
    show = load(home).show
    if show in ("own", "none"):
        previous = None
    else:
        previous = os.environ.get("CCT_WRAP") or found.previous_command
    faults += _misbehaved(result, previous, silent=show == "none")
    faults += map(_segment_fault, dict.fromkeys(logged))
    if not captured and not found.faults:
        faults.append(Fault("capture", "the command captured nothing", "Install the package again, then `install`."))
    return Diagnosis(faults, result)


def _try_out(command: str, home: Home, config_dir: str, folder: str) -> tuple[Trial, bool, list[str]]:
    """Run the installed command once.

    The launcher still finds its own record, while all that the render writes goes to a scratch folder.
    """
    payload = sample.payload(time.time(), folder=folder)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        scratch_home = Home(scratch, is_movable=False)
        with suppress(OSError):
            files.write(scratch_home.options, files.read(home.options) or b"")
        variables = {"NAZAR_HOME": scratch, "CLAUDE_CONFIG_DIR": config_dir, "COLUMNS": "120", "LINES": "40"}
        result = trial_run.run(command, json.dumps(payload).encode() + b"\n", variables)
        logged = [entry.partition(" ")[2] for entry in _entries(scratch_home)]
        return result, Path(scratch_home.captures, f"{payload['session_id']}.json").exists(), logged


def _segment_fault(entry: str) -> Fault:
    if entry.startswith(GIT_FAILED):
        return Fault(
            "git", entry, "Mend that, until `git status` works in this folder. The line shows `git ?` meanwhile."
        )
    return Fault("segment", entry, "Mend it with `nazar-statusline config edit`.")


def _entries(home: Home) -> list[str]:
    return (files.read(home.error_log) or b"").decode(errors="replace").splitlines()


def _misbehaved(result: Trial, previous: str | None, silent: bool) -> Iterator[Fault]:
    if previous:
        check = "previous"
        who = f"the previous command `{previous}`"
    else:
        check = "command"
        who = "the command"
    fix = "Run `nazar-statusline install`."
    if previous:
        fix = "Mend it, or show our line alone with `nazar-statusline config set show own`."
    if result.exit_code is None:
        yield Fault(check, f"{who} is slow: it had not finished after {trial_run.TIMEOUT_SECONDS} s", fix)
        return
    if result.exit_code:
        said = f": {result.errors.splitlines()[-1]}" if result.errors else ""
        yield Fault(check, f"{who} fails with exit code {result.exit_code}, which blanks the line{said}", fix)
    elif not result.output and not silent:
        yield Fault(check, f"{who} prints nothing", fix)
    if result.seconds > _SLOW_SECONDS:
        yield Fault(check, f"{who} is slow: it took {result.seconds:.1f} s, and the next render cancels it", fix)
    if result.left_behind:
        yield Fault(check, f"{who} leaves processes behind on each render: {', '.join(result.left_behind)}", fix)


def _unwritable(home: Home) -> Iterator[Fault]:
    for folder in map(Path, (home.captures, home.sessions, home.accounts, home.history)):
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        try:
            with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
                probe.write(b"a full disk shows only on a write")
        except OSError as error:
            problem = f"cannot write to {existing}: {error.strerror}"
            yield Fault("home", problem, "Make it a writable folder with room, or move it with NAZAR_HOME.")
            return


def _sync_faults(home: Home, config_dir: str) -> list[Fault]:
    options = load(home)
    if not options.sync_folder:
        return []
    folder = SyncFolder(options.sync_folder)
    fix = "Mount it or mend that, or run `nazar-statusline config unset sync_folder`. Nothing is lost meanwhile."
    for verb, attempt in (("read", folder.listed), ("written", folder.try_writing)):
        try:
            attempt()
        except OSError as error:
            return [Fault("sync", f"the sync folder {folder.path} cannot be {verb}: {error.strerror}", fix)]
    if not options.keeps_history:
        return [Fault("sync", "with history_days = 0, nothing is written to the sync folder", "Unset one of the two.")]
    ledger = index.Index(home, config_dir)
    ledger.catch_up()
    fix = "It is read once it is whole. Upgrade, or move away what is not ours."
    return [Fault("sync", problem.removesuffix("."), fix) for problem in ledger.problems if folder.path in problem]


def _logged(home: Home) -> Iterator[Fault]:
    recent = [entry for entry in _entries(home) if (timestamps.read(entry.partition(" ")[0]) or 0) > time.time() - DAY]
    if recent:
        problem = f"the error log has {len(recent)} from the last day; the latest is {recent[-1]}"
        yield Fault("errors", problem, f"Read {home.error_log}, and delete it once the cause is gone.")
