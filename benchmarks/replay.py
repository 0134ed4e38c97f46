"""How true the replay of `savings` is, on recorded sessions: `python benchmarks/replay.py PROJECTS`.

Each real compaction is hidden in turn: the requests after it are given the context that they would have had without it,
and the replay is made to compact there. What it then says of the next 30 requests is set against what they really took.
"""

import statistics
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from recorded import folder_to_test_on, index_of

from nazar_statusline.history.queries.scope import Scope
from nazar_statusline.history.queries.window_work import compaction_request
from nazar_statusline.savings.from_index import replay_input
from nazar_statusline.savings.replay import Assumptions, Change, Conversation, replay
from nazar_statusline.savings.requests import Request, SessionHistory

_REQUESTS_AFTER = 30


class Prediction(NamedTuple):
    predicted: float
    real: float


def without_the_compaction(before: Request, after: list[Request]) -> list[Request]:
    """Return the requests as they would have been had the context gone on growing. The first then adds nothing."""
    first, *rest = after
    dropped = before.context - first.context
    use = before.context * first.rates.read + first.output * first.rates.output
    hidden = [replace(first, use=use, fresh=0, lost=0, read=before.context, context=before.context)]
    hidden[0].after_compaction = None
    for request in rest:
        use = request.use + dropped * request.rates.read
        hidden.append(replace(request, use=use, read=request.read + dropped, context=request.context + dropped))
    return hidden


def predictions(session: SessionHistory, assumed: Assumptions) -> Iterator[Prediction]:
    for place, request in enumerate(session.main):
        after = session.main[place : place + _REQUESTS_AFTER]
        if not request.after_compaction or any(later.after_compaction for later in after[1:]):
            continue
        first, *rest = without_the_compaction(session.main[place - 1], after)
        conversation = Conversation(session, Change(), assumed)
        predicted = conversation.begin_anew(first, assumed.kept, assumed.still_cached)
        predicted += sum(map(conversation.use_of, rest))
        yield Prediction(predicted, sum(real.use for real in after))


def main() -> None:
    with index_of(folder_to_test_on(__doc__)) as database:
        basis, by_id = replay_input(database, Scope(), lambda session, moment, key: True)
        (responses,) = database.execute("SELECT sum(weight) FROM responses").fetchone()
        rows = database.execute("SELECT time, session, before FROM compactions WHERE before").fetchall()
        requests = (compaction_request(database, *row) for row in rows)
        summaries = sum(request.weight for request in requests if request)
    real = responses + summaries  # as `explain --quota` counts it
    sessions = list(by_id.values())
    replayed = sum(replay(session, Change(), Assumptions(), basis).use + session.other_use for session in sessions)
    print(f"{len(sessions)} sessions. With no change, the replay is {replayed / real - 1:+.2%} off the real use.")
    print(f"Of that use, {summaries / real:.1%} is the compactions' own requests, which are estimated.")
    print(f"\n| The {_REQUESTS_AFTER} requests after a compaction | Compactions | Median error | Error of the sum |")
    print("|---|--:|--:|--:|")
    for name, assumed in (("Likely", Assumptions()), ("Harsh", Assumptions().harsh())):
        found = [prediction for session in sessions for prediction in predictions(session, assumed)]
        median = statistics.median(abs(one.predicted / one.real - 1) for one in found)
        bias = sum(one.predicted for one in found) / sum(one.real for one in found) - 1
        print(f"| {name} | {len(found)} | {median:.0%} | {bias:+.0%} |")


if __name__ == "__main__":
    main()
