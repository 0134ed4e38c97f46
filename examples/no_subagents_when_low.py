"""A PreToolUse hook that stops new subagents while the five-hour quota is nearly used up.

Give it the matcher "Agent", and run it with a Python that has nazar-statusline installed.
"""

import json

from nazar_statusline import read_limits

LIMIT_PERCENT = 90

window = read_limits().providers["claude"].windows.get("five_hour")
# An unknown figure is None, and no reason to stop anything.
if window and window.percent is not None and window.percent >= LIMIT_PERCENT:
    decision = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": f"The five-hour quota is {int(window.percent)}% used. Do this without a subagent.",
    }
    print(json.dumps({"hookSpecificOutput": decision}))
