"""Make the pictures in `docs/images` from the real output.

Run it with `.venv`'s Python, as root. It needs tmux, chromium, and in TESTS_CLIENT the client that `.ci/run` installs.
"""

import io
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

from support.client import Client
from support.home import Home

IMAGES = Path(__file__).resolve().parent.parent / "docs/images"
_DARK = TerminalTheme(
    (22, 24, 29),
    (220, 223, 228),
    [
        (0, 0, 0),
        (240, 95, 95),
        (120, 200, 120),
        (230, 195, 90),
        (95, 160, 240),
        (200, 130, 220),
        (90, 190, 205),
        (220, 223, 228),
    ],
)
_PAGE = """<style>{stylesheet}</style>
<pre style="display: inline-block; margin: 0; padding: 14px 18px; font: 14px/{leading} 'DejaVu Sans Mono';
  color: {foreground}; background: {background}">{code}</pre>"""


class Studio:
    def __init__(self, page: Page, home: str) -> None:
        self.page = page
        self.home = home
        search_path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
        self.environment = {"HOME": home, "PATH": search_path, "LANG": "C.UTF-8", "COLORTERM": "truecolor"}

    def output(self, *command: str) -> str:
        return subprocess.check_output(command, env=self.environment, cwd=self.home, text=True)

    def photograph(self, name: str, screen: str, leading: str) -> None:
        console = Console(record=True, file=io.StringIO(), width=200)
        console.print(Text.from_ansi(screen.rstrip("\n")), end="")
        self.page.set_content(console.export_html(theme=_DARK, code_format=_PAGE.replace("{leading}", leading)))
        self.page.locator("pre").screenshot(path=IMAGES / f"{name}.png")

    def line(self) -> None:
        default = self.output("nazar-statusline", "preview")
        dev = self.output("nazar-statusline", "preview", "--preset", "dev", "--width", "100").splitlines()[4:6]
        self.photograph("line", default + "\n".join(["\x1b[2mthe dev preset\x1b[0m", *dev]), "22px")

    def themes(self) -> None:
        rows = []
        for theme in ("catppuccin", "dracula", "gruvbox", "nord", "solarized", "tokyonight"):
            rows.append(f"{theme:11}" + self.output("nazar-statusline", "preview", "--theme", theme).splitlines()[3])
        self.photograph("themes", "\n".join(rows), "22px")

    def screens(self, command: str, *steps: tuple[str, ...]) -> None:
        """Each step is a picture's name, and the keys to press before it is taken."""
        tmux = ("tmux", "-u", "-S", f"{steps[0][0]}.sock")
        self.output(*tmux, "new-session", "-d", "-x", "80", "-y", "24", f"nazar-statusline {command}")
        try:
            time.sleep(3)
            for name, *keys in steps:
                self.output(*tmux, "send-keys", *keys)
                time.sleep(1.5)
                self.photograph(name, self.output(*tmux, "capture-pane", "-p", "-e", "-N"), "16px")
        finally:
            self.output(*tmux, "kill-server")

    def pane(self) -> None:
        """The real client, with a stand-in for the API."""
        home = Home(Path(self.home, "with the client"))
        home.env["COLORTERM"] = "truecolor"
        home.install()
        with Client(home) as client:
            home.run("plugin", "install")
            _, reset = client.api.quota["5h"]
            client.start("--name", "invoices")
            client.api.quota["5h"] = 0.05, reset
            client.prompt("Plan the invoices", 24_000)
            client.api.quota["5h"] = 0.27, reset
            client.prompt("Draft them", 31_000, 46_000, 52_000)
            client.exit()
            client.start("--name", "checkout bug", columns=90)
            client.api.quota["5h"] = 0.3, reset
            files = {"schema.sql": "create table orders (id integer);\n" * 1500, "cart.py": "total += price\n" * 1900}
            paths = [home.write(f"project/{name}", text) for name, text in files.items()]
            client.api.tools = [("Read", {"file_path": str(path)}) for path in paths]
            client.prompt("Why is the total wrong?", 21_000, 52_000, 70_000)
            client.api.quota["5h"] = 0.64, reset
            client.prompt("Fix it", 71_000)
            client.terminal.tmux("resize-window", "-y", "19")
            client.send("/nazar")
            client.terminal.wait_for("5h window")
            client.until_idle()
            self.photograph("nazar", client.terminal.tmux("capture-pane", "-p", "-e"), "16px")

    def report(self) -> None:
        self.output("nazar-statusline", "report", "--demo")
        self.page.goto(Path(self.home, "nazar-report.html").as_uri())
        self.page.screenshot(path=IMAGES / "report.png", full_page=True, scale="css")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), env={"HOME": scratch})
        studio = Studio(browser.new_page(viewport={"width": 1100, "height": 800}, device_scale_factor=2), scratch)
        studio.line()
        studio.themes()
        studio.screens("watch --demo", ("watch",), ("watch-session", "Down", "Enter"))
        studio.output("nazar-statusline", "config", "set", "preset", "dev")
        studio.screens("customize", ("customize", "Down"))
        studio.report()
        studio.pane()
