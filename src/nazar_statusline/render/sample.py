"""A made-up session, for `preview`, `doctor` and the demos."""

from dataclasses import dataclass, field
from typing import Any

from nazar_statusline.core.figures import Figures
from nazar_statusline.core.formats import DAY, HOUR
from nazar_statusline.core.reading import Reading
from nazar_statusline.core.session import SessionState
from nazar_statusline.core.turns import Boundary
from nazar_statusline.options.model import Options


def payload(now: float, tokens: int = 132_000, window: int = 400_000, folder: str = "/sample/shop") -> dict[str, Any]:
    return {
        "session_id": "nazar-sample",
        "session_name": "checkout bug",
        "cwd": folder,
        "version": "2.1.358",
        "model": {"id": "claude-opus", "display_name": "Opus"},
        "effort": {"level": "high"},
        "thinking": {"enabled": True},
        "output_style": {"name": "default"},
        "workspace": {"current_dir": folder, "project_dir": folder, "repo": {"owner": "example", "name": "shop"}},
        "worktree": {"branch": "fix/checkout"},
        "pr": {"number": 128, "review_state": "approved"},
        "cost": {
            "total_cost_usd": round(tokens / 50_000, 2),
            "total_duration_ms": 72 * 60_000,
            "total_lines_added": 156,
            "total_lines_removed": 23,
        },
        "context_window": {
            "total_input_tokens": tokens,
            "context_window_size": 1_000_000,
            "used_percentage": min(100, round(100 * tokens / window)),
            "current_usage": {"input_tokens": tokens, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0},
        },
        "prompt_cache": {"warm": True, "ttl": "1h", "expires_at": int(now + HOUR), "hit_ratio": 0.9},
        "rate_limits": rate_limits(22, now + 2.9 * HOUR, 41, now + 4 * DAY),
    }


def rate_limits(five_hour: float, five_hour_reset: float, seven_day: float, seven_day_reset: float) -> dict[str, Any]:
    return {
        "five_hour": {"used_percentage": five_hour, "resets_at": int(five_hour_reset)},
        "seven_day": {"used_percentage": seven_day, "resets_at": int(seven_day_reset)},
    }


@dataclass
class Replay:
    """Takes payloads through the real rules, in memory."""

    options: Options
    state: SessionState = field(default_factory=lambda: SessionState(None))

    def turn(self, sent: dict[str, Any], now: float, compacted_by: str | None = None) -> Figures:
        reading = Reading(sent | {"prompt_id": f"turn {self.state.turns.turn + 1}"})
        boundaries = [Boundary(str(reading.prompt_id), compacted_by)] if compacted_by else []
        self.state.advance(reading, boundaries, self.options.compact_min, now)
        return Figures(reading, self.state, reading.quota, self.options, now)


def telling_states(options: Options, now: float) -> dict[str, Figures]:
    def after(*tokens: int, **changes: object) -> Figures:
        replay, figures = Replay(options), []
        for before, count in zip((0, *tokens), tokens, strict=False):
            figures.append(replay.turn(payload(now, count) | changes, now, "auto" if count < before else None))
        return figures[-1]

    calm, nearly_full = (61_000, 74_000, 90_000, 128_600, 132_000), (231_000, 252_000, 270_000, 289_000, 308_000)
    return {
        "calm": after(*calm),
        "nearly full": after(*nearly_full),
        "compacted": after(*nearly_full, 341_000, 368_000, 42_000),
        "quota low": after(*calm, rate_limits=rate_limits(91, now + 0.7 * HOUR, 64, now + 2 * DAY)),
    }
