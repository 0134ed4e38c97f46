"""Scanning many transcripts on several cores. Whatever a worker fails to deliver is scanned here instead."""

import gc
import os
import queue
import signal
import threading
from collections.abc import Generator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

import msgspec

from nazar_statusline.history.scan import Scan, Task, scan

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_BYTES_WORTH_WORKERS = 48 * 1024 * 1024
_MOST_WORKERS = 4
_SCANS_AHEAD = 256
_decode = msgspec.msgpack.Decoder(Scan | None).decode


def scans(tasks: list[Task]) -> Generator[Scan | OSError, None, None]:
    """Yield what each task has found, in the order of the tasks."""
    count = min(_MOST_WORKERS, os.cpu_count() or 1, len(tasks))
    is_worth_it = count > 1 and sum(task.file.size for task in tasks) >= _BYTES_WORTH_WORKERS
    # A fork is only safe while there is one thread, and the dashboard has several.
    if not is_worth_it or threading.active_count() > 1:
        yield from map(scan, tasks)
        return
    with ExitStack() as cleanup:
        gc.disable()  # the rows that arrive are many, and have no cycles
        cleanup.callback(gc.enable)
        workers = [_Worker(tasks[place::count], cleanup) for place in range(count)]
        for worker in workers:
            worker.listen()
        for place, task in enumerate(tasks):
            yield workers[place % count].next_scan() or scan(task)


class _Worker:
    """A process that reads transcripts.

    Each has a pipe of its own. In the standard library's pools, one that is killed can leave the others waiting.
    """

    def __init__(self, tasks: list[Task], cleanup: ExitStack) -> None:
        import multiprocessing

        self._received: queue.Queue[bytes | None] = queue.Queue(_SCANS_AHEAD)
        self._is_gone = False
        self._pipe, sending_end = multiprocessing.Pipe(duplex=False)
        process = multiprocessing.Process(target=_work, args=(tasks, sending_end), daemon=True)
        with sending_end, suppress(OSError):  # as when no more processes may be started
            process.start()
            cleanup.callback(process.join)
            cleanup.callback(process.kill)

    def listen(self) -> None:
        threading.Thread(target=self._receive, daemon=True).start()

    def next_scan(self) -> Scan | None:
        data = None if self._is_gone else self._received.get()
        self._is_gone = data is None
        try:
            found: Scan | None = _decode(data) if data else None
        except msgspec.DecodeError:
            return None
        return found

    def _receive(self) -> None:
        with self._pipe, suppress(EOFError, OSError):
            while True:
                self._received.put(self._pipe.recv_bytes())
        self._received.put(None)


def _work(tasks: list[Task], pipe: "Connection") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the command's to answer
    threading.Thread(target=_end_with_the_command, daemon=True).start()
    gc.disable()  # a scan makes millions of objects and no cycles
    with suppress(Exception):  # the command meets the same fault, and reports it
        for task in tasks:
            found = scan(task)
            pipe.send_bytes(msgspec.msgpack.encode(found if isinstance(found, Scan) else None))


def _end_with_the_command() -> None:
    from multiprocessing import parent_process

    if command := parent_process():
        command.join()
        os._exit(1)
