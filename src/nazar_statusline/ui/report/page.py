"""The report: one HTML file that holds all it needs."""

from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from nazar_statusline.core import formats
from nazar_statusline.ui.tables.explanation import MEANINGS


def render(data: dict[str, Any], demo: bool, why_empty: str) -> str:
    assets = files("nazar_statusline.ui.report") / "assets"
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"count": formats.count, "dollars": formats.dollars}
    environment.globals["asset"] = lambda name: Markup((assets / name).read_text("utf-8"))
    template = environment.from_string((assets / "report.html").read_text("utf-8"))
    return template.render(data=data, demo=demo, why_empty=why_empty, meanings=MEANINGS)
