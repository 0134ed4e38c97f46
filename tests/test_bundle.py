"""The bundle does what the sources do, whatever happens to it or to them."""

import ast
import builtins
import dis
import os
import re
import sys
from types import CodeType

import pytest
from support.payloads import boundary, payload, with_quota
from support.transcripts import append

from nazar_statusline import boot
from nazar_statusline.bundle import parts, sources

LINE = "Opus (132k/1M, 13%)"
# Each name here is also a global of `core/window.py`, or one that it imports.
SHADOWS = """
from nazar_statusline.core import formats
from nazar_statusline.core.values import text as cleaned
def _shadows(agrees, size=MOST_TOKENS, *, MOST_TOKENS=2):
    formats = "a local"
    def inner(Stored=client_percent(1, 2)):
        return formats.upper(), Stored, [is_flag for is_flag in range(2)], is_flag(True)
    try:
        raise KeyError("caught")
    except KeyError as is_number:
        return agrees, size, MOST_TOKENS, inner(), str(is_number), (lambda cleaned: cleaned)(7), cleaned(" x ")
class _Shadows:
    agrees = "a member"
    beside = agrees.title()
    def method(self):
        from nazar_statusline.core.ledger import spent_by
        return self.beside, agrees(1, 1, 100), formats.count(1500), spent_by({"spent": 2, "added": 1}, {})
print(_shadows(agrees=1, MOST_TOKENS=3), _Shadows().method(), flush=True)
"""
EACH_PART = """
import sys
_, package, home, is_postponing = sys.argv
sys.path += [package, package.removesuffix("nazar_statusline")]
import boot
modules = boot._BundleFinder(home).contents
for module in modules:
    finder = boot._BundleFinder(home)
    finder.may_postpone = is_postponing == "True"
    assert finder._run_part_with("nazar_statusline") and finder._run_part_with(module), module
    finder._stop_postponing()
print(len(modules))
"""


def bundle_of(home):
    (bundle,) = home.bundles()
    return bundle


def first_postponed_byte(home):
    finder = boot._BundleFinder(str(home.nazar))
    _, (_, offset, _), _, _ = finder._read(*finder.contents[sources.ROOT])
    os.close(finder.descriptor)
    return finder.start + offset


def with_inner(code):
    yield code
    for value in code.co_consts:
        if isinstance(value, CodeType):
            yield from with_inner(value)


def names_used(code, *operations):
    return {step.argval for step in dis.get_instructions(code) if step.opname in operations}


def assert_each_global_is_defined(tops, defining):
    defined = (names_used(top, "STORE_NAME") for top in defining)
    known = {"__loader__", "__annotations__", *vars(builtins)}.union(*defined)
    for code in (inner for top in tops for inner in with_inner(top)):
        own = names_used(code, "STORE_NAME")
        assert names_used(code, "LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL") - own - known == set(), code


def test_every_global_that_bundled_code_names_is_there_in_time():
    seldom = []
    _, at_once, postponed = zip(*parts.parts(lambda code: seldom.append(code) or (0, 0)), strict=True)
    assert len(seldom) > 50
    assert "nazar_statusline.store.captures.Capture" in names_used(postponed[0], "STORE_NAME")
    assert_each_global_is_defined(at_once, defining=at_once)
    assert_each_global_is_defined([*postponed, *seldom], defining=at_once + postponed)


def test_no_segment_waits_to_be_registered():
    for part in parts.parts(lambda code: (0, 0)):
        assert "nazar_statusline.line.registry.segment" not in names_used(part.postponed, "LOAD_NAME"), part.modules


@pytest.mark.parametrize("is_postponing", [True, False])
def test_each_part_runs_with_only_the_first_before_it(installed, is_postponing):
    """A part that raises would only be noticed as a slow render, since the sources then take its place."""
    whole = bundle_of(installed).read_bytes()
    arguments = [sources.PACKAGE, installed.nazar, str(is_postponing)]
    ran = installed.process([sys.executable, "-I", "-S", "-c", EACH_PART, *arguments])
    assert (ran.stderr, int(ran.stdout)) == (b"", len(sources.bundled()))
    assert bundle_of(installed).read_bytes() == whole


def test_what_the_bundle_takes_for_granted_of_the_sources():
    for module, path in sources.bundled().items():
        assert path.name == "__init__.py" or len(ast.parse(path.with_name("__init__.py").read_bytes()).body) == 1
        # A module that is left out would ask for the very part that is importing it.
        for node in sources.tree(module).body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith(sources.ROOT):
                assert all(sources.imported_by(node, name) for name in node.names), module


