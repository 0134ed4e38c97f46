"""The ready-made layouts: rows of segments, and what goes between them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.options.model import Written

PRESETS: dict[str, tuple[list[list[Written]], str]] = {
    "context": ([["model", "context", "delta", "cause", "trend", "forecast", "cold", "quota"]], " | "),
    "minimal": ([["model", "effort", "quota:plain"]], " · "),
    "full": (
        [
            ["folder", "branch", "pr", "model", "effort", "cost", "waiting"],
            ["context:bar", "delta", "cause", "trend", "forecast:always", "cold", "cache", "quota:countdown pace"],
        ],
        " | ",
    ),
    "dev": (
        [
            [
                {"segment": "path", "color": "blue", "bold": True},
                {"segment": "branch", "color": "magenta", "max_width": 32},
                {"segment": "git", "join": True},
                "changes",
                "pr",
                "waiting",
                "fill",
                {"segment": "model", "bold": True},
                {"segment": "effort", "join": True},
                "cost",
            ],
            [{"segment": "context:bar", "label": "ctx"}, "delta", "cause", "forecast", "cold", "fill", "quota"],
        ],
        " | ",
    ),
}
DESCRIPTIONS = {
    "context": "The context and the quota",
    "minimal": "Only the quota",
    "full": "Everything, without running git",
    "dev": "With git",
}
