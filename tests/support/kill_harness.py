"""Renders of many sessions at once, killed at random moments. It ends only processes that carry its own tag."""

import json
import os
import random
import signal
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from support.home import encoded
from support.payloads import with_quota

SESSIONS = 20


class Harness:
    def __init__(self, home, **fields):
        self.home = home
        self.fields = fields  # for every payload
        self.tag = uuid.uuid4().hex
        self.sessions, self.started_at = set(), time.time()
        self.exit_codes, self.torn, self.reads = [], [], 0

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self._tagged():
            with suppress(psutil.Error):
                process.kill()

    def start(self, command, sent, **env):
        quiet = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "bufsize": 0}
        environment = self.home.env | env | {"HARNESS_TAG": self.tag}
        process = self.home.start("/bin/sh", "-c", command, env=environment, start_new_session=True, **quiet)
        self.sessions.add(process.pid)
        with suppress(BrokenPipeError), process.stdin:
            process.stdin.write(encoded(sent | self.fields))
        return process

    def storm(self, command, renders, previous):
        """Every second session hands over to `previous`. The others draw, which also shows how long a render takes."""
        with ThreadPoolExecutor(SESSIONS + 1) as pool:
            self.longest = max(pool.map(lambda number: self._unkilled(command, number), range(SESSIONS)))
            done = threading.Event()
            reader = pool.submit(self._read_until, done)
            try:
                list(
                    pool.map(
                        lambda number: self._session(command, number, renders // SESSIONS, previous), range(SESSIONS)
                    )
                )
            finally:
                done.set()
            reader.result()

    def survivors(self):
        return [process for process in psutil.wait_procs(self._tagged(), timeout=1)[1] if _is_alive(process)]

    def _unkilled(self, command, number):
        started = time.monotonic()
        self.start(command, with_quota(1, session=f"s{number}")).wait()
        return time.monotonic() - started

    def _session(self, command, number, renders, previous):
        chance = random.Random(number)
        for turn in range(renders):
            sent = with_quota(turn % 40, tokens=1000 + 100 * turn, turn=str(turn), session=f"s{number}", api=turn)
            process = self.start(command, sent, CCT_WRAP=previous if number % 2 else "")
            time.sleep(chance.uniform(0, 1.5 * self.longest))
            with suppress(ProcessLookupError, PermissionError):
                chance.choice([os.kill, os.killpg])(process.pid, chance.choice([signal.SIGTERM, signal.SIGKILL]))
            self.exit_codes.append(process.wait())

    def _read_until(self, done):
        while not done.wait(0.002):
            for path in self.home.captures.glob("*.json"):
                self.reads += 1
                try:
                    json.loads(data := path.read_bytes())
                except ValueError:
                    self.torn.append(data)

    def _tagged(self):
        return list(filter(self._is_ours, psutil.process_iter(["environ", "create_time"])))

    def _is_ours(self, process):
        """macOS hides the environment of its own programs, such as `sleep`, but not their session."""
        if process.info["environ"]:
            return process.info["environ"].get("HARNESS_TAG") == self.tag
        with suppress(OSError):
            return os.getsid(process.pid) in self.sessions and process.info["create_time"] >= self.started_at - 1
        return False


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
