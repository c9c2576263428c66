"""Includes run one way, in the order of the table of folders in docs/architecture.md."""

import os
import re
from pathlib import Path

import pytest
from workspace import ROOT

PUBLIC = "lib/include/physsim"
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def read_order(root):
    """The folders in the first column of the table, from the top and from the left."""
    page = (root / "docs/architecture.md").read_text(encoding="utf-8")
    cells = re.findall(r"^\|([^|]*)\|", page, re.MULTILINE)
    return [name for cell in cells for name in re.findall(r"`((?:lib|src)/[\w/]+?)/?`", cell)]


def folder_of(path, order):
    return next((folder for folder in order if path.is_relative_to(folder)), None)


def resolve(root, source, name):
    """The project's file that an include names; None for one of the system's."""
    searched = [source.parent, source.parts[0], "lib/include", "src/record/include", "lib", "src"]
    paths = (Path(os.path.normpath(Path(folder) / name)) for folder in searched)
    return next((path for path in paths if (root / path).is_file()), None)


def may_include(own, other, order):
    if other is None or (own.startswith("src/") and other.startswith("lib/")):
        return other == PUBLIC
    return order.index(other) <= order.index(own)


def violations(root):
    order = read_order(root)
    found = [f"{folder} is in the table, but does not exist"
             for folder in order if not (root / folder).is_dir()]
    for path in sorted([*root.glob("lib/**/*.[ch]"), *root.glob("src/**/*.[ch]")]):
        source = path.relative_to(root)
        own = folder_of(source, order)
        if own is None:
            found.append(f"{source} is in no folder of the table")
            continue
        for name in INCLUDE.findall(path.read_text(encoding="utf-8")):
            target = resolve(root, source, name)
            if target and not may_include(own, folder_of(target, order), order):
                found.append(f"{source} includes {target}")
    return found


def test_a_folder_includes_only_those_before_it():
    assert len(read_order(ROOT)) > 10
    assert violations(ROOT) == []


def test_only_the_platform_folders_include_the_systems_headers():
    system = re.compile(r"#\s*include <(sys/\w+|unistd|fcntl|dirent|dlfcn|poll|pthread|sched|signal"
                        r"|strings|iconv|malloc|ftw|windows|io|process)\.h>")
    sources = [path.relative_to(ROOT) for side in ("lib", "src")
               for path in ROOT.glob(f"{side}/**/*.[ch]")]
    assert [str(path) for path in sources if path.parts[1] != "platform"
            and system.search((ROOT / path).read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize("source, line, message", [
    ("lib/high/x.c", '#include "low/low.h"', None),
    ("src/second/x.c", '#include "first/first.h"\n#include <physsim/physsim.h>', None),
    ("lib/low/x.c", '#include "high/high.h"', "includes lib/high/high.h"),
    ("lib/low/x.h", '#  include "../high/high.h"', "includes lib/high/high.h"),
    ("lib/high/x.c", '#include "first/first.h"', "includes src/first/first.h"),
    ("src/first/x.c", "#include <second/second.h>", "includes src/second/second.h"),
    ("src/first/x.c", '#include "low/low.h"', "includes lib/low/low.h"),
    ("src/third/x.c", "", "is in no folder of the table"),
])
def test_an_include_the_wrong_way_is_found(tmp_path, source, line, message):
    folders = [PUBLIC, "lib/low", "lib/high", "src/first", "src/second"]
    files = {f"{folder}/{Path(folder).name}.h": "" for folder in folders}
    files["docs/architecture.md"] = "| `{}` |\n| `{}` |\n| `{}` |\n| `{}`, `{}` |".format(*folders)
    for name, content in {**files, source: line}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert violations(tmp_path) == ([f"{source} {message}"] if message else [])
