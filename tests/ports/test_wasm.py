"""The build for WebAssembly: the command under Node.js, and the example page in Chromium."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest
from alike import *  # noqa: F401, F403
from alike import Port, notices, run, unpack_zip
from browser import Chromium
from driver import ROOT

# How many colours the canvas holds.
COLOURS = """new Set(new Uint32Array(document.querySelector("canvas").getContext("2d")
    .getImageData(0, 0, 720, 400).data.buffer)).size"""


@pytest.fixture
def port(build, tmp_path):
    return Port(Path(shutil.which("node")), tmp_path, build / "physsim.js")


def test_the_library_uses_simd128(build):
    kernel = next(build.glob("lib/**/body_lanes.c.o"))
    objdump = next(Path("/usr/bin").glob("llvm-objdump*"))
    assert "f32x4.mul" in run(objdump, "--disassemble", "--mattr=+simd128", kernel)


def test_the_page_steps_a_world_to_the_native_hash(build, native, tmp_path):
    run("cc", ROOT / "docs/examples/browser/pile.c", f"-I{ROOT}/lib/include", "-o", "pile",
        native.binary.parent / "lib/libphyssim.a", "-lm", "-pthread", cwd=tmp_path)
    wanted = run(tmp_path / "pile").strip()
    with closing(Chromium(tmp_path / "profile")) as page:
        page.open(build / "browser/index.html")
        page.wait_for("!document.querySelector('button').disabled")
        assert (page.text("#frame"), page.text("#hash")) == ("240", wanted)
        assert page.evaluate(COLOURS) > 20
        page.click("button")
        page.wait_for("document.querySelector('#frame').textContent < 240")
        assert page.complaints == []


def test_the_zip_holds_the_library_the_command_and_the_notices(build, port, tmp_path):
    prefix = unpack_zip(build, tmp_path)
    assert (prefix / "lib/libphyssim.a").is_file()
    assert all(name in notices(prefix) for name in ("cglm", "cJSON", "three.js", "musl"))
    port.program = prefix / "bin/physsim.js"
    scene = prefix / "share/physsim/scenes/core/trigger-then-floor.json"
    assert "1 passed" in port("check", scene).stderr
