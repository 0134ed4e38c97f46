"""Payloads: made up, and recorded from Claude Code 2.1.358 with scripted token counts."""

import json
import re
import time
from pathlib import Path

FIXTURES = Path(__file__).parent.parent / "fixtures"
HOUR, DAY = 3600, 86_400


def payload(tokens=132_000, turn="t1", *, window=1_000_000, size=None, session="s1", api=None, **fields):
    """`window` is what the percentage is of, and `size` what the payload claims."""
    usage = {
        "input_tokens": min(tokens, 4),
        "cache_creation_input_tokens": 0,
        "cache_read_input_tokens": max(0, tokens - 4),
    }
    return {
        "session_id": session,
        "prompt_id": turn,
        "model": {"id": "claude-opus", "display_name": "Opus"},
        "cost": {"total_api_duration_ms": api},
        "context_window": {
            "total_input_tokens": tokens,
            "context_window_size": size or window,
            "current_usage": usage,
            "used_percentage": min(100, int(100 * tokens / window + 0.5)),
        },
        **fields,
    }


def window(percent, resets_in=HOUR):
    return {"used_percentage": percent, "resets_at": int(time.time() + resets_in)}


def with_quota(five_hour, resets_in=HOUR, **arguments):
    return payload(rate_limits={"five_hour": window(five_hour, resets_in)}, **arguments)


def boundary(trigger, identity, **fields):
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime())
    record = {
        "type": "system",
        "subtype": "compact_boundary",
        "uuid": identity,
        "timestamp": stamp,
        "isSidechain": False,
    }
    return json.dumps(record | {"compactMetadata": {"trigger": trigger}} | fields) + "\n"


def recording(name):
    """The bytes of each render, with the times of resets and expiries moved to as far ahead as they were then."""
    renders = [json.loads(line) for line in (FIXTURES / "recordings" / f"{name}.jsonl").read_text().splitlines()]
    shift = int(time.time() - renders[0]["at"])
    moved = (re.sub(r'(?<=_at":)\d+', lambda found: str(int(found[0]) + shift), one["stdin"]) for one in renders)
    return [text.encode() for text in moved]
