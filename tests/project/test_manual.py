"""Runs the examples in README.md and docs/. docs/development.md gives the rules."""

import os
import re
import shutil
from collections import namedtuple

import pytest
from workspace import ROOT, copy_sources, library_folder, pkg_config, run

# development.md goes last: it adds the unit tests to the build that the pages share.
PAGES = [ROOT / "README.md",
         *sorted(ROOT.glob("docs/*.md"), key=lambda page: (page.stem == "development", page))]
LANGUAGES = {"sh", "c", "json", "jsonc", "jsonl", "cmake", "yaml", "text"}

# All that a block marked `sh not-run` may hold.
NOT_RUN = [
    r"(bash \.ci/run|tools/test)\b",  # They run this test.
    r"tools/(cross|determinism|fuzz-parsers)\b",  # CI runs their short forms.
    r"tools/bench/race\.py\b",  # Minutes long; test_tools.py runs a small race.
    r"tools/peers/|build/physsim .*\b(jolt|bullet|rapier)\b",  # CI's step `peers` runs these.
    r"sudo (apt-get install|cmake --install) ",  # They change the machine.
]

Block = namedtuple("Block", "language not_run title text")


def blocks(page):
    found = re.findall(r"^( *)```(\w*)(.*)\n((?:.*\n)*?)\1```$", page.read_text(), re.M)
    for indent, language, rest, text in found:
        title = re.fullmatch(r' title="([\w./-]+)"', rest)
        assert language in LANGUAGES, f"a block in {language!r} would not be tested"
        assert title or not rest or (language, rest) == ("sh", " not-run"), f"what is {rest!r}?"
        text = re.sub(f"^{indent}", "", text, flags=re.M)
        yield Block(language, rest == " not-run", title and title[1], text)


@pytest.fixture
def checkout(tmp_path_factory):
    """A fresh copy of the project. build/ lasts from page to page, so that it is compiled once."""
    folder = tmp_path_factory.getbasetemp() / "checkout"
    for path in set(folder.glob("*")) - {folder / "build"}:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    copy_sources(folder)
    return folder


def check_not_run(block):
    for line in block.text.replace("\\\n", " ").splitlines():
        assert any(re.match(pattern, line) for pattern in NOT_RUN), f"this could be run: {line}"
        for script in re.findall(r"tools/[\w./-]+", line):
            assert os.access(ROOT / script, os.X_OK), script


def run_c(block, prefix, checkout, scratch, environment):
    (scratch / "example.c").write_text(block.text)
    packages = [path.stem for path in library_folder(prefix).glob("pkgconfig/*.pc")]
    run("cc", "-std=c17", "-Wall", "-Wextra", "-Werror", "example.c", "-o", "example",
        *pkg_config(prefix, "--static", "--cflags", "--libs", *packages), cwd=scratch)
    run(scratch / "example", cwd=checkout, **environment)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, prefix, checkout, tmp_path):
    environment = {
        "HOME": tmp_path,
        # Where .ci/run has set up a cache, the paths in each compilation must be as in build/.
        "CCACHE_BASEDIR": checkout,
        "CMAKE_GENERATOR": "Ninja" if shutil.which("ninja") else "Unix Makefiles",
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": library_folder(prefix) / "pkgconfig",
        "LD_LIBRARY_PATH": library_folder(prefix),
    }
    for block in blocks(page):
        if block.title:
            (checkout / block.title).parent.mkdir(parents=True, exist_ok=True)
            (checkout / block.title).write_text(block.text)
        if block.not_run:
            check_not_run(block)
        elif block.language == "sh":
            run("bash", "-e", "-o", "pipefail", "-c", block.text, cwd=checkout, **environment)
        elif block.language == "c":
            run_c(block, prefix, checkout, tmp_path, environment)
        elif block.language.startswith("json") and re.match(r'\{.*"bodies"', block.text, re.S):
            scene = block.title or "example.json"  # Its paths start from its own folder.
            (checkout / scene).write_text(block.text)
            run("physsim", "validate", scene, cwd=checkout, **environment)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def links(page):
    """The file and the anchor of each link within the project."""
    found = re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    assert [(target, anchor) for target, anchor in links(page)
            if not target.exists() or (anchor and anchor not in anchors(target))] == []


@pytest.mark.parametrize("contents", ["README.md", "docs/index.md"])
def test_every_page_is_listed(contents):
    page = ROOT / contents
    assert set(PAGES[1:]) - {page} - {target for target, _ in links(page)} == set()
