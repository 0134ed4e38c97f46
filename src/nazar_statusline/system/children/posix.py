"""Running jobs on POSIX.

A process that is killed with SIGKILL cannot clean up, so a fork of ours does it. This supervisor starts the jobs and
holds one end of a pipe to us. When the jobs are over, or the pipe closes because we are gone, it kills what is left.
"""

from __future__ import annotations

import marshal
import select
import sys
import time

from nazar_statusline.system import files, pipes
from nazar_statusline.system.calls import os
from nazar_statusline.system.children.job import MOST_OUTPUT, Job

assert sys.platform != "win32"

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` would import `enum`

_CHUNK = 64 * 1024
_POLL_SECONDS = 0.002
_SWEEP_SECONDS = 0.5
_COULD_NOT_START = 127
_SET_CHILD_SUBREAPER = 36
# The client cancels a render by signalling its whole tree, and the supervisor has to outlive that.
_IGNORED = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def run(jobs: list[Job]) -> None:
    (lifeline, our_end) = os.pipe()
    (results, their_end) = os.pipe()
    supervisor = os.fork()
    if supervisor == 0:
        try:
            os.close(our_end)
            os.close(results)
            _supervise(jobs, lifeline)
            files.write_all(their_end, marshal.dumps([(job.exit_code, job.output) for job in jobs]))
        finally:
            os._exit(0)
    os.close(lifeline)
    os.close(their_end)
    with open(results, "rb") as reader:
        answer = reader.read()
    os.close(our_end)
    os.waitpid(supervisor, 0)
    for job, (exit_code, output) in zip(jobs, marshal.loads(answer), strict=True):
        job.exit_code = exit_code
        job.output = output


def _supervise(jobs: list[Job], lifeline: int) -> None:
    for number in _IGNORED:
        signal.signal(number, signal.SIG_IGN)
    os.setsid()  # out of reach of a kill of our group, and with no terminal for a job to prompt on
    nowhere = os.open("/dev/null", os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)  # the client waits until its sockets are closed
    _adopt_orphans()
    children: list[_Child] = []
    try:
        for job in jobs:
            try:
                children.append(_Child(job))
            except (OSError, ValueError):
                job.exit_code = _COULD_NOT_START
        running = children
        while running:
            outputs = [child.output for child in running if not child.has_ended_output]
            if lifeline in select.select([lifeline, *outputs], [], [], _POLL_SECONDS)[0]:
                break
            running = [child for child in running if child.attend()]
    finally:
        if not all(child.is_spared for child in children):
            for child in children:
                child.kill_group()
            _kill_descendants()


class _Child:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.deadline = time.monotonic() + job.seconds
        self._start()

    def _start(self) -> None:
        job = self.job
        self.has_ended_output = self.is_killed = False
        environment = pipes.environment_before_python()
        for name, value in job.variables.items():
            environment.pop(name.encode(), None)
            if value is not None:
                environment[name.encode()] = value.encode()
        os.chdir(job.folder)
        stdin = pipes.holding(job.stdin)
        self.output, stdout = os.pipe()
        streams = [stdin, stdout]
        if job.keeps_errors:
            streams.append(stdout)
        self.pid = os.posix_spawn(
            job.arguments[0],
            job.arguments,
            environment,
            file_actions=[(os.POSIX_SPAWN_DUP2, source, target) for target, source in enumerate(streams)],
            setpgroup=0,
            setsigdef=(*_IGNORED, signal.SIGPIPE, signal.SIGXFSZ),
        )
        os.close(stdin)
        os.close(stdout)
        os.set_blocking(self.output, False)

    def attend(self) -> bool:
        """Read its output, and return whether it still runs. A helper may hold the output open, so its exit decides."""
        ended, status = os.waitpid(self.pid, os.WNOHANG)
        self._read()
        if ended:
            self.job.exit_code = os.waitstatus_to_exitcode(status)
        elif time.monotonic() < self.deadline:
            return True
        if self.is_spared:
            return False
        self.kill_group()
        if ended and self.job.go_on():
            self._start()
            return True
        return False

    @property
    def is_spared(self) -> bool:
        return self.job.spares_helpers and self.job.exit_code is not None

    def _read(self) -> None:
        for _ in range(MOST_OUTPUT // _CHUNK):
            try:
                chunk = os.read(self.output, _CHUNK)
            except BlockingIOError:
                return
            if not chunk:
                self.has_ended_output = True
                return
            if len(self.job.output) < MOST_OUTPUT:
                self.job.output += chunk

    def kill_group(self) -> None:
        if not self.is_killed:
            self.is_killed = True
            _kill(-self.pid)


def _adopt_orphans() -> None:
    """Become the parent of our descendants' orphans.

    On Linux a process that detaches itself then becomes our child, where it can still be found.
    """
    if sys.platform == "linux":
        try:
            import ctypes
        except ImportError:  # a Python built without libffi: the process groups have to do
            return
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _kill_descendants() -> None:
    """Kill all our descendants.

    Each one that dies hands its own children to us, so this goes on until there is none.
    """
    deadline = time.monotonic() + _SWEEP_SECONDS
    try:
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in _children():
                    _kill(child)
                time.sleep(_POLL_SECONDS)
    except ChildProcessError:
        pass


def _children() -> list[int]:
    found = []
    for name in filter(str.isdecimal, files.names("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb", buffering=0) as status:
                parent = status.read().rpartition(b")")[2].split()[1:2]
        except OSError:
            continue
        if parent == [b"%d" % os.getpid()]:
            found.append(int(name))
    return found


def _kill(target: int) -> None:
    try:
        os.kill(target, signal.SIGKILL)
    except OSError:
        pass
