"""The docs' examples run, their links lead somewhere, and their generated parts are current."""

import re
import runpy
import sys

import pytest
from support.home import CHECKOUT
from support.payloads import with_quota

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_commands_run(installed, page):
    commands = [line for block in blocks(page, "sh") for line in block.splitlines() if not line.startswith("python3 ")]
    results = [installed.process(["sh", "-c", command]) for command in commands]
    assert {result.returncode for result in results} == {0}, results
    if page.name == "README.md":
        assert f"prints `{results[0].stdout.decode().strip()}`" in page.read_text("utf-8")


def test_the_options_and_python_examples(home):
    home.options(*blocks(CHECKOUT / "docs/options.md", "toml"))
    assert home.line(with_quota(22)) == "Opus\n█░░░░░░░░░ 13% 132k/1M · 5h 22% resets in 1h"
    (script,) = blocks(CHECKOUT / "docs/hooks-and-scripts.md", "python")
    output = home.process([sys.executable, "-c", script], CLAUDE_CODE_SESSION_ID="s1").stdout.decode()
    assert output.startswith("13 None\n['s1']\nWindow(percent=22,")


def test_links_lead_somewhere():
    local_link = re.compile(r"\]\((?!https://)([^)#]+)#?([^)]*)\)")
    links = [(page, *link) for page in PAGES for link in local_link.findall(page.read_text("utf-8"))]
    assert links
    for page, path, heading in links:
        assert (page.parent / path).exists(), (page, path)
        assert not heading or f"# {heading.replace('-', ' ')}\n" in (page.parent / path).read_text("utf-8").lower()


def test_the_price_table_is_current():
    script = runpy.run_path(str(CHECKOUT / "scripts/prices.py"))
    assert script["TABLE"].read_text("utf-8") == script["generated"](), "run scripts/prices.py"


def test_generated_parts_are_current():
    for path, text in runpy.run_path(str(CHECKOUT / "scripts/reference.py"))["generated"]().items():
        assert path.read_text("utf-8") == text, "run scripts/reference.py"


def test_the_screens_are_real_output_and_each_stands_once(tmp_path):
    pages = runpy.run_path(str(CHECKOUT / "scripts/screens.py"))["generated"](tmp_path)
    for path, text in pages.items():
        assert path.read_text("utf-8") == text, "run scripts/screens.py"
    commands = [command for text in pages.values() for command in re.findall(r"^\$ .*", text, re.MULTILINE)]
    assert len(commands) == len(set(commands)) > 4


def test_the_manual_stays_short():
    assert sum(len(page.read_text("utf-8").split()) for page in PAGES if page.name != "CHANGELOG.md") <= 17_000
