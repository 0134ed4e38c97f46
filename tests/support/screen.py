"""What a terminal would show for a line with colours."""

import re
from typing import NamedTuple


class Shown(NamedTuple):
    """A colour is the parameters that set it as a foreground: `31`, `5;208` or `2;0;0;0`."""

    character: str
    ink: str | None
    background: str | None


def shown(line):
    cells, colours = [], {3: None, 4: None}
    for codes, character in re.findall(r"\x1b\[([0-9;]*)m|(.)", line.replace("\xa0", " ")):
        if character:
            cells.append(Shown(character, colours[3], colours[4]))
            continue
        for code in re.findall(r"[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|\d+", codes or "0"):
            if code == "0":
                colours = {3: None, 4: None}
            elif ";" in code:
                colours[int(code[0])] = code[3:]
            elif 30 <= int(code) <= 49:
                colours[int(code[0])] = None if code[1] == "9" else f"3{code[1]}"
            elif int(code) >= 90:
                colours[3 if int(code) < 100 else 4] = f"9{code[-1]}"
    return cells


def text_of(cells):
    return "".join(cell.character for cell in cells)


def blocks(line):
    """The text of each stretch of one background, without arrows."""
    found = []
    for cell in shown(line):
        if cell.background and not "\ue0b0" <= cell.character <= "\ue0d4":
            if found and found[-1][1] == cell.background:
                found[-1] = (found[-1][0] + cell.character, cell.background)
            else:
                found.append((cell.character, cell.background))
    return [(text.strip(), background) for text, background in found]
