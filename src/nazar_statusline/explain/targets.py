"""What is shown of a tool call. A command's arguments and a URL's query can hold a secret."""

import re
import shlex

from nazar_statusline.core.values import last_part

_ASSIGNMENT = re.compile(r"\$?[\w:]+\+?=")
_PROGRAM = re.compile(r"[\w.+-]+")
_URL = re.compile(r"(?P<scheme>\w+://)?(?:[^/?#]*@)?(?P<place>[^?#;]*)")
_LONGEST_COMMAND = 4096


def program_of(command: str) -> str | None:
    """Return the name of the program that a command begins with, or None if that is not plain."""
    words = shlex.shlex(command[:_LONGEST_COMMAND], posix=True, punctuation_chars=";&|")
    words.whitespace_split = True
    try:
        for word in words:
            if _ASSIGNMENT.match(word):
                if "(" in word or "`" in word:  # the words that follow belong to its value
                    return None
            elif word.strip(";&|"):
                name = last_part(word)
                return name if _PROGRAM.fullmatch(name) else None
    except ValueError:  # a quote that never ends
        pass
    return None


def without_secrets(url: str) -> str:
    """Return a URL without its user, password, query and fragment."""
    parts = _URL.match(url)
    assert parts
    return (parts["scheme"] or "") + parts["place"]
