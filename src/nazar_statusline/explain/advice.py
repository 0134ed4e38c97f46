"""What would have saved something in one session, by the same replay as `savings`."""

from nazar_statusline.client import profile
from nazar_statusline.client.savings_setup import current_setup
from nazar_statusline.core.context.turns import AUTO
from nazar_statusline.core.quota.payer import paid_otherwise
from nazar_statusline.core.savings.building import CompactionRecord, PastResponse, session_history
from nazar_statusline.core.savings.history import QUOTA, USD
from nazar_statusline.core.savings.options import Adviser, as_advice
from nazar_statusline.options.model import Options
from nazar_statusline.transcript.events import Response
from nazar_statusline.transcript.folds.rebuilds import IDLE
from nazar_statusline.transcript.folds.summary import Summary


def advice_on(summary: Summary, optional_start: int, options: Options) -> tuple[str, ...]:
    latest = summary.cache.previous
    if latest is None:
        return ()
    is_paid_by_the_token = paid_otherwise(latest.credential, latest.model, is_fast=False)
    basis = USD if is_paid_by_the_token else QUOTA
    openers = {turn.first.response.key for turn in summary.turns}
    own = [response for response in summary.responses.values() if response.agent is None and not response.copied_from]
    responses = [_as_past(response, summary, openers) for response in (*own, *summary.of_subagents())]
    compactions = [
        CompactionRecord(step.compaction.time or 0, step.compaction.trigger == AUTO, step.compaction.tokens_before)
        for step in summary.after_compactions
        if step.compaction
    ]
    session = session_history(responses, compactions, basis, optional_start)
    setup = current_setup(profile.config_dir(), has_cold_check=bool(options.confirm_cold_from))
    return as_advice(Adviser([session], basis, setup).savings(), "this session's use")


def _as_past(response: Response, summary: Summary, openers: set[str]) -> PastResponse:
    loss = summary.losses.get(response.key)
    return PastResponse(
        time=response.time or 0,
        model=response.model,
        is_subagents=response.agent is not None,
        context=response.context,
        input=response.tokens.input,
        written=response.tokens.written,
        written_for_an_hour=response.written_for_an_hour,
        read=response.tokens.read,
        output=response.tokens.output,
        lost=loss.tokens if loss else None,
        is_cold_prompt=loss is not None and loss.cause == IDLE and response.key in openers,
        price=None,
    )
