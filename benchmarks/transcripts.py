"""Made-up transcripts with the shapes of real ones.

As measured on public sessions: a file has about 600 kB at the median, a response is about two records, and of the bytes
half are results and prompts, a quarter the progress of subagents, and a fifth responses.
"""

import itertools
import json
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path

_TEXT = 'def total(cart):\n    return sum(line.price * line.count for line in cart["lines"])  # größe\n' * 3000
_UUID_START = re.compile(rb"[0-9a-f](?=[0-9a-f]{7}-[0-9a-f]{4}-[0-9a-f]{4}-)")


def _line(kind: str, session: str, serial: int, moment: float, **fields: object) -> str:
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(moment))
    record = {"parentUuid": f"{session}-{serial - 1}", "isSidechain": False, "cwd": f"/work/project-{session[6:8]}"}
    record |= {"sessionId": session, "version": "2.1.200", "gitBranch": "main", "type": kind, **fields}
    return json.dumps(record | {"uuid": f"{session}-{serial}", "timestamp": stamp}, separators=(",", ":")) + "\n"


def _message(identity: str, tokens: int, block: dict[str, object]) -> dict[str, object]:
    written = {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 900}
    usage = {"input_tokens": 3, "cache_creation_input_tokens": 900, "cache_read_input_tokens": tokens - 903}
    return {"model": "claude-opus-4-6", "id": identity, "role": "assistant", "content": [block]} | {
        "stop_reason": "tool_use",
        "usage": usage | {"cache_creation": written, "output_tokens": 250, "service_tier": "standard"},
    }


def lines(session: str, moment: float, chance: random.Random) -> Iterator[str]:
    """Without end."""
    for step in range(10**9):
        serial, identity, tokens = 8 * step, f"msg_{session}_{step}", 30_000 + 1300 * (step % 100)
        moment += 3
        if step % 12 == 0:
            yield _line("user", session, serial, moment, message={"role": "user", "content": _TEXT[:300]})
        call: dict[str, object] = {
            "type": "tool_use",
            "id": f"toolu_{identity}",
            "name": "Read",
            "input": {"file_path": f"/w/{step}.py"},
        }
        said: dict[str, object] = {"type": "text", "text": _TEXT[: chance.randint(50, 900)]}
        for place, block in enumerate((said, call)):
            message = _message(identity, tokens, block)
            yield _line("assistant", session, serial + 1 + place, moment, message=message, requestId=f"req_{identity}")
        text = _TEXT[: int(chance.lognormvariate(7.1, 1.2))]
        message = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call["id"], "content": text}]}
        yield _line("user", session, serial + 3, moment, message=message, toolUseResult={"file": {"content": text}})
        inner: dict[str, object] = {"type": "user", "message": message}
        if step % 5 == 0:
            stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(moment))
            inner = {"type": "assistant", "timestamp": stamp, "message": _message(f"sub_{identity}", 9000, call)}
            inner["requestId"] = f"req_sub_{identity}"
        yield _line("progress", session, serial + 4, moment, data={"message": inner, "type": "agent_progress"})


def write(path: Path, size: int, moment: float, chance: random.Random) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        for line in lines(path.stem, moment, chance):
            size -= file.write(line)
            if size <= 0:
                return


def fill(config_dir: Path, size: int) -> None:
    """Four weeks of sessions."""
    chance, count = random.Random(1), 0
    while size > 0:
        length = min(size, int(chance.lognormvariate(13.3, 1)))
        write(_path(config_dir, count), length, time.time() - chance.uniform(1, 28) * 86_400, chance)
        size, count = size - length, count + 1


def write_turns(path: Path, turns: int, moment: float) -> None:
    """Turns of one short response each, spread over the time from `moment` until now."""
    seconds = (time.time() - moment) / turns
    with path.open("w", encoding="utf-8") as file:
        file.writelines(turn(path.stem, number, moment + number * seconds) for number in range(turns))


def turn(session: str, number: int, asked_at: float) -> str:
    answer = _message(f"msg_{number}", 30_000 + 1300 * (number % 100), {"type": "text", "text": "Done."})
    prompt = _line("user", session, 2 * number, asked_at, message={"role": "user", "content": "Go on."})
    return prompt + _line("assistant", session, 2 * number + 1, asked_at + 1, message=answer)


def fill_days(config_dir: Path, days_ago: range, mark: str) -> None:
    """A session every three hours."""
    for number in range(8 * days_ago.start, 8 * days_ago.stop):
        write(_path(config_dir, number, mark), 400_000, time.time() - 600 - 10_800 * number, random.Random(number))


def copy(projects: Path, config_dir: Path, times: int) -> None:
    """Real transcripts, up to 16 times over. Each copy gets ids of its own, so that none counts as a repeat."""
    for number, path in itertools.product(range(times), projects.rglob("*.jsonl")):
        data = _UUID_START.sub(b"%x" % number, path.read_bytes())
        data = re.sub(rb'"(msg|req)_', rb'"\1_%x' % number, data)
        name = _UUID_START.sub(b"%x" % number, bytes(path.relative_to(projects))).decode()
        target = config_dir / f"projects/{number}{name}"
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)


def _path(config_dir: Path, number: int, mark: str = "0000") -> Path:
    return config_dir / f"projects/-work-project-{number % 100:02}/{number:08}-{mark}-4000-8000-000000000000.jsonl"
