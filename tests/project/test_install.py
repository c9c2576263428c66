"""The installed package, used from outside in each way that the manual offers."""

import json
import re
import shutil
from pathlib import Path

import pytest
from workspace import BUILD, ROOT, copy_sources, library_folder, pkg_config, run

OUTSIDE = Path(__file__).parent / "outside"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]
FALL = {"frames": 30, "bodies": [{"name": "ball", "type": "dynamic",
                                  "collider": {"shape": "sphere", "radius": 1}}]}


@pytest.fixture(scope="module")
def tumble_output(prefix, tmp_path_factory):
    """What the outside program prints, built by pkg-config against the shared library."""
    program = tmp_path_factory.mktemp("pkg-config") / "tumble"
    flags = pkg_config(prefix, "--cflags", "--libs", "physsim")
    run("cc", OUTSIDE / "tumble.c", "-o", program, *flags)
    assert "libphyssim.so.0.2]" in run("readelf", "--dynamic", program)
    return run(program, LD_LIBRARY_PATH=library_folder(prefix))


def test_pkg_config_links_the_shared_library(tumble_output):
    assert tumble_output.split()[1] == "12"


def test_pkg_config_links_a_static_program(prefix, tumble_output, tmp_path):
    flags = pkg_config(prefix, "--static", "--cflags", "--libs", "physsim")
    run("cc", "-static", OUTSIDE / "tumble.c", "-o", tmp_path / "tumble", *flags)
    assert run(tmp_path / "tumble") == tumble_output


def test_find_package_gives_both_libraries_and_scene_tests(prefix, tumble_output, tmp_path):
    project, build = tmp_path / "a project", tmp_path / "build"
    shutil.copytree(OUTSIDE, project)
    (project / "scenes/deep").mkdir(parents=True)
    for name in ("same", "deep/changed"):
        (project / f"scenes/{name}.json").write_text(json.dumps(FALL))
    run(prefix / "bin/physsim", "check", "--update", cwd=project)
    run("cmake", "-S", project, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    assert run(build / "with_static") == run(build / "with_shared") == tumble_output

    assert "0 tests failed out of 2" in run("ctest", cwd=build)
    (project / "scenes/deep/changed.json").write_text(json.dumps({**FALL, "frames": 31}))
    report = run("ctest", cwd=build, status=8)
    assert re.findall(r"- (\S+) \(Failed\)", report) == ["scenes/deep/changed"]


def test_fetch_content_builds_the_library_alone_and_keeps_its_bits(tumble_output, tmp_path):
    remote, build = tmp_path / "remote", tmp_path / "build"
    copy_sources(remote)
    git = ["git", "-C", remote, "-c", "user.name=test", "-c", "user.email=test@localhost",
           "-c", "commit.gpgsign=false"]
    run(*git, "init", "--initial-branch", "main")
    run(*git, "add", ".")
    run(*git, "commit", "--message", "Everything")

    run("cmake", "-S", OUTSIDE, "-B", build, f"-DPHYSSIM_URL={remote.as_uri()}",
        "-DCMAKE_C_FLAGS=-O2 -ffast-math -ffp-contract=fast -march=native",
        "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON")
    run("cmake", "--build", build)
    assert run(build / "with_static") == run(build / "with_shared") == tumble_output
    run(ROOT / "tools/find-fused", build / "_deps/physsim-build/lib/libphyssim.a")

    # Neither looked for nor included.
    assert not re.search("^(CJSON|CRITERION)", (build / "CMakeCache.txt").read_text(), re.M)
    included = "".join(path.read_text() for path in build.rglob("*.o.d"))
    assert "cglm" in included and not re.search("cjson/|criterion/", included)


def symbols(*arguments):
    lines = run("nm", "--defined-only", "--extern-only", *arguments).splitlines()
    return {line.split()[2] for line in lines if len(line.split()) == 3}


def test_the_shared_libraries_export_the_public_functions_and_no_more(prefix):
    headers = "".join(path.read_text() for path in prefix.glob("include/physsim/*.h"))
    declared = set(re.findall(r"^PHYS_API [^(;]*?(\w+)\(", headers, re.M))
    assert declared and all(name.startswith("phys_") for name in declared)
    assert symbols("--dynamic", *library_folder(prefix).glob("*.so")) == declared


def test_the_static_libraries_define_only_prefixed_names(prefix):
    defined = symbols(*library_folder(prefix).glob("*.a"))
    assert defined and {name for name in defined if not name.startswith("phys_")} == set()


@pytest.mark.parametrize("language, standard", [("c", "c11"), ("c++", "c++11"), ("c++", "c++20")])
def test_each_header_compiles_alone(prefix, language, standard):
    headers = sorted(prefix.glob("include/physsim/*.h"))
    run("cc", "-fsyntax-only", f"-std={standard}", *STRICT, f"-I{prefix}/include", "-x", language,
        *headers)


def test_a_cpp_program_links(prefix, tmp_path):
    (tmp_path / "main.cpp").write_text(
        "#include <physsim/physsim.h>\n#include <cstdio>\n"
        "int main() { std::puts(phys_version()); }\n")
    run("c++", "main.cpp", *pkg_config(prefix, "--cflags", "--libs", "physsim"), cwd=tmp_path)
    version = run(tmp_path / "a.out", LD_LIBRARY_PATH=library_folder(prefix))
    assert version.split() == pkg_config(prefix, "--modversion", "physsim")


def test_the_installed_command_checks_its_examples_from_another_folder(prefix, tmp_path):
    examples = prefix / "share/physsim/scenes"
    assert len(list(examples.rglob("*.json"))) == len(list(ROOT.glob("scenes/**/*.json")))
    run(prefix / "bin/physsim", "check", examples, cwd=tmp_path)


def test_the_installed_manual_has_no_dead_link(prefix):
    docs = prefix / "share/doc/physsim/docs"
    targets = {target for page in docs.glob("*.md")
               for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())}
    assert targets and [target for target in targets if not (docs / target).exists()] == []


def test_the_debian_package_holds_the_installed_files(prefix, tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    package = next(tmp_path.glob("physsim_*.deb"))
    assert "libcjson1" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root/usr"
    assert {p.relative_to(usr) for p in usr.rglob("*")} == {
        p.relative_to(prefix) for p in prefix.rglob("*")}
    scene = usr / "share/physsim/scenes/core/trigger-then-floor.json"
    assert "trigger_enter" in run(usr / "bin/physsim", "run", scene, cwd=tmp_path)
