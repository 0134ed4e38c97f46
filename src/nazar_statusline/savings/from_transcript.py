"""What would have saved something in one session, by the same replay as `savings`."""

from nazar_statusline.client import profile
from nazar_statusline.core.context.turns import AUTO
from nazar_statusline.core.quota.payer import paid_otherwise
from nazar_statusline.ledger.rows import Compaction, Response
from nazar_statusline.options.model import Options
from nazar_statusline.savings.options import Adviser, as_advice
from nazar_statusline.savings.requests import QUOTA, USD, CompactionRecord, PastResponse, session_history
from nazar_statusline.savings.setup import current_setup
from nazar_statusline.transcript.rebuilds import IDLE


def advice_on(
    responses: list[Response], compactions: list[Compaction], optional_start: int, options: Options
) -> tuple[str, ...]:
    main = [response for response in responses if response.context]
    if not main:
        return ()
    basis = USD if paid_otherwise(main[-1].credential, main[-1].model, is_fast=False) else QUOTA
    past = [_as_past(response) for response in responses if not response.is_copy]
    records = [CompactionRecord(one.time, one.trigger == AUTO, one.before) for one in compactions]
    setup = current_setup(profile.config_dir(), has_cold_check=bool(options.confirm_cold_from))
    session = session_history(past, records, basis, optional_start)
    return as_advice(Adviser([session], basis, setup).savings(), "this session's use", setup)


def _as_past(response: Response) -> PastResponse:
    return PastResponse(
        time=response.time,
        model=response.model,
        is_subagents=response.agent is not None,
        context=response.context,
        input=response.input,
        written=response.written,
        written_for_an_hour=response.written_for_an_hour,
        read=response.read,
        output=response.output,
        lost=response.lost,
        is_cold_prompt=response.cause == IDLE and response.turn == response.key,
        price=None,
        agent_type=response.agent_type,
        is_advisors=response.read_start is None,
    )
