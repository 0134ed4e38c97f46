"""Write the parts of the docs that come from the code: the tables of options and segments, and the JSON Schema."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from nazar_statusline.config import spec
from nazar_statusline.line import registry

DOCS = Path(__file__).resolve().parent.parent / "docs"


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [header, ("---",) * len(header), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def _option_row(option: spec.Option) -> tuple[str, ...]:
    choices = option.kind.schema.get("enum")
    values = ": " + ", ".join(f"`{choice}`" for choice in choices) if isinstance(choices, list) else ""
    default = "see `config show`" if option.key.endswith("_message") else f"`{json.dumps(option.default)}`"
    return f"`{option.key}`", "" if option.default is None else default, option.description + values


def generated() -> dict[Path, str]:
    segments = ((f"`{one.name}`", f"`{one.example}`", one.description, one.arguments) for one in registry.everything())
    tables = {
        "options": _table(("Key", "Default", "Meaning"), map(_option_row, spec.OPTIONS.values())),
        "segments": _table(("Segment", "Example", "Shows", "After a colon"), segments),
    }
    page = DOCS / "options.md"
    marked = re.compile(r"(<!-- scripts/reference.py: (\w+) -->\n)(\|.*\n)*")
    return {
        page: marked.sub(lambda found: found[1] + tables[found[2]], page.read_text("utf-8")),
        DOCS / "statusline.schema.json": json.dumps(spec.json_schema(), indent=2) + "\n",
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, "utf-8")
