"""Scratch homes with the status line installed, and the payloads to send to them."""

import itertools
import json
import os
import random
import shutil
import subprocess
import time
import zlib
from collections.abc import Callable
from pathlib import Path

import transcripts
from measure import Case

_RECORDING = Path(__file__).parent.parent / "tests/fixtures/recordings/turns-compact-clear.jsonl"
_RECORDED = json.loads(_RECORDING.read_text().splitlines()[2])["stdin"]


class Home:
    def __init__(self, scratch: Path, name: str) -> None:
        self.path = scratch / "homes" / name
        self.mark = f"{zlib.crc32(name.encode()) % 16**4:04x}"  # in its sessions' ids, so that no other home has them
        self.program = scratch / "product/bin/nazar-statusline"
        self.nazar = self.path / ".nazar"
        self.settings = self.path / ".claude/settings.json"
        self.transcript = self.path / ".claude/projects/shop/session.jsonl"
        self.environment = {"HOME": str(self.path), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "COLUMNS": "140"}
        self.environment["CLAUDE_PID"] = str(os.getpid())
        self.transcript.parent.mkdir(parents=True)
        self.transcript.write_text('{"type":"user"}\n')
        subprocess.run(["git", "init", "-q", "-b", "main", self.path / "shop"], env=self.environment, check=True)

    def cli(self, *arguments: str) -> None:
        subprocess.run([self.program, *arguments], env=self.environment, capture_output=True, check=True)

    def install(self, *arguments: str, previous: str | None = None) -> str:
        if previous:
            self.settings.write_text(json.dumps({"statusLine": {"type": "command", "command": previous}}))
        self.cli("install", "--no-plugin", *arguments)
        return str(json.loads(self.settings.read_text())["statusLine"]["command"])

    def turns(self, step: int = 7, folder: Path | None = None) -> Callable[[], bytes]:
        """Each payload is a new turn with a new response, so that every file is written: the most a render does."""
        counter, payload, project = itertools.count(), json.loads(_RECORDED), str(folder or self.path / "shop")
        payload |= {"session_id": "benchmark", "cwd": project, "transcript_path": str(self.transcript)}
        payload["workspace"] |= {"current_dir": project, "project_dir": project}
        payload["prompt_cache"]["expires_at"] = int(time.time()) + 3600
        for window in payload["rate_limits"].values():
            window["resets_at"] = int(time.time()) + 9000

        def next_turn() -> bytes:
            turn = next(counter)
            tokens = 100_000 + step * turn
            payload["prompt_id"] = f"turn-{turn}"
            payload["cost"] |= {"total_api_duration_ms": 1000 * turn, "total_cost_usd": turn / 100}
            payload["context_window"] |= {"total_input_tokens": tokens, "used_percentage": round(tokens / 4000)}
            payload["context_window"]["current_usage"]["cache_read_input_tokens"] = tokens - 2204
            return json.dumps(payload).encode() + b"\n"

        return next_turn

    def copy_session(self, copies: int) -> None:
        for path in (self.nazar / "statusline/benchmark.json", self.nazar / "state/sessions/benchmark.jsonl"):
            original = path.read_text()
            for number in range(copies):
                path.with_stem(f"other-{number}").write_text(original.replace('"benchmark"', f'"other-{number}"'))

    def add_waiting_session(self, name: str) -> None:
        entry = {"pid": os.getppid(), "sessionId": name, "name": name, "status": "waiting"}
        registry = self.settings.with_name("sessions")
        registry.mkdir()
        (registry / f"{entry['pid']}.json").write_text(json.dumps(entry))

    def without_a_cache(self, turns: Callable[[], bytes]) -> Callable[[], bytes]:
        def next_turn() -> bytes:
            shutil.rmtree(self.nazar / "cache/results", ignore_errors=True)
            return turns()

        return next_turn

    def grow_transcript(self, megabytes: int) -> None:
        transcripts.write(self.transcript, megabytes * 10**6, time.time() - 3 * 86_400, random.Random(0))

    def with_new_lines(self, turns: Callable[[], bytes]) -> Callable[[], bytes]:
        """As in a real session, the transcript gains a response and its result before each render."""
        lines = transcripts.lines("live", time.time(), random.Random(0))

        def next_turn() -> bytes:
            with self.transcript.open("a", encoding="utf-8") as file:
                file.writelines(itertools.islice(lines, 4))
            return turns()

        return next_turn

    def fill_repository(self, files: int) -> None:
        shop = self.path / "shop"
        for number in range(files):
            path = shop / f"package-{number % 200}/module-{number}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"value = {number}\n")
        git = ["git", "-C", str(shop), "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
        time.sleep(1)  # git reads again every file that is as young as its index
        for arguments in (["add", "."], ["-c", "gc.auto=0", "commit", "-qm", "all"]):
            subprocess.run([*git, *arguments], env=self.environment, check=True)
        path.write_text("edited\n")

    def fill_history(self, records: int, a_session: int = 200, days: int = 6) -> None:
        """Sessions up to now, made from the record that a real render wrote."""
        folder, start = self.nazar / "history", time.time() - days * 86_400
        template = json.loads(next(folder.glob("*.jsonl")).read_text().split("\n")[-1])

        def line(number: int) -> tuple[str, str]:
            moment, (session, step) = start + days * 86_400 * number / records, divmod(number, a_session)
            reset, weekly_reset = (moment - moment % length + length for length in (18_000, 7 * 86_400))
            record = template | {
                "time": moment,
                "session": f"{session:08}-{self.mark}-0000-0000-000000000000" if a_session < records else "benchmark",
                "project": f"project-{session % 30}",
                "origin": [f"{session % 30:012}", f"project-{session % 30}"],
                "turn": 1 + step // 2,
                "tokens": 30_000 + 3100 * (step % 110),
                "delta": 3100 + number % 977,
                "cost": step / 37,
                "is_first": step == 0,
                "spent": (step + 1) / 37,
                "added": 1 / 37,
                "compactions": (step + 90) // 200,
                "quota": {"five_hour": [round(moment % 18_000 / 175, 1), reset], "seven_day": [41, weekly_reset]},
                "compaction": "auto" if step % 200 == 110 else None,
            }
            return time.strftime("%Y-%m-%d.jsonl", time.gmtime(moment)), "\n" + json.dumps(record)

        for name, lines in itertools.groupby(map(line, range(records)), key=lambda pair: pair[0]):
            with (folder / name).open("a") as file:
                file.writelines(text for _, text in lines)


def with_sessions(scratch: Path, name: str, count: int) -> Home:
    home = Home(scratch, name)
    Case(name, home.install(), home.environment, home.turns(), b"/400k").run()
    home.copy_session(count - 1)
    return home
