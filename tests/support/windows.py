"""Windows CPython in a scratch profile: under Wine, or on Windows itself."""

import os
import shutil
import sys
from pathlib import Path

import nazar_statusline
from support import tools
from support.home import Home

NATIVE = sys.platform == "win32"


def spelled(path):
    return Path(path).as_posix() if NATIVE else f"Z:{path}"


class WindowsHome(Home):
    def __init__(self, path, wine_prefix):
        super().__init__(path)
        self.prefix = [] if NATIVE else [tools.program("wine")]
        self.python = spelled(sys._base_executable if NATIVE else tools.from_variable("TESTS_WINDOWS_PYTHON"))
        self.bash = "C:/Program Files/Git/bin/bash.exe" if NATIVE else spelled(tools.from_variable("TESTS_GIT_BASH"))
        self.launcher = self.launcher.with_suffix(".py")
        packages = path.with_name("packages")
        shutil.copytree(Path(nazar_statusline.__file__).parent, packages / "nazar_statusline")
        self.package = packages / "nazar_statusline"
        self.program = [*self.prefix, sys.executable if NATIVE else self.python, "-m", "nazar_statusline"]
        # Wine sets USERPROFILE by itself, so both folders are named.
        self.env |= {
            "WINEPREFIX": os.fspath(wine_prefix),
            "WINEDEBUG": "-all",
            "PYTHONPATH": spelled(packages),
            "NAZAR_HOME": spelled(self.nazar),
            "CLAUDE_CONFIG_DIR": spelled(self.settings.parent),
            "CLAUDE_CODE_GIT_BASH_PATH": self.bash,
        }

    def run(self, *arguments, **env):
        result = self.process([*self.program, *arguments], **env)
        assert result.returncode == 0, result
        return result.stdout.decode()

    @property
    def launch(self):
        return [*self.prefix, self.python, "-I", "-S", spelled(self.launcher)]

    def render(self, sent, **env):
        return self.process(self.launch, sent, **env)

    def script(self, code, *arguments):
        return [*self.prefix, self.python, "-I", "-c", code, *arguments]
