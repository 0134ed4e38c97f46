"""The published Claude Code client in a terminal, where the only network is loopback. Linux, as root."""

import ctypes
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager

from support import tools
from support.home import eventually
from support.stand_in_api import Api
from support.terminal import Terminal

_NEW_NETWORK = 0x40000000


@contextmanager
def offline():
    """Moves this thread, and whatever it starts, into an empty network namespace."""
    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as original:
        tools.need(libc.unshare(_NEW_NETWORK) == 0, "root, for a network namespace")
        try:
            subprocess.run([tools.program("ip"), "link", "set", "lo", "up"], check=True)
            yield
        finally:
            libc.setns(original.fileno(), _NEW_NETWORK)


class Client(ExitStack):
    def __init__(self, home):
        super().__init__()
        self.home = home
        self.binary = tools.from_variable("TESTS_CLIENT")

    def start(self, *arguments, columns=140):
        self.enter_context(offline())
        self.api = self.enter_context(Api())
        threading.Thread(target=self.api.serve_forever, daemon=True).start()
        self.callback(self.api.shutdown)
        notes = self.home.write("project/notes.txt", "notes\n")
        self.api.tool_file = str(notes)
        trusted = {str(notes.parent): {"hasTrustDialogAccepted": True}}
        self.home.write(".claude.json", {"hasCompletedOnboarding": True, "theme": "dark", "projects": trusted})
        self.home.env.pop("NO_COLOR", None)
        self.home.env |= {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.api.server_port}",
            "CLAUDE_CODE_OAUTH_TOKEN": "made-up-token",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        self.terminal = self.enter_context(Terminal(self.home, [self.binary, *arguments], columns, 50, notes.parent))
        self.terminal.wait_for("❯")
        eventually(lambda: any(path.name != "chain.json" for path in self.home.captures.glob("*.json")))
        time.sleep(1)

    def prompt(self, text, *tokens):
        """`tokens` is the size of the context after each API call of the turn."""
        self.api.script = list(tokens)
        self.terminal.keys("-l", text)
        time.sleep(0.4)
        self.terminal.keys("Enter")
        eventually(lambda: not self.api.script)
        if tokens:
            eventually(lambda: self.home.json("sessions")[0]["tokens"] == tokens[-1])
        time.sleep(0.7)

    def row_with(self, text):
        return next(row.strip() for row in reversed(self.terminal.wait_for(text).splitlines()) if text in row)
