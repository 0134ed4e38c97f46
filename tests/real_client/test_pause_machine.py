"""Whatever is done during a pause at 100%, and whatever fails, no request is paid with credits without a key."""

import random
import time
from contextlib import suppress

import psutil
import pytest
from support.home import eventually
from support.payloads import HOUR

HELPER = {"description": "Look around", "prompt": "Go", "subagent_type": "Explore", "run_in_background": True}
KEYS = "Go on anyway"
FAULT = "does not answer"


class PausedClient:
    """A client that is held at 100% with credits on. `allowed` is how many requests credits may have paid for."""

    def __init__(self, home, client):
        self.home = home
        self.client = client
        self.api = client.api
        self.launcher = home.nazar / "bin/nazar-statusline-plugin"
        self.sound_launcher = self.launcher.read_text()
        self.now = time.time()
        self.prompts = 0
        client.skip(0)
        client.start()
        client.prompt("hello", 20_000)
        client.prompt("again", 20_500)  # the request for a title goes out beside this one

    def send(self, *tokens):
        self.prompts += 1
        self.client.send(f"prompt {self.prompts}", *tokens)

    def run_into_the_limit(self, with_a_subagent=False):
        """The one request that learns of the limit cannot be held."""
        self.allowed = self.api.paid_with_credits + 1
        self.api.on_credits = True
        self.api.tools = [("Agent", HELPER)] * with_a_subagent
        self.send(21_000, 22_000, 23_000)
        self.client.terminal.wait_for(KEYS)

    def until_no_request_comes(self):
        seen = None
        while seen != len(self.api.requests):
            seen = len(self.api.requests)
            time.sleep(2)

    def typing(self):
        self.send(24_000, 25_000)
        self.client.terminal.wait_for(KEYS)

    def escape(self):
        self.client.terminal.keys("Escape")
        time.sleep(1)
        self.client.terminal.keys("C-u")  # a prompt that was never sent comes back into the input

    def compact(self):
        self.escape()
        self.client.send("/compact")
        self.client.terminal.wait_for(KEYS)
        self.check()
        self.escape()

    def press(self, key):
        if KEYS not in self.client.terminal.screen():
            self.typing()
        self.client.terminal.keys(key)
        eventually(lambda: self.api.paid_with_credits > self.allowed)
        eventually(lambda: KEYS not in self.client.terminal.screen())
        self.until_no_request_comes()
        self.allowed = self.api.paid_with_credits

    def key_for_the_turn(self):
        self.press("1")

    def key_for_the_window(self):
        self.press("2")
        self.reset()

    def reset(self, with_a_subagent=False):
        self.check()
        self.api.on_credits = False
        self.now += 5 * HOUR
        self.api.quota["5h"] = 0.1, int(self.now + 3 * HOUR)
        self.client.skip(5 * HOUR)
        eventually(lambda: KEYS not in self.client.terminal.screen())
        self.until_no_request_comes()
        self.run_into_the_limit(with_a_subagent)

    def subagent(self):
        self.reset(with_a_subagent=True)

    def replace_launcher(self, first_line):
        self.launcher.write_text(self.sound_launcher.replace("\n", f"\n{first_line}\n", 1))
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if str(self.launcher) in process.cmdline():  # our client's call that waits for the reset
                    process.kill()

    def slow_launcher(self):
        self.replace_launcher("sleep 3")

    def killed_launcher(self):
        self.replace_launcher("kill -9 $$")

    def mended_launcher(self):
        self.replace_launcher(":")

    def check(self):
        time.sleep(1.5)
        assert self.api.paid_with_credits == self.allowed, self.client.terminal.screen()


STEPS = (
    *("typing", "typing", "escape", "compact", "key_for_the_turn", "key_for_the_window"),
    *("reset", "subagent", "slow_launcher", "killed_launcher", "mended_launcher"),
)


@pytest.fixture
def paused(plugged, client):
    plugged.options("pause_at_5h = 90")
    return PausedClient(plugged, client)


@pytest.mark.parametrize("seed", range(3))
def test_no_request_goes_out_on_credits_without_a_key(paused, seed):
    paused.run_into_the_limit()
    for step in random.Random(seed).sample(STEPS, len(STEPS)):
        print(step)
        getattr(paused, step)()
        paused.check()


def test_a_fault_holds_and_says_so_until_the_uninstall(plugged, paused):
    paused.run_into_the_limit()
    paused.killed_launcher()
    paused.client.terminal.wait_for(FAULT)
    paused.check()
    plugged.run("uninstall", "--purge", "--yes")
    eventually(lambda: paused.api.paid_with_credits == paused.allowed + 2)


def test_a_launcher_that_never_answered_changes_nothing_far_from_a_limit_and_holds_at_it(plugged, client):
    plugged.options("pause_at_5h = 90")
    plugged.write(".nazar/bin/nazar-statusline-plugin", "exit 1")
    paused = PausedClient(plugged, client)
    paused.run_into_the_limit()
    client.terminal.wait_for(FAULT)
    paused.check()


def test_a_typo_in_the_options_leaves_the_pause_on_and_is_told(plugged, paused):
    plugged.options("pause_at_5h = 90\ntheme = dark")
    paused.run_into_the_limit()
    paused.client.terminal.wait_for("the last good ones stand")
    paused.check()
