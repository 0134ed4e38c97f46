"""A real terminal: a tmux server of our own."""

import shlex
import time

from support import tools


class Terminal:
    def __init__(self, home, command, columns=80, rows=24, folder=None, socket="tmux.sock"):
        self.home = home
        self.socket = socket
        self.tmux_program = tools.program("tmux")
        size = ["-x", str(columns), "-y", str(rows)]
        self.tmux("new-session", "-d", *size, "-c", str(folder or home.path), shlex.join(map(str, command)))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.tmux("kill-server")

    def tmux(self, *arguments):
        # The socket's name is relative, as a whole path could be too long for one.
        command = [self.tmux_program, "-u", "-f", "/dev/null", "-S", self.socket, *arguments]
        return self.home.process(command, TERM="xterm-256color", SHELL="/bin/bash").stdout.decode()

    def keys(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, text, seconds=40):
        deadline = time.monotonic() + seconds
        while text not in (screen := self.screen()):
            assert time.monotonic() < deadline, f"{text!r} never appeared on:\n{screen}"
            time.sleep(0.1)
        return screen
