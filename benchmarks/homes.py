"""Scratch homes with the status line installed, and the payloads to send to them."""

import itertools
import json
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

_RECORDING = Path(__file__).parent.parent / "tests/fixtures/recordings/turns-compact-clear.jsonl"
_RECORDED = json.loads(_RECORDING.read_text().splitlines()[2])["stdin"]


class Home:
    def __init__(self, scratch: Path, name: str) -> None:
        self.path = scratch / "homes" / name
        self.program = scratch / "product/bin/nazar-statusline"
        self.nazar = self.path / ".nazar"
        self.settings = self.path / ".claude/settings.json"
        self.transcript = self.path / ".claude/projects/shop/session.jsonl"
        self.environment = {"HOME": str(self.path), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "COLUMNS": "140"}
        self.transcript.parent.mkdir(parents=True)
        self.transcript.write_text('{"type":"user"}\n')
        subprocess.run(["git", "init", "-q", "-b", "main", self.path / "shop"], env=self.environment, check=True)

    def cli(self, *arguments: str) -> None:
        subprocess.run([self.program, *arguments], env=self.environment, capture_output=True, check=True)

    def install(self, *arguments: str, previous: str | None = None) -> str:
        if previous:
            self.settings.write_text(json.dumps({"statusLine": {"type": "command", "command": previous}}))
        self.cli("install", *arguments)
        return str(json.loads(self.settings.read_text())["statusLine"]["command"])

    def turns(self, first: int = 0, step: int = 7) -> Callable[[], bytes]:
        """Each payload is a new turn with a new response, so that every file is written: the most a render does."""
        counter, payload, folder = itertools.count(first), json.loads(_RECORDED), str(self.path / "shop")
        payload |= {"session_id": "benchmark", "cwd": folder, "transcript_path": str(self.transcript)}
        payload["workspace"] |= {"current_dir": folder, "project_dir": folder}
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

    def grow_transcript(self, megabytes: int) -> None:
        line = json.dumps({"type": "assistant", "text": "x" * 968}).encode() + b"\n"
        with self.transcript.open("ab") as file:
            for _ in range(megabytes):
                file.write(line * 1000)

    def fill_history(self, records: int) -> None:
        """Six days of sessions of 200 records, made from the record that a real render wrote."""
        folder, start = self.nazar / "history", time.time() - 6 * 86_400
        template = json.loads(next(folder.iterdir()).read_text().split("\n")[-1])

        def line(number: int) -> tuple[str, str]:
            moment, (session, step) = start + 6 * 86_400 * number / records, divmod(number, 200)
            reset = moment - moment % 18_000 + 18_000
            record = template | {
                "time": moment,
                "session": f"{session:08}-0000-0000-0000-000000000000",
                "project": f"project-{session % 30}",
                "turn": 1 + step // 2,
                "tokens": 30_000 + 3100 * (step % 110),
                "delta": 3100 + number % 977,
                "cost": step / 37,
                "quota": {"five_hour": [round(moment % 18_000 / 175, 1), reset], "seven_day": [41, start + 7 * 86_400]},
                "compaction": "auto" if step == 110 else None,
            }
            return time.strftime("%Y-%m-%d.jsonl", time.gmtime(moment)), "\n" + json.dumps(record)

        for name, lines in itertools.groupby(map(line, range(records)), key=lambda pair: pair[0]):
            with (folder / name).open("a") as file:
                file.writelines(text for _, text in lines)
