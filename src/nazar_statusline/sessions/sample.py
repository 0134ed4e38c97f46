"""A made-up session, for `preview`, `doctor` and the demos."""

from dataclasses import dataclass, field
from typing import Any

from nazar_statusline.core.context.turns import Boundary
from nazar_statusline.core.figures import Figures
from nazar_statusline.core.formats import DAY, HOUR
from nazar_statusline.core.payload import Payload
from nazar_statusline.core.quota.logins import Login
from nazar_statusline.core.session import SessionState
from nazar_statusline.core.step import Inputs, Outcome, step
from nazar_statusline.core.tokens import Tokens
from nazar_statusline.line.draw import draw
from nazar_statusline.line.facts import Answer, Facts
from nazar_statusline.line.fit import usable_width
from nazar_statusline.line.layout import Layout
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
            "current_usage": {
                "input_tokens": 0,
                "cache_creation_input_tokens": tokens // 10,
                "cache_read_input_tokens": tokens - tokens // 10,
            },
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
    """Takes payloads through the real step, in memory."""

    options: Options
    state: SessionState = field(default_factory=lambda: SessionState(None))
    logins: list[Login] = field(default_factory=list)

    def turn(
        self, sent: dict[str, Any], now: float, compacted_by: str | None = None, heaviest: tuple[str, int] | None = None
    ) -> Outcome:
        prompt = f"turn {self.state.turn + 1}"
        inputs = Inputs(Payload(sent | {"prompt_id": prompt}), self.options, now)
        inputs.payload.api_duration_ms = self.state.turn + 1
        inputs.account = "sample"
        inputs.logins = self.logins
        inputs.heaviest_result = heaviest
        if compacted_by:
            inputs.boundaries = [Boundary(prompt, compacted_by, 0)]
        else:
            inputs.boundaries = None
        outcome = step(self.state, inputs)
        self.state = outcome.state
        self.logins = outcome.logins
        return outcome


def telling_states(options: Options, now: float) -> dict[str, Figures]:
    def after(*tokens: int, heaviest: tuple[str, int] | None = None, **changes: object) -> Figures:
        replay = Replay(options)
        for before, count in zip((0, *tokens), tokens, strict=False):
            trigger = "auto" if count < before else None
            outcome = replay.turn(payload(now, count) | changes, now, trigger, heaviest)
        return outcome.figures()

    calm = (61_000, 74_000, 90_000, 128_600, 132_000)
    filling = (252_000, 270_000, 289_000, 311_000, 349_000)
    return {
        "calm": after(*calm),
        "nearly full": after(*filling, heaviest=("Read schema.sql", 36_000)),
        "compacted": after(*filling, 368_000, 42_000),
        "quota low": after(*calm, rate_limits=rate_limits(91, now + 0.7 * HOUR, 64, now + 2 * DAY)),
    }


def line(figures: Figures, options: Options, columns: int | None) -> str:
    """Draw a line from made-up facts. No command is run: its name stands in for what it would print."""
    layout = Layout(options)
    facts = Facts()
    facts.branch = "fix/checkout"
    facts.path = "~/work/shop/api"
    facts.account = "work"
    facts.tokens = Tokens(input=5200, output=86_000, written=310_000, read=3_800_000)
    facts.todo = 3, 7, "Fixing the checkout"
    facts.today = 14.2, False
    facts.waiting = ["invoices"]
    facts.answers = {
        "status": Answer({"is_dirty": True, "ahead": 1, "behind": 2}),
        "changes": Answer({"added": 12, "removed": 3}),
        **{f"command {entry.argument}": Answer({"line": f"$({entry.argument[:24]})"}) for entry in layout.entries},
    }
    return draw(figures, facts, layout, usable_width(columns) if columns else None, _fail)


def _fail(step: str, error: Exception) -> None:
    raise error
