"""A scratch home, and the installed command running in it."""

import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import time
import uuid
from pathlib import Path

CHECKOUT = Path(__file__).parent.parent.parent
SCRIPTS = sysconfig.get_path("scripts")
PROGRAM = shutil.which("nazar-statusline", path=SCRIPTS)


def encoded(sent):
    return sent if isinstance(sent, bytes) else json.dumps(sent).encode() + b"\n"


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def _line_of(render):
    """What a render drew. It must have succeeded, with nothing on stderr."""
    assert render.returncode == 0, render
    assert render.stderr == b"", render
    return render.stdout.decode().removesuffix("\n")


@functools.cache
def _shared_home():
    """Once for each process of the tests, in the scratch folder that stands in for the real home."""
    home = Home(Path.home() / f"shared-{uuid.uuid4().hex}")
    home.install()
    return home


def _shared_command():
    return _shared_home().command.replace("~/", f"{shlex.quote(str(_shared_home().path))}/")


class Home:
    def __init__(self, path):
        path.mkdir(parents=True)
        self.path = path
        self.nazar = path / ".nazar"
        self.captures = self.nazar / "statusline"
        self.launcher = self.nazar / "bin/nazar-statusline"
        self.error_log = self.nazar / "logs/errors.log"
        self.settings = path / ".claude/settings.json"
        self.program = PROGRAM
        self.command = None
        self.env = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if name in os.environ} | {
            "HOME": str(path),
            "USERPROFILE": str(path),
            "PATH": SCRIPTS + os.pathsep + os.environ["PATH"],
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "NO_COLOR": "1",
        }

    def process(self, arguments, stdin=b"", **env):
        return subprocess.run(
            arguments, input=encoded(stdin), env=self.env | env, cwd=self.path, capture_output=True, timeout=300
        )

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL, "env": self.env}
        return subprocess.Popen(arguments, cwd=self.path, **pipes | options)

    def run(self, *arguments, code=0, stdin=b"", **env):
        """Stdout, or on a failure stderr."""
        result = self.process([self.program, *map(str, arguments)], stdin, **env)
        assert result.returncode == code, result
        assert b"Traceback" not in result.stderr
        return (result.stderr if code else result.stdout).decode()

    def json(self, *arguments, **env):
        return json.loads(self.process([self.program, *map(str, arguments), "--json"], **env).stdout)

    def render(self, sent, **env):
        """Through the command in this home's settings, or else through the launcher that all tests share."""
        if self.command:
            return self.process(["/bin/sh", "-c", self.command], sent, **env)
        return self.process(["/bin/sh", "-c", _shared_command()], sent, **{"NAZAR_HOME": str(self.nazar)} | env)

    def line(self, sent, **env):
        return _line_of(self.render(sent, **env))

    def line_at(self, seconds_from_now, sent, **env):
        """A render whose clock is wrong by so much."""
        return self._line_after(f"now = time.time; time.time = lambda: now() + {seconds_from_now}", sent, **env)

    def unhurried_line(self, sent, **env):
        """A render that never reaches a deadline, so that it catches the index up on a slow machine too."""
        return self._line_after("time.monotonic = lambda: 0.0", sent, **env)

    def _line_after(self, statements, sent, **env):
        """A render in a Python that has run these statements first, with `time` imported."""
        script = f"import runpy, time; {statements}; runpy.run_module('nazar_statusline', None, '__main__')"
        return _line_of(self.process([sys.executable, "-c", script], sent, **env))

    def set_clock(self, moment):
        """From here on, commands take this for the time at which they start."""
        script = (
            f"#!{sys.executable}\n"
            "import time\n"
            "real_time = time.time\n"
            f"shift = {moment} - real_time()\n"
            "time.time = lambda: real_time() + shift\n"
            "from nazar_statusline.__main__ import main\n"
            "main()\n"
        )
        self.program = self.write("with-a-clock", script)
        self.program.chmod(0o755)

    def move_to_midday(self):
        """Choose the time zone in which it is noon, so that no day ends while the test runs."""
        self.env["TZ"] = f"NOON{time.gmtime().tm_hour - 12:+}"

    def lines(self, payloads, **env):
        return [self.line(sent, **env) for sent in payloads]

    def install(self, *arguments, previous=None):
        if previous:
            self.write(self.settings, {"statusLine": {"type": "command", "command": previous}})
        output = self.run("install", *arguments)
        self.command = self.read(self.settings)["statusLine"]["command"]
        return output

    def copy_an_installation(self):
        """What `install` leaves in an empty home, less the empty index. That is far quicker than running it."""
        shared = _shared_home()
        for name in (".claude/settings.json", ".nazar/statusline/chain.json", ".nazar/bin/nazar-statusline"):
            original, copy = shared.path / name, self.path / name
            copy.parent.parent.mkdir(0o700, exist_ok=True)
            copy.parent.mkdir(0o700, exist_ok=True)
            copy.write_bytes(original.read_bytes().replace(bytes(shared.path), bytes(self.path)))
            shutil.copymode(original, copy)
        self.command = shared.command

    def options(self, text):
        self.write(self.nazar / "statusline.toml", text)

    def write(self, path, content):
        path = self.path / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else encoded(content))
        return path

    def read(self, path):
        return json.loads((self.path / path).read_bytes())

    @property
    def record(self):
        return self.read(self.captures / "chain.json")

    def backups(self):
        return sorted(self.settings.parent.glob("settings.json.nazar-bak-*"))

    def with_python_flags(self, launcher, flags):
        return self.write("with-flags", launcher.read_text().replace(" -I -S ", f" -I -S {flags} "))

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.path.rglob("*")}

    def age_capture(self, session, seconds):
        path = self.captures / f"{session}.json"
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - seconds))
        self.write(path, self.read(path) | {"updatedAt": stamp})
