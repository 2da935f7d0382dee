"""Every example in the docs and docstrings runs and prints what it shows."""

import doctest
import importlib
import inspect
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gridfast

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = [module.name for module in pkgutil.walk_packages(gridfast.__path__, "gridfast.")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def each_page_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@each_page_with("pycon")
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    importlib.import_module("matplotlib").use("agg")
    text = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert result.attempted > result.failed == 0


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@each_page_with("console")
def test_shell_examples(page, tmp_path):
    define = f'gridfast() {{ "{sys.executable}" -m gridfast "$@"; }}; '
    examples = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks(page, "console")), re.M)
    assert examples
    for line, shown in examples:
        printed = subprocess.run(
            define + line,
            shell=True,
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ).stdout.decode()
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), (
            line,
            printed,
        )


def test_docstring_examples():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


@pytest.mark.parametrize("name", ["partition", "grow", "rebalance"])
def test_the_table_of_arguments_matches_the_signature(name):
    table = re.search(r"(^\|.*\n)+", (ROOT / "docs/arguments.md").read_text("utf-8"), re.M)[0]
    header, _, *rows = ([cell.strip() for cell in row.split("|")] for row in table.splitlines())
    arguments, taken = header.index("arguments"), header.index(f"`{name}`")
    listed = [each for row in rows if row[taken] for each in re.findall(r"\w+", row[arguments])]
    assert sorted(listed) == sorted(inspect.signature(getattr(gridfast, name)).parameters)
