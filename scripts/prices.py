"""Write `core/price_table.py` from genai-prices, with the surcharges that Claude Code adds."""

from datetime import UTC, datetime, time, timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Any

from genai_prices.data import providers

from nazar_statusline.core.models import plain_name

TABLE = Path(__file__).resolve().parent.parent / "src/nazar_statusline/core/price_table.py"

# Anthropic, and the vendors that offer an endpoint for Claude Code.
_PROVIDERS = ("anthropic", "deepseek", "minimax", "moonshotai", "zai")
_RETIRED_BEFORE_THE_CLIENT = ("claude-2", "claude-3-haiku", "claude-3-opus", "claude-3-sonnet", "claude-v1")
_WITHOUT_LONG_CONTEXT_TIER = ("claude-sonnet-4-5",)  # it is published, but the client does not apply it

# Measured in the client: see tests/real_client/test_prices.py.
_FAST_MODE = {
    "claude-fable-5-2": 2,
    "claude-mythos-5-2": 2,
    "claude-opus-4-6": 6,
    "claude-opus-4-7": 6,
    "claude-opus-4-8": 2,
    "claude-opus-5": 2,
    "claude-opus-5-5": 2,
    "claude-opus-5-6": 2,
}

# The client knows these, and genai-prices does not.
_PRICED_AS = {"claude-mythos-5": "claude-fable-5", "claude-mythos-5-1": "claude-fable-5-1"}
_HEAD = '''\
"""List prices. Written by scripts/prices.py: do not edit.

From genai-prices {version}, by Pydantic Services Inc. and contributors, under the MIT licence:
https://github.com/pydantic/genai-prices. The surcharges are those that Claude Code applies.
"""

from typing import NamedTuple


class Rate(NamedTuple):
    """Dollars for a million tokens. It holds from the time `since`, for prompts of more than `above` tokens."""

    input: float
    output: float
    written: float
    written_for_an_hour: float
    read: float
    since: int = 0
    above: int = 0


WEB_SEARCH_DOLLARS = 0.01
US_ONLY_FACTOR = 1.1
'''


def _periods(model: Any) -> list[datetime]:
    """Return each time from which another price holds."""
    conditions = model.prices if isinstance(model.prices, list) else []
    days = {getattr(one.constraint, "start_date", None) for one in conditions}
    starts = [datetime.combine(day, time(), UTC) for day in days if day]
    return [datetime.fromtimestamp(0, UTC), *sorted(starts)]


def _at_size(price: Any, tokens: int) -> float:
    reached = [tier.price for tier in getattr(price, "tiers", []) if tier.start <= tokens]
    return float(reached[-1] if reached else getattr(price, "base", price))


def _rates(model: Any) -> list[str]:
    """Return the model's rates as source text. Discounts for hours of the day are left out."""
    rates = []
    for start in _periods(model):
        hourly = (model.get_prices(start + timedelta(hours=hour)) for hour in range(7 * 24))
        prices = max(hourly, key=lambda one: _at_size(one.input_mtok, 0))
        sizes = [0, *(tier.start for tier in getattr(prices.input_mtok, "tiers", []))]
        if plain_name(model.id) in _WITHOUT_LONG_CONTEXT_TIER:
            sizes = [0]
        rates += [_rate(prices, int(start.timestamp()), size) for size in sizes]
    return rates


def _rate(prices: Any, since: int, above: int) -> str:
    written = prices.cache_write_mtok or prices.input_mtok
    for_an_hour = getattr(prices, "cache_write_1h_mtok", None) or written
    kinds = (prices.input_mtok, prices.output_mtok, written, for_an_hour, prices.cache_read_mtok or prices.input_mtok)
    arguments = [f"{_at_size(price, above):g}" for price in kinds]
    arguments += [f"{name}={value}" for name, value in (("since", since), ("above", above)) if value]
    return f"Rate({', '.join(arguments)})"


def generated() -> str:
    lines = [_HEAD.format(version=version("genai-prices")), "FAST_MODE_FACTORS = {"]
    lines += [f'    "{name}": {factor},' for name, factor in _FAST_MODE.items()]
    lines += ["}", "", "RATES = {"]
    models = [model for provider in providers if provider.id in _PROVIDERS for model in provider.models]
    models = [model for model in models if plain_name(model.id) not in _RETIRED_BEFORE_THE_CLIENT]
    by_name = {plain_name(model.id): model for model in models}
    by_name = {name: by_name[twin] for name, twin in _PRICED_AS.items()} | by_name
    for name, model in sorted(by_name.items()):
        rates = _rates(model)
        if len(rates) == 1:
            lines.append(f'    "{name}": [{rates[0]}],')
        else:
            lines += [f'    "{name}": [', *(f"        {rate}," for rate in rates), "    ],"]
    return "\n".join([*lines, "}", ""])


if __name__ == "__main__":
    TABLE.write_text(generated(), "utf-8")
