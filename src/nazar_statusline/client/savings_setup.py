"""The client's settings that `savings` advises on: what they are now, and what each option sets them to."""

import os

from nazar_statusline.client import settings
from nazar_statusline.core.context.policy import USUAL_RESERVE, is_on, policy_of
from nazar_statusline.core.savings.options import Setup
from nazar_statusline.core.values import at, string

WINDOW_KEY = "autoCompactWindow"
WINDOW_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
# The first alone moves only general-purpose agents.
SUBAGENT_VARIABLES = {"CLAUDE_CODE_SUBAGENT_MODEL": "haiku", "CLAUDE_CODE_SUBAGENT_MODEL_FORCE": "1"}


def current_setup(config_dir: str, has_cold_check: bool) -> Setup:
    merged = settings.merged(config_dir, None, None)

    def variable(name: str) -> str | None:
        return string(at(merged, "env", name)) or os.environ.get(name)

    by_model = merged.get("modelSettings")
    models = [None, *(by_model if isinstance(by_model, dict) else ())]
    windows = [policy_of(merged, variable, model).window for model in models]
    compacts_at = None
    if all(windows):
        compacts_at = max(filter(None, windows)) - USUAL_RESERVE
    model, is_forced = map(variable, SUBAGENT_VARIABLES)
    return Setup(compacts_at, has_cold_check, has_small_subagents="haiku" in (model or "") and is_on(is_forced))
