"""Time, memory and processes of a command that is run as Claude Code runs a status line."""

import os
import random
import re
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

_WARM_UP = 3


@dataclass
class Case:
    name: str
    command: str
    environment: dict[str, str]
    next_input: Callable[[], bytes]
    expected: bytes  # a command that fails quickly must not count as fast
    every: int = 1  # a slow rival sits out some rounds
    seconds: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def p95(self) -> float:
        return statistics.quantiles(self.seconds, n=20, method="inclusive")[-1]

    def run(self, *wrapper: str) -> float:
        """Through `/bin/sh -c`, with sockets for stdin and stdout."""
        (sender, stdin), (receiver, stdout) = socket.socketpair(), socket.socketpair()
        with sender, stdin, receiver, stdout:
            sender.sendall(self.next_input())
            sender.shutdown(socket.SHUT_WR)
            arguments = [*wrapper, "/bin/sh", "-c", self.command]
            descriptors = [(os.POSIX_SPAWN_DUP2, end.fileno(), target) for target, end in enumerate((stdin, stdout))]
            started = time.perf_counter()
            _, status = os.waitpid(
                os.posix_spawnp(arguments[0], arguments, self.environment, file_actions=descriptors), 0
            )
            seconds = time.perf_counter() - started
            stdout.shutdown(socket.SHUT_WR)
            output = receiver.recv(1 << 16)
        if status or self.expected not in output:
            raise SystemExit(f"{self.name}: status {status}, output {output!r}")
        return seconds

    def peak_megabytes(self) -> float:
        # Our own wait4 would report this process's size, which the child inherits before its exec.
        with tempfile.NamedTemporaryFile("r") as report:
            self.run("time", "-f", "%M", "-o", report.name)
            return int(report.read()) * 1024 / 1e6

    def processes_started(self) -> int:
        # strace stops a new thread at every call until it has made a listed one, and git would then miss its timeout.
        # So a thread's first call, `set_robust_list`, is listed too.
        listed = "trace=clone,clone3,fork,vfork,set_robust_list"
        with tempfile.NamedTemporaryFile("r") as trace:
            self.run("strace", "-f", "--seccomp-bpf", "-o", trace.name, "-e", listed)
            calls = re.findall(r"(?:clone3?|fork)\(.*", trace.read())
        return sum("CLONE_THREAD" not in call for call in calls)


def interleave(cases: list[Case], rounds: int) -> None:
    """Each round runs the cases in a new order, so that a busy moment falls on all alike."""
    order = random.Random(0)
    os.sync()  # or the disk would still be busy with the files that the cases were given
    for case in cases * _WARM_UP:
        case.run()
    for number in range(rounds):
        for case in order.sample(cases, len(cases)):
            if number % case.every == 0:
                case.seconds.append(case.run())


def whole_command(arguments: list[str | Path], environment: dict[str, str], runs: int) -> tuple[float, float]:
    """The median seconds and the peak megabytes."""
    results = []
    for _ in range(runs):
        with tempfile.NamedTemporaryFile("r") as report:
            started = time.perf_counter()
            timed = ["time", "-f", "%M", "-o", report.name, *arguments]
            subprocess.run(timed, env=environment, stdout=subprocess.DEVNULL, check=True)
            results.append((time.perf_counter() - started, int(report.read()) * 1024 / 1e6))
    return statistics.median(seconds for seconds, _ in results), max(peak for _, peak in results)
