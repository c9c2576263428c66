"""The build for Windows, under Wine."""

import os
import re
import shutil
from pathlib import Path

import pytest
from alike import *  # noqa: F401, F403
from alike import HEAP, TOO_LOW, Port, notices, run, unpack_zip
from driver import ROOT, ball, drop, weightless

GCC, NM, OBJDUMP = (f"x86_64-w64-mingw32-{tool}" for tool in ("gcc", "nm", "objdump"))
INCLUDES = [f"-I{ROOT}/{folder}/include" for folder in ("lib", "src/engine", "src/record")]
CRASH, HANG = 101, 102  # The masses that set off those faults.

ADAPTER = f"""
#include <stdlib.h>
#include <unistd.h>
#define abort() *(volatile int *)0 = 0
#define pause() sleep(600)
#include "{ROOT}/tests/cli/engines/unruly.c"
"""

PROGRAM = r"""
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(void) {
    static char line[1 << 20];
    while (fgets(line, sizeof line, stdin)) {
        if (strstr(line, "\"mass\":101")) *(volatile int *)0 = 0;
        if (strstr(line, "\"mass\":102")) sleep(600);
        puts(strstr(line, "describe") ? "{\"name\": \"still\", \"features\": \"meshes\"}" : "{}");
        fflush(stdout);
    }
}
"""

# Microsoft's headers are not to be had here.
STRING_H = """#include <stddef.h>
void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
"""


@pytest.fixture
def port(build, tmp_path):
    return Port(Path(shutil.which("wine")), tmp_path, build / "physsim.exe")


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("engines") / "двигатели и т.п"
    folder.mkdir()
    run(GCC, *INCLUDES, "-shared", "-x", "c", "-", "-o", folder / "unruly.dll", input=ADAPTER)
    run(GCC, "-x", "c", "-", "-o", folder / "still.exe", input=PROGRAM)
    return folder


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    return unpack_zip(build, tmp_path_factory.mktemp("zip"))


def spelled(path):
    """An absolute path as Windows has it."""
    return "Z:" + str(path).replace("/", "\\")


@pytest.mark.parametrize("folder", ["my games/物理 é🎲", "/".join(["a long name" * 5] * 6)],
                         ids=["scripts", "long"])
def test_any_path_serves(port, native, folder):
    ground = {"name": "ground", "collider": {"shape": "mesh", "file": "сетки\\ground.obj"}}
    port.write(f"{folder}/scenes/сетки/ground.obj", "v -9 0 -9\nv 0 0 9\nv 9 0 -9\nf 1 2 3\n")
    port.write(f"{folder}/scenes/drop.json", {"frames": 40, "bodies": [ground, ball("ball", y=1)]})
    port("check", "--update", f"{folder}/scenes".replace("/", "\\"))
    assert f"{folder}/expected/drop.log" in port.files()
    assert "1 passed" in native("check", folder).stderr
    absolute = spelled(port.folder / folder)
    assert "1 passed" in port("check", absolute + "\\scenes\\..\\scenes\\drop.json").stderr

    port.write(f"{folder}/scenes/low.json", TOO_LOW)
    said = port("check", absolute, "--report", "отчёт\\1", status=1).stderr
    assert f"{folder}/scenes/low.json" in said
    assert f"отчёт/1/{folder}/scenes/low.diff" in port.files()


def test_a_file_is_known_by_any_of_its_names(port):
    before = port.write("heap.json", HEAP).read_bytes()
    said = port("run", "heap.json", "-o", spelled(port.folder / "HEAP.JSON"), status=2).stderr
    assert "would destroy the input" in said
    assert (port.folder / "heap.json").read_bytes() == before


def test_a_scene_reads_nothing_outside_its_folders(port):
    outside = port.write("other/ground.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n")
    mesh = {"shape": "mesh", "file": spelled(outside)}
    port.write("game/scene.json", {"bodies": [{"name": "ground", "collider": mesh}]})
    inside = {"cwd": port.folder / "game"}
    assert "is outside" in port("validate", "scene.json", status=2, **inside).stderr
    port("validate", "scene.json", "--root", "..\\other", **inside)


def test_a_crash_or_a_hang_fails_that_scene_alone(port, engines):
    for name, mass in ("calm", 1), ("crash", CRASH), ("hang", HANG):
        port.write(f"scenes/{name}.json", weightless(ball("ball", mass=mass)))
    check = ["check", "--update", "--engine", spelled(engines / "unruly.dll")]
    said = port(*check, "scenes\\calm.json", "scenes\\crash.json", status=4).stderr
    assert "crash.json\n    crashed: Access violation" in said and "1 passed, 1 failed" in said
    assert "timed out after 1 s" in port(*check, "scenes\\hang.json", "--timeout", 1,
                                         status=4).stderr
    assert [name for name in port.files() if "expected" in name] == ["expected/calm.unruly.log"]

    run_on = ["run", "--engine", spelled(engines / "unruly.dll")]
    assert "engine=unruly" in port(*run_on, "scenes\\calm.json").stdout
    assert "crashed: Access violation" in port(*run_on, "scenes\\crash.json", status=4).stderr


