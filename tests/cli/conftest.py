"""The `physsim` fixture: the real binary, run in a scratch folder of its own."""

import functools
import os
import subprocess
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import pytest
from driver import ROOT, Physsim
from known_gaps import KNOWN_GAPS

BINARY = Path(os.environ.get("PHYSSIM", ROOT / "build" / "physsim")).resolve()

# The release build runs every case. Under the sanitizers, a test with more than this many runs
# every fifth, which reaches the same code.
MANY_CASES = 5


def thin_out(items: list[pytest.Item]) -> None:
    cases = defaultdict(list)
    for item in items:
        cases[item.nodeid.partition("[")[0]].append(item)
    items[:] = [item for each in cases.values()
                for item in (each[::5] if len(each) > MANY_CASES else each)]


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    if BINARY.is_file() and b"__asan_init" in BINARY.read_bytes():
        thin_out(items)
    for item in items:
        test, _, case = item.name.partition("[")
        reason, cases = KNOWN_GAPS.get(test, ("", []))
        if case[:-1] in cases:
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))


@pytest.fixture(scope="session")
def program() -> Path:
    assert BINARY.is_file(), f"{BINARY} is not built; set PHYSSIM to the binary to test"
    return BINARY


@pytest.fixture
def physsim(program: Path, tmp_path: Path) -> Physsim:
    return Physsim(program, tmp_path)


@pytest.fixture(scope="session")
def release(program: Path) -> None:
    """Skips a slow test under the sanitizers, where it would show nothing more."""
    if b"__asan_init" in program.read_bytes():
        pytest.skip("only for the release build")


@pytest.fixture
def faulty(physsim: Physsim, monkeypatch: pytest.MonkeyPatch) -> Callable[[str], Physsim]:
    """Gives the command on an engine with one of the faults of faulty_engine.c."""

    def plant(fault: str) -> Physsim:
        binary = physsim.binary.parent / "tests" / "physsim_faulty"
        assert binary.is_file(), f"{binary} is not built; it needs PHYSSIM_BUILD_TESTS"
        monkeypatch.setenv("PHYSSIM_FAULT", fault)
        return Physsim(binary, physsim.folder)

    return plant


@pytest.fixture(scope="session")
def adapter(program: Path, tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Path]:
    """Builds a shared object once, with the sanitizers if the command has them."""
    folder = tmp_path_factory.mktemp("adapters")
    sanitized = b"__asan_init" in program.read_bytes()
    flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] * sanitized
    sources = {"unruly": [ROOT / "tests/cli/engines/unruly.c"],
               "toy": sorted(ROOT.glob("docs/examples/toy/*.c"))}

    @functools.cache
    def build(name: str, *options: str) -> Path:
        output = folder / f"{name}-{len(list(folder.iterdir()))}.so"
        includes = [f"-I{ROOT}/lib/include", f"-I{ROOT}/src/engine/include"]
        subprocess.run(["cc", "-shared", "-fPIC", *includes, *flags, *options, *sources[name],
                        "-lm", "-o", output], check=True)
        return output

    return build
