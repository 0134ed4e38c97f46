"""The published Claude Code client in a terminal, where the only network is loopback. Linux, as root."""

import ctypes
import json
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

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
    """`start` may be called again, for a second terminal or a resume. The methods act on the latest terminal."""

    def __init__(self, home):
        super().__init__()
        self.home = home
        self.binary = tools.from_variable("TESTS_CLIENT")
        self.project = home.path / "project"
        self.terminals = []
        self.enter_context(offline())
        self.api = self.enter_context(Api())
        threading.Thread(target=self.api.serve_forever, daemon=True).start()
        self.callback(self.api.shutdown)
        self.api.tool_file = str(home.write("project/notes.txt", "notes\n"))
        trusted = {str(self.project): {"hasTrustDialogAccepted": True}}
        home.write(".claude.json", {"hasCompletedOnboarding": True, "theme": "dark", "projects": trusted})
        (home.path / "bin").mkdir(exist_ok=True)
        (home.path / "bin/claude").symlink_to(self.binary)
        self.callback((home.path / "bin/claude").unlink)
        home.env.pop("NO_COLOR", None)
        home.env |= {
            "PATH": f"{home.path}/bin:{home.env['PATH']}",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.api.server_port}",
            "CLAUDE_CODE_OAUTH_TOKEN": "made-up-token",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def start(self, *arguments, columns=140, renders=True):
        started, socket = time.time(), f"tmux-{len(self.terminals)}.sock"
        arguments += ("--permission-mode", "default")  # the automatic mode asks a server that is not there
        self.terminal = self.enter_context(
            Terminal(self.home, [self.binary, *arguments], columns, 50, self.project, socket)
        )
        self.terminals.append(self.terminal)
        self.terminal.wait_for("❯")
        if renders:
            eventually(lambda: any(path.stat().st_mtime > started for path in self.home.captures.glob("*-*.json")))
        self.until_idle()
        return self.terminal

    def skip(self, seconds):
        """Moves the wall clock on, as a laptop's sleep does. A client that is to notice must start after `skip(0)`."""
        library, clock = self.home.path / "later.so", self.home.path / "clock"
        if not library.exists():
            source = Path(__file__).with_name("later.c")
            subprocess.run([tools.program("gcc"), "-shared", "-fPIC", "-o", library, source], check=True)
            self.home.env |= {"LD_PRELOAD": str(library), "TESTS_CLOCK": str(clock)}
        with clock.open("ab") as file:
            file.write(bytes(seconds))

    def until_idle(self):
        """The client renders 300 ms after a change, so it has settled once the screen and our state outlast that."""
        seen, since = None, time.monotonic()

        def has_settled():
            nonlocal seen, since
            state = (
                self.terminal.screen(),
                [path.stat().st_size for path in self.home.nazar.glob("state/sessions/*.jsonl")],
            )
            if state != seen:
                seen, since = state, time.monotonic()
            return time.monotonic() - since > 0.8

        eventually(has_settled)

    def headless(self, prompt, *tokens, arguments=()):
        self.api.script = list(tokens)
        command = [self.binary, "-p", prompt, *arguments]
        return subprocess.run(command, env=self.home.env, cwd=self.project, input=b"", capture_output=True, timeout=90)

    def band_in(self, surface, *tokens):
        """One turn behind a stand-in for the `desktop`, `vscode` or `mobile` host. Returns what is above its prompt."""
        command = [self.binary, "-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=self.home.env, cwd=self.project, **pipes) as client:

            def send(message, answer):
                print(json.dumps(message), file=client.stdin, flush=True)
                return next(json.loads(line) for line in client.stdout if answer in line)

            def ask(subtype, **request):
                message = {"type": "control_request", "request_id": subtype, "request": {"subtype": subtype, **request}}
                return send(message, f'"request_id":"{subtype}"')["response"].get("response")

            host = {"surface": surface, "client_id": "host"}
            ask("initialize")
            ask("ui_attach", **host, viewport={"columns": 100, "rows": 40})
            self.api.script = list(tokens)
            send({"type": "user", "message": {"role": "user", "content": "hi"}}, '"type":"result"')
            time.sleep(2)
            room = {"bodyColumns": 100, "scroll": {"offset": 0, "bodyRows": 30}}
            props = {"hasSurvey": False, "isCollapsed": False, "isWorking": False, "maxRows": 30, **room}
            band = ask("ui_render", **host, component="AbovePrompt", instance_id="band", props=props)
            send({"type": "user", "message": {"role": "user", "content": "/nazar"}}, '"type":"result"')
            time.sleep(2)
            props = {"title": "", "isFocused": True, "placement": "dock", **room}
            self.pane = ask("ui_render", **host, component="Pane", instance_id="nazar", props=props).get("tree")
            return band.get("tree")

    def type(self, text, *tokens):
        """`tokens` is the size of the context after each API call of the turn."""
        self.api.script = list(tokens)
        self.terminal.keys("-l", text)
        eventually(lambda: text in self.terminal.screen().rpartition("❯\xa0")[2])

    def send(self, text, *tokens):
        self.type(text, *tokens)
        self.terminal.keys("Enter")

    def prompt(self, text, *tokens):
        self.send(text, *tokens)
        eventually(lambda: not self.api.script)
        if tokens:
            eventually(lambda: self.session()["tokens"] == tokens[-1])
        self.until_idle()

    def exit(self):
        self.send("/exit")
        eventually(lambda: not self.terminal.screen())

    def next_render(self, *keys):
        captured_at = self.home.captures.stat().st_mtime_ns
        self.terminal.keys(*keys)
        eventually(lambda: self.home.captures.stat().st_mtime_ns > captured_at)

    def redraw(self):
        self.next_render("BTab")
        self.until_idle()

    def session(self):
        return self.home.json("sessions")[0]

    def row_with(self, text):
        return next(row.strip() for row in reversed(self.terminal.wait_for(text).splitlines()) if text in row)
