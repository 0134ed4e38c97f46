"""What a request weighs against the quota, in input tokens, and which part of the context that weight went on."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nazar_statusline.transcript.events import Response
    from nazar_statusline.transcript.folds.attribution import Step

# The API's usual ratios of price.
READ, WRITE, WRITE_FOR_AN_HOUR, OUTPUT = 0.1, 1.25, 2, 5


def weight_of(response: Response) -> float:
    sent, received, written, read = response.counts
    dearer = (WRITE_FOR_AN_HOUR - WRITE) * response.written_for_an_hour
    return sent + OUTPUT * received + WRITE * written + dearer + READ * read


class Carried:
    """What a context is made of. Each request pays for all of it again, so a result counts for as long as it stays."""

    def __init__(self) -> None:
        self.start = self.results = self.prompts = 0.0  # the rest is the model's own output

    def split(self, step: Step, lost: int) -> tuple[int, int, int, int]:
        """The weight that went on a rebuild of `lost` tokens, on the start, on results and on prompts."""
        response = step.response
        sent, received, written, read = response.counts
        fresh_weight = weight_of(response) - OUTPUT * received - READ * read
        fresh_price = fresh_weight / (sent + written) if sent + written else 0
        lost = min(lost, sent + written)
        new_results, new_prompts, growth = self._take_in(step)
        # What is new is paid at the fresh price. So is whatever else missed the cache, and that is old.
        new = min(growth, sent + written - lost)
        each_new = fresh_price * new / growth if growth else 0
        old_weight = READ * read + fresh_price * (sent + written - lost - new)
        each_old = old_weight / (step.tokens - growth)
        return (
            round(fresh_price * lost),
            round(each_old * self.start),
            round(each_old * (self.results - new_results) + each_new * new_results),
            round(each_old * (self.prompts - new_prompts) + each_new * new_prompts),
        )

    def _take_in(self, step: Step) -> tuple[int, int, int]:
        """Returns what the step added: in results, in prompts and notices, and in all."""
        if step.before is None:
            self.start, self.results, self.prompts = step.tokens, 0, 0
            return 0, 0, 0
        if step.tokens <= step.before:  # the client has dropped some of it, and does not say which
            start = min(self.start, step.tokens)
            kept = (step.tokens - start) / (step.before - self.start) if step.before > self.start else 0
            self.start, self.results, self.prompts = start, kept * self.results, kept * self.prompts
            return 0, 0, 0
        growth = step.tokens - step.before
        results = sum([item.tokens for item in step.results])
        prompts = growth - step.output - results
        self.results += results
        self.prompts += prompts
        return results, prompts, growth