def test_each_function_that_is_listed_as_seldom_exists():
    functions = {name for module in sources.bundled() for name, _ in sources.functions_in(sources.tree(module), module)}
    assert parts.seldom_names() - functions == set(), "run benchmarks/seldom.py"


def test_a_usual_render_reads_no_source_or_only_boot(installed):
    def sources_read(sent):
        result = installed.process(["sh", installed.with_python_flags(installed.launcher, "-v")], sent)
        assert result.stdout.startswith(b"Opus (")
        return set(re.findall(r"nazar_statusline/(\S+\.py)\b", result.stderr.decode()))

    installed.line(with_quota(20, turn="first"))
    assert sources_read(with_quota(21, tokens=140_000)) == set()
    installed.start_file().unlink()
    assert sources_read(with_quota(22, tokens=150_000)) == {"boot.py"}


def test_a_name_means_the_same_in_the_bundle_as_in_its_source(home, copy):
    append(copy / "nazar_statusline/core/window.py", SHADOWS)
    from_source = home.run(stdin=payload())
    assert from_source.startswith("(1, 1000000000, 3, ('A LOCAL', 50, [0, 1], True), ")
    home.install()
    assert home.line(payload()) + "\n" == from_source
    assert b"a member" in bundle_of(home).read_bytes()


@pytest.mark.parametrize("function", ["def percent(", "def duration("])
def test_the_error_log_names_the_line_in_a_usual_function_and_in_a_seldom_one(home, copy, function):
    source = copy / "nazar_statusline/core/formats.py"
    lines = source.read_text().splitlines(keepends=True)
    place = next(number for number, line in enumerate(lines, 1) if line.startswith(function))
    fault = "    if os.environ.get('FAULT'):\n"
    lines[place:place] = ["    import os\n", *["\n"] * 200, fault, "        raise KeyError('here')\n"]
    source.write_text("".join(lines))
    home.install()
    assert home.line(with_quota(91), FAULT="1").startswith("Opus")
    assert f"KeyError at core/formats.py:{place + 203}: 'here'" in home.error_log.read_text()


def test_damage_to_any_block_leaves_the_lines_as_they_were(installed):
    """The compaction and the full quota need seldom functions and further parts, and the new session a sweep."""

    def lines(session):
        transcript = installed.write(f"{session}.jsonl", "{}\n")
        sent = {"session": session, "transcript_path": str(transcript)}
        first = installed.line(payload(300_000, "a", **sent))
        append(transcript, boundary("auto", session))
        bundle.write_bytes(damaged)
        return first, installed.line(with_quota(100, 3 * 3600 + 20, turn="b", **sent))

    bundle = bundle_of(installed)
    damaged = whole = bundle.read_bytes()
    expected = lines("whole")
    assert expected[1].startswith("Opus (132k/1M, 13%) ⟲A -168k")
    wanted = [b"resets in ", b"compact_boundary", b"NAZAR_CHAINED", b"Tokens, the real window", b"core.window"]
    places = [0, 1, 5, *map(whole.index, wanted), first_postponed_byte(installed)]
    for number, place in enumerate(places):
        bundle.write_bytes(whole)
        damaged = whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        assert lines(f"s{number}") == expected, place
        assert not bundle.exists() or bundle.read_bytes() != damaged, place
    assert not installed.error_log.exists()


def test_a_render_goes_on_when_no_bundle_can_be_made(home, copy):
    home.install()
    bundle_of(home).unlink()
    append(copy / "nazar_statusline/line/segments/work.py", "this is no Python")
    assert home.lines([payload()] * 2) == [LINE] * 2


@pytest.mark.parametrize("module", ["__init__.py", "system/codec.py", "line/segments/modes.py"])
def test_changed_code_runs_at_once_and_is_bundled_again(home, copy, module):
    home.install()
    with (copy / "nazar_statusline" / module).open("a") as source:
        source.write('\nprint("new", flush=True)\n')
    assert home.lines([payload()] * 3) == [f"new\n{LINE}"] * 3
    assert b"flush" in bundle_of(home).read_bytes()


def test_a_fifo_in_place_of_the_bundle(installed):
    bundle = bundle_of(installed)
    bundle.unlink()
    os.mkfifo(bundle)
    assert installed.line(payload()) == LINE
