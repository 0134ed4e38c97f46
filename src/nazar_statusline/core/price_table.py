"""List prices. Written by scripts/prices.py: do not edit.

From genai-prices 0.4.1, by Pydantic Services Inc. and contributors, under the MIT licence:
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

FAST_MODE_FACTORS = {
    "claude-fable-5-2": 2,
    "claude-mythos-5-2": 2,
    "claude-opus-4-6": 6,
    "claude-opus-4-7": 6,
    "claude-opus-4-8": 2,
    "claude-opus-5": 2,
    "claude-opus-5-5": 2,
    "claude-opus-5-6": 2,
}

RATES = {
    "claude-3-5-haiku": [Rate(0.8, 4, 1, 1.6, 0.08)],
    "claude-3-5-sonnet": [Rate(3, 15, 3.75, 6, 0.3)],
    "claude-3-7-sonnet": [Rate(3, 15, 3.75, 6, 0.3)],
    "claude-fable-5": [Rate(10, 50, 12.5, 20, 1)],
    "claude-fable-5-1": [Rate(10, 50, 12.5, 20, 0.25)],
    "claude-fable-5-2": [Rate(8, 40, 10, 16, 0.2)],
    "claude-haiku-4-5": [Rate(1, 5, 1.25, 2, 0.1)],
    "claude-haiku-5-5": [
        Rate(0.1, 0.5, 0.125, 0.2, 0.01),
        Rate(0.5, 2.5, 0.625, 1, 0.05, above=100000),
    ],
    "claude-mythos-5": [Rate(10, 50, 12.5, 20, 1)],
    "claude-mythos-5-1": [Rate(10, 50, 12.5, 20, 0.25)],
    "claude-mythos-5-2": [Rate(8, 40, 10, 16, 0.2)],
    "claude-opus-4": [Rate(15, 75, 18.75, 30, 1.5)],
    "claude-opus-4-1": [Rate(15, 75, 18.75, 30, 1.5)],
    "claude-opus-4-5": [Rate(5, 25, 6.25, 10, 0.5)],
    "claude-opus-4-6": [
        Rate(5, 25, 6.25, 10, 0.5),
        Rate(10, 37.5, 12.5, 20, 1, above=200000),
        Rate(5, 25, 6.25, 10, 0.5, since=1773360000),
    ],
    "claude-opus-4-7": [Rate(5, 25, 6.25, 10, 0.5)],
    "claude-opus-4-8": [Rate(5, 25, 6.25, 10, 0.5)],
    "claude-opus-5": [Rate(5, 25, 6.25, 10, 0.5)],
    "claude-opus-5-5": [Rate(4, 20, 5, 8, 0.2)],
    "claude-opus-5-6": [Rate(4, 20, 5, 8, 0.2)],
    "claude-sonnet-4": [Rate(3, 15, 3.75, 6, 0.3)],
    "claude-sonnet-4-5": [Rate(3, 15, 3.75, 6, 0.3)],
    "claude-sonnet-4-6": [
        Rate(3, 15, 3.75, 6, 0.3),
        Rate(6, 22.5, 7.5, 12, 0.6, above=200000),
        Rate(3, 15, 3.75, 6, 0.3, since=1773360000),
    ],
    "claude-sonnet-5": [Rate(2, 10, 2.5, 4, 0.2)],
    "claude-sonnet-5-5": [Rate(2, 10, 2.5, 4, 0.1)],
    "claude-sonnet-5-6": [Rate(2, 10, 2.5, 4, 0.1)],
    "deepseek-chat": [Rate(0.27, 1.1, 0.27, 0.27, 0.07)],
    "deepseek-flash": [Rate(0.3, 1.2, 0.3, 0.3, 0.006)],
    "deepseek-reasoner": [Rate(0.55, 2.19, 0.55, 0.55, 0.14)],
    "deepseek-v3.1-terminus": [Rate(0.27, 0.95, 0.27, 0.27, 0.13)],
    "deepseek-v3.2": [Rate(0.2288, 0.3432, 0.2288, 0.2288, 0.2288)],
    "deepseek-v3.2-exp": [Rate(0.27, 0.41, 0.27, 0.27, 0.27)],
    "deepseek-v4-flash": [
        Rate(0.3, 1.2, 0.3, 0.3, 0.006),
        Rate(0.3, 1.2, 0.3, 0.3, 0.006, since=1786924800),
        Rate(0.3, 1.2, 0.3, 0.3, 0.006, since=1788998400),
    ],
    "deepseek-v4-pro": [
        Rate(1.32, 3.96, 1.32, 1.32, 0.044),
        Rate(1.32, 3.96, 1.32, 1.32, 0.044, since=1786924800),
    ],
    "glm-4-32b-0414-128k": [Rate(0.1, 0.1, 0.1, 0.1, 0.1)],
    "glm-4.5": [Rate(0.6, 2.2, 0.6, 0.6, 0.11)],
    "glm-4.5-air": [Rate(0.2, 1.1, 0.2, 0.2, 0.03)],
    "glm-4.5-airx": [Rate(1.1, 4.5, 1.1, 1.1, 0.22)],
    "glm-4.5-x": [Rate(2.2, 8.9, 2.2, 2.2, 0.45)],
    "glm-4.5v": [Rate(0.6, 1.8, 0.6, 0.6, 0.11)],
    "glm-4.6": [Rate(0.6, 2.2, 0.6, 0.6, 0.11)],
    "glm-4.6v": [Rate(0.3, 0.9, 0.3, 0.3, 0.05)],
    "glm-4.6v-flashx": [Rate(0.04, 0.4, 0.04, 0.04, 0.004)],
    "glm-4.7": [Rate(0.6, 2.2, 0.6, 0.6, 0.11)],
    "glm-4.7-flashx": [Rate(0.07, 0.4, 0.07, 0.07, 0.01)],
    "glm-5": [Rate(1, 3.2, 1, 1, 0.2)],
    "glm-5.1": [Rate(1.4, 4.4, 1.4, 1.4, 0.26)],
    "glm-5.2": [Rate(1.4, 4.4, 1.4, 1.4, 0.26)],
    "glm-5.3": [Rate(1.4, 4.4, 1.4, 1.4, 0.26)],
    "glm-5.3-flash": [
        Rate(0.075, 0.25, 0.075, 0.075, 0.015),
        Rate(0.15, 0.5, 0.15, 0.15, 0.03, since=1788998400),
    ],
    "glm-5.3-flashx": [Rate(0.37, 1.25, 0.37, 0.37, 0.075)],
    "glm-5.4": [Rate(1.4, 4.4, 1.4, 1.4, 0.26)],
    "glm-ocr": [Rate(0.03, 0.03, 0.03, 0.03, 0.03)],
    "kimi-k2": [Rate(0.57, 2.3, 0.57, 0.57, 0.57)],
    "kimi-k2-0711-preview": [Rate(0.6, 2.5, 0.6, 0.6, 0.15)],
    "kimi-k2-0905-preview": [Rate(0.6, 2.5, 0.6, 0.6, 0.15)],
    "kimi-k2-thinking": [Rate(0.6, 2.5, 0.6, 0.6, 0.15)],
    "kimi-k2-thinking-turbo": [Rate(1.15, 8, 1.15, 1.15, 0.15)],
    "kimi-k2-turbo-preview": [Rate(1.15, 8, 1.15, 1.15, 0.15)],
    "kimi-k2.5": [Rate(0.6, 3, 0.6, 0.6, 0.1)],
    "kimi-k2.6": [Rate(0.95, 4, 0.95, 0.95, 0.16)],
    "kimi-k2.7-code": [Rate(0.95, 4, 0.95, 0.95, 0.19)],
    "kimi-k2.7-code-highspeed": [Rate(1.9, 8, 1.9, 1.9, 0.38)],
    "kimi-k3": [Rate(3, 15, 3, 6, 0.3)],
    "kimi-k3.1-pro": [Rate(2, 10, 2, 4, 0.2)],
    "kimi-k3.1-pro-highspeed": [Rate(4, 20, 4, 8, 0.2)],
    "m2-her": [Rate(0.3, 1.2, 0.3, 0.3, 0.3)],
    "minimax-01": [Rate(0.2, 1.1, 0.2, 0.2, 0.2)],
    "minimax-m1": [Rate(0.4, 2.2, 0.4, 0.4, 0.4)],
    "minimax-m2": [Rate(0.3, 1.2, 0.375, 0.375, 0.03)],
    "minimax-m2.1-highspeed": [Rate(0.6, 2.4, 0.375, 0.375, 0.03)],
    "minimax-m2.5-highspeed": [Rate(0.6, 2.4, 0.375, 0.375, 0.03)],
    "minimax-m2.7": [Rate(0.3, 1.2, 0.375, 0.375, 0.06)],
    "minimax-m2.7-highspeed": [Rate(0.6, 2.4, 0.375, 0.375, 0.06)],
    "minimax-m3": [
        Rate(0.3, 1.2, 0.3, 0.3, 0.06),
        Rate(0.6, 2.4, 0.6, 0.6, 0.12, above=512000),
    ],
    "minimax-m3.1-flash": [Rate(0.15, 0.6, 0.15, 0.15, 0.015)],
    "minimax-m4": [Rate(0.8, 3.1, 0.8, 0.8, 0.05)],
    "moonshot-v1-128k": [Rate(2, 5, 2, 2, 2)],
    "moonshot-v1-32k": [Rate(1, 3, 1, 1, 1)],
    "moonshot-v1-8k": [Rate(0.2, 2, 0.2, 0.2, 0.2)],
}
