"""The rule for costs, in a thousand made-up lives. Each is settled in one piece, and some after every event too."""

import random

import msgspec
import pytest

from nazar_statusline.history import database, settlement, tables
from nazar_statusline.ledger.costs import Earlier, work_out_costs
from nazar_statusline.ledger.rows import ENDING, RENDER, ModelTotal, Response, Rows, Session, Statement

OPUS = "claude-opus-5"
DOLLARS_A_TOKEN = 25e-6


def response(moment, dollars, session="s", **fields):
    output = round(dollars / DOLLARS_A_TOKEN)
    made = Response(session, moment, "m", round(1000 * moment), OPUS, output=output, is_final=1, context=1)
    return msgspec.structs.replace(made, **{"turn": made.key} | fields)


def render(moment, total, added, session="s", **fields):
    return Statement(session, moment, "m", 0, RENDER, total, added=added, model=OPUS, **fields)


def ending(moment, total, tokens, began=0, session="s"):
    by_model = msgspec.json.encode({OPUS: ModelTotal(total, output=tokens)}).decode()
    fields = {"by_model": by_model, "tokens": tokens, "has_unknown_model": 0, "model": OPUS}
    return Statement(session, moment, "m", round(1e6 * total), ENDING, total, began, **fields)


def cost_of(responses, statements, is_fork=False):
    responses, statements = (sorted(rows, key=lambda row: row.time) for rows in (responses, statements))
    work_out_costs(responses, statements, Earlier(is_fork, responses[0].time if responses else None))
    return sum(one.cost for one in responses) + sum(one.unshared or 0 for one in statements)


class Life:
    """Processes that begin, resume or fork sessions, one after the other. The client charges `rate` times the table."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.rate = self.chance.choice([1, 1, 0.8])
        self.now = 1000.0
        self.events = []
        self.true_costs = {}
        self.unstated = {}  # the list price of what neither a render nor an ending has told of
        self.forks = set()
        self.last_endings = {}
        self.last_main = {}
        for _ in range(self.chance.randint(1, 7)):
            self.run_a_process()

    def later(self, seconds):
        self.now += seconds
        return self.now

    def run_a_process(self):
        chance = self.chance
        how = chance.choice(["begin", "resume", "resume", "fork"]) if self.true_costs else "begin"
        earlier = None if how == "begin" else chance.choice(sorted(self.true_costs))
        self.session = earlier if how == "resume" else f"s{len(self.true_costs)}"
        self.true_costs.setdefault(self.session, 0)
        self.unstated.setdefault(self.session, 0)
        if how == "fork":
            self.forks.add(self.session)
        self.total, self.tokens, self.began = self.last_endings.get(earlier, (0, 0, self.later(60)))
        self.has_a_line = chance.random() < 0.6
        self.drawn = None
        self.undrawn = 0
        self.later(60)
        self.draw()
        for _ in range(chance.randint(0, 4)):
            self.take_a_turn()
        if chance.random() < 0.6:
            last = self.last_main.get(self.session, self.began)  # an ending has no time of its own
            self.events.append(ending(last, self.total, self.tokens, self.began, self.session))
            self.last_endings[self.session] = self.total, self.tokens, self.began
        else:
            self.unstated[self.session] += self.undrawn

    def take_a_turn(self):
        turn = round(1000 * self.later(30))
        for _ in range(self.chance.randint(1, 3)):
            self.respond(turn, context=round(self.now))
            self.last_main[self.session] = self.now
            self.draw(context=round(self.now - 8))
            while self.chance.random() < 0.3:
                self.respond(turn, context=None, agent="a")

    def respond(self, turn, **fields):
        made = response(self.later(8), self.chance.randint(1, 90_000) / 10_000, self.session, turn=turn, **fields)
        price = made.output * DOLLARS_A_TOKEN
        self.events.append(made)
        self.total += self.rate * price
        self.tokens += made.output
        self.undrawn += price
        self.true_costs[self.session] += self.rate * price

    def draw(self, context=None):
        if not self.has_a_line or self.chance.random() < 0.25:  # the client cancels it
            return
        is_first = self.drawn is None
        added = self.total - (self.drawn or 0) if context else 0
        fields = {"is_first": int(is_first), "context": context, "began": self.began if is_first else None}
        self.events.append(render(self.later(0.3), self.total, added, self.session, **fields))
        if is_first:
            self.unstated[self.session] += self.undrawn
        self.drawn = self.total
        self.undrawn = 0

    def check(self, session, cost):
        """Without a discount the cost is exact.

        With one, only what the client never told of may have its list price.
        """
        too_much = (1 - self.rate) * self.unstated[session]
        assert self.true_costs[session] - 1e-6 <= cost <= self.true_costs[session] + too_much + 1e-6


def test_every_sessions_cost_is_right_in_1000_lives():
    for seed in range(1000):
        life = Life(seed)
        for session in life.true_costs:
            own = [row for row in life.events if row.session == session]
            kinds = ([row for row in own if isinstance(row, kind)] for kind in (Response, Statement))
            print(seed, session)
            life.check(session, cost_of(*kinds, is_fork=session in life.forks))


def test_settling_after_every_event_gives_the_same():
    for seed in range(150):
        life = Life(seed)
        index = database.in_memory()
        for row in life.events:
            found = Rows([Session(row.session, 0, "m", is_fork=int(row.session in life.forks))])
            if isinstance(row, Response):
                row.work_out_price()
            (found.responses if isinstance(row, Response) else found.statements).append(row)
            tables.save(index, found)
            settlement.settle_all(index)
        for session, cost in index.execute("SELECT session, total(cost) FROM quarters GROUP BY 1"):
            print(seed, session)
            life.check(session, cost)


def test_a_new_sessions_ending_has_the_requests_without_a_record():
    assert cost_of([response(10, 1)], [ending(10, 1.5, 60_000)]) == 1.5


def test_a_fork_has_the_discount_that_its_ending_shows():
    assert cost_of([response(10, 5)], [ending(10, 8, 400_000)], is_fork=True) == pytest.approx(4)


def test_two_terminals_that_ran_on_from_one_total_count_once():
    responses = [response(10, 5), response(100, 4), response(200, 2)]
    endings = [ending(10, 5, 200_000), ending(200, 7, 280_000), ending(201, 9, 360_000)]
    assert cost_of(responses, endings) == pytest.approx(11)


def test_a_render_leaves_the_work_of_a_process_beside_it_its_price():
    renders = [render(11, 1, 1, is_first=1), render(201, 3, 2)]
    assert cost_of([response(10, 1), response(100, 6), response(200, 2)], renders) == pytest.approx(9)


def test_a_record_that_a_kill_doubled_adds_nothing():
    renders = [render(moment, total, added, spent=total, series=1) for moment, total, added in ((1, 2, 2), (2, 3, 3))]
    assert cost_of([], renders) == 3


def test_an_opening_that_was_logged_after_its_process_worked_counts_nothing_twice():
    responses = [response(100, 1), response(200, 2), response(210, 3)]
    opening = render(210.1, 1, 0, is_first=1)
    endings = [ending(100, 1, responses[0].output), ending(210, 6, sum(one.output for one in responses))]
    assert cost_of(responses, [*endings, opening, render(210.105, 6, 5, context=1)]) == pytest.approx(6)
