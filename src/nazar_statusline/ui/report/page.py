"""The report: one HTML file that holds all it needs."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from nazar_statusline.core import formats
from nazar_statusline.core.refusal import Refusal
from nazar_statusline.system import durable
from nazar_statusline.ui.tables.explanation import MEANINGS

_USUAL_NAME = Path("nazar-report.html")
_DEMO_NAME = Path("nazar-report-demo.html")
_SIGN_OF_A_REPORT = b'<script id="data" type="application/json">'
_SIGN_OF_A_DEMO = b'<meta name="demo">'


def save(page: str, chosen: Path | None, is_demo: bool) -> Path:
    """Write the page so that only its owner can read it, and return where. A demo never replaces a real report."""
    if chosen and chosen.exists() and not chosen.is_file():  # such as /dev/stdout
        chosen.write_bytes(page.encode())
        return chosen
    path = chosen or _USUAL_NAME
    if is_demo and _is_real_report(path):
        if chosen:
            raise Refusal(f"{path} is a report of your own work. Give the demo another --output.")
        path = _DEMO_NAME
    if chosen:
        chosen.absolute().parent.stat()  # a mistyped folder is not made
        durable.write(chosen, page.encode(), 0o600)
        return chosen
    if not path.is_symlink() and path.is_file() and _SIGN_OF_A_REPORT not in path.read_bytes():
        raise Refusal(f"{path} is no report of ours. Move it, or give --output.")
    durable.write_in_place_of(path, page.encode())  # a folder that somebody else made may hold a link of that name
    return path


def _is_real_report(path: Path) -> bool:
    content = path.read_bytes() if path.is_file() else b""
    return _SIGN_OF_A_REPORT in content and _SIGN_OF_A_DEMO not in content


def render(data: dict[str, Any], demo: bool, why_empty: str) -> str:
    assets = files("nazar_statusline.ui.report") / "assets"
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"count": formats.count, "dollars": formats.dollars}
    environment.globals["asset"] = lambda name: Markup((assets / name).read_text("utf-8"))
    template = environment.from_string((assets / "report.html").read_text("utf-8"))
    return template.render(data=data, demo=demo, why_empty=why_empty, meanings=MEANINGS)