def test_a_program_is_an_engine(port, engines):
    found = {**os.environ, "PHYSSIM_ENGINE_PATH": f"C:\\nowhere;{spelled(engines)}"}
    # Its request is larger than a pipe holds.
    mesh = {"shape": "mesh", "vertices": [[i, i % 2, i * i % 7] for i in range(9000)],
            "triangles": [[i, i + 1, i + 2] for i in range(0, 9000, 3)]}
    port.write("calm.json", weightless({"name": "ground", "collider": mesh}))
    port("check", "--update", "calm.json", "--engine", "still", env=found)
    assert "calm.still.log" in port.files()

    for mass, patience, message in (CRASH, "60", "died: Access viol"), (HANG, "2", "no answer"):
        port.write("bad.json", weightless(ball("ball", mass=mass)))
        done = port("run", "bad.json", "--engine", "still", status=None,
                    env={**found, "PHYSSIM_ENGINE_TIMEOUT": patience})
        assert done.returncode != 0 and message in done.stderr


def test_shrink_asks_cmd(port):
    port.write("drop.json", drop(frames=2))
    test = 'find "gate" {}'
    said = port("shrink", "drop.json", "--test", test, "-o", "small.json").stderr
    assert "exits with status 0" in said
    assert "gate" in port.read("small.json") and "floor" not in port.read("small.json")


def test_no_move_needs_a_stack_that_is_aligned_for_avx(build):
    code = run(OBJDUMP, "--disassemble", "--no-show-raw-insn", build / "physsim.dll")
    assert re.search(r"vmulps .*%ymm", code)
    assert re.findall(r"vmov(?:ap[sd]|dqa) .*(?:\),%ymm|%ymm\d+,\S*\()", code) == []


def test_the_zips_command_works_from_another_folder(port, prefix):
    port.program = prefix / "bin/physsim.exe"
    scene = spelled(prefix / "share/physsim/scenes/core/trigger-then-floor.json")
    assert "trigger_enter" in port("run", scene).stdout
    assert "1 passed" in port("check", scene).stderr
    port("conform", "conform/trigger-is-entered-and-left")
    assert all(name in notices(prefix) for name in ("cglm", "cJSON", "three.js", "mingw-w64"))


def test_the_dlls_export_the_public_functions_and_need_only_windows(prefix):
    headers = "".join(path.read_text() for path in prefix.glob("include/physsim/*.h"))
    tables = run(OBJDUMP, "--private-headers", *prefix.glob("bin/*"))
    exported = set(re.findall(r"^\t\[ *\d+\](?: \+base\[.*\] +\w+)? (\w+)$", tables, re.M))
    assert exported == set(re.findall(r"^PHYS_API [^(;]*?(\w+)\(", headers, re.M))
    needed = {name.lower() for name in re.findall(r"DLL Name: (\S+)", tables)}
    assert needed <= {"kernel32.dll", "msvcrt.dll", "physsim.dll"}
    names = run(NM, "--defined-only", "--extern-only", "--format=just-symbols",
                prefix / "lib/libphyssim.a", prefix / "lib/libphyssim-record.a").split()
    assert [name for name in names if not name.startswith(("phys_", ".refptr."))] == []


@pytest.mark.parametrize("suffix", [".a", ".dll.a"])
def test_a_game_that_is_recorded_on_windows_replays_here(prefix, native, tmp_path, suffix):
    libraries = [prefix / f"lib/lib{name}{suffix}" for name in ("physsim-record", "physsim")]
    run(GCC, f"-I{prefix}/include", ROOT / "docs/examples/record.c", *libraries, "-o", "game.exe",
        cwd=tmp_path)
    printed = run("wine", "game.exe", "game.json", cwd=tmp_path,
                  env={**os.environ, "WINEPATH": spelled(prefix / "bin")})
    assert re.search(r"[0-9a-f]{16}", printed)[0] in native("run", "game.json").stdout


@pytest.mark.parametrize("language, standard", [("c", "c11"), ("c++", "c++14")])
def test_the_headers_use_nothing_that_msvc_lacks(prefix, tmp_path, language, standard):
    (tmp_path / "string.h").write_text(STRING_H)
    gnu = ["__attribute__", "__typeof__", "__extension__", "__restrict__", "__inline__", "_Atomic"]
    headers = sorted(prefix.glob("include/physsim/*.h"))
    run("clang", "--target=x86_64-pc-windows-msvc", "-ffreestanding", "-fsyntax-only",
        f"-std={standard}", "-pedantic-errors", "-Wno-keyword-macro", "-Werror",
        *(f"-D{word}=@" for word in gnu), f"-I{prefix}/include", f"-I{tmp_path}", "-x", language,
        *headers)
