"""The ready-made layouts: rows of segments, and what goes between them."""

PRESETS = {
    "context": ([["model", "context", "delta", "trend", "forecast", "quota"]], " | "),
    "minimal": ([["model", "effort", "quota:plain"]], " · "),
    "full": (
        [
            ["folder", "branch", "pr", "model", "effort", "cost"],
            ["context:bar", "delta", "trend", "forecast:always", "cache", "quota:countdown pace"],
        ],
        " | ",
    ),
}
