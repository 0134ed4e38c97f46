"""The current model's own weekly limit, for the line."""

from __future__ import annotations

from nazar_statusline.core.quota import QuotaWindow, model_limits
from nazar_statusline.store import plans

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.recorder import Recorder


def near_limits(recorder: Recorder) -> list[QuotaWindow]:
    """Return it if it is near. A refusal changes no figure of the payload, so a render without news looks for one."""
    payload = recorder.inputs.payload
    outcome = recorder.outcome
    if outcome and not outcome.responded and payload.transcript_path:
        from nazar_statusline.transcript.tail import refusals

        plans.note_refusals(recorder.home, recorder.account, refusals(payload.transcript_path))
    limits = plans.read(recorder.home, recorder.account).limits(recorder.inputs.now)
    own = (limit for limit in limits if model_limits.is_for(limit, f"{payload.model_id} {payload.model}"))
    return [limit for limit in own if limit.percent >= model_limits.NEAR_PERCENT]
