import ast
import json
import re
import subprocess
from pathlib import Path

import pytest
from support import isolation
from support.home import CHECKOUT
from support.payloads import FIXTURES

from nazar_statusline import __version__

NETWORK = {
    "socket",
    "_socket",
    "ssl",
    "http",
    "urllib",
    "urllib3",
    "requests",
    "httpx",
    "aiohttp",
    "ftplib",
    "smtplib",
    "xmlrpc",
}
SOURCES = sorted((CHECKOUT / "src").rglob("*.py"))
SECRET = re.compile(
    r"sk-ant-|bearer |oauth|(account|organization|org|user)_?(uu)?id|api_?key|[\w.]+@\w+\.\w+", re.IGNORECASE
)


def test_no_source_imports_a_network_module_or_names_a_credential():
    assert SOURCES
    for path in SOURCES:
        text = path.read_text("utf-8")
        imports = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Import | ast.ImportFrom)]
        names = [getattr(node, "module", None) or alias.name for node in imports for alias in node.names]
        assert not NETWORK & {name.partition(".")[0] for name in names}, path
        assert "credentials" not in text, path
        assert ".claude.json" not in text or path.match("client/plan.py"), path


def test_no_fixture_holds_a_token_or_an_account_id():
    fixtures = [path for path in FIXTURES.rglob("*") if path.is_file()]
    assert fixtures
    assert [path for path in fixtures if SECRET.search(path.read_text("utf-8"))] == []


def test_the_suite_stops_before_it_reaches_the_real_home():
    # The audit hook raises before the call is made, so nothing is touched.
    with pytest.raises(isolation.ReachedRealHome):
        Path(isolation.REAL_HOME, ".nazar/never-there").read_bytes()
    with pytest.raises(isolation.ReachedRealHome):
        subprocess.run(["true"], env={"HOME": isolation.REAL_HOME})


def test_the_plugins_carry_the_packages_version():
    for folder in (CHECKOUT, CHECKOUT / "src/nazar_statusline/plugin"):
        assert json.loads((folder / ".claude-plugin/plugin.json").read_bytes())["version"] == __version__
