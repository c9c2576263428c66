"""No command's output replaces an input, a scene or a golden."""

import json
import shutil
import subprocess

import pytest
from driver import ROOT, ball, drop, weightless

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n"
FAILS = [{"body": "ball", "speed": 9}]
MODEL = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}], "scene": 0}

WRITERS = [
    "run input.json -o",
    "run input.json --format csv -o",
    "run input.json -o /dev/null --save-at 1",
    "view input.json -o",
    "pack input.json -o",
    "shrink input.json --max-runs 1 -o",
    "import model.gltf -o",
    "schema -o",
    "check levels --junit",
]

# None of these is the scene that the command reads.
VICTIMS = [
    "scenes/a.json", "scenes/packed.json", "scenes/m.obj", "expected/a.log", "levels/b.json",
    "levels/b.log", "loose/draft.scene", "loose/wide.json", "to-scene", "to-golden", "model.gltf",
    "levels/c@n=1.log", "levels/d.part.json", "kept/b.log", "kept/noted.log",
]


@pytest.fixture
def project(physsim):
    scene = drop(frames=2)
    physsim.write("scenes/m.obj", TRIANGLE)
    physsim.write("scenes/a.json", {"bodies": [{"collider": {"shape": "mesh", "file": "m.obj"}}]})
    physsim("pack", "scenes/a.json", "-o", "scenes/packed.json")
    physsim.write("levels/b.json", scene)
    physsim.write("levels/c.json", {**scene, "cases": {"n": [1]}, "frames": "$n"})
    physsim.write("levels/d.part.json", {"joints": []})
    physsim("check", "scenes", "levels", "--update")
    physsim("check", "levels/b.json", "--expected", "kept", "--update")
    physsim.write("kept/noted.log", "\ufeff# Reviewed.\r\n" + physsim.read("kept/b.log"))
    physsim.write("input.json", {**scene, "expect": FAILS})
    physsim.write("loose/draft.scene", '// unfinished\n{"Bodies": [\n')
    physsim.write("loose/wide.json", json.dumps(scene).encode("utf-16"))
    physsim.write("model.gltf", MODEL)
    (physsim.folder / "to-scene").symlink_to("scenes/packed.json")
    (physsim.folder / "to-golden").symlink_to("expected/a.log")
    return physsim


def contents(physsim):
    return {name: (physsim.folder / name).read_bytes() for name in physsim.files()}


@pytest.mark.parametrize("command", WRITERS)
def test_scenes_models_and_goldens_are_refused(project, command):
    before = contents(project)
    for victim in VICTIMS:
        done = project(*command.split(), victim, status=2)
        assert "would destroy" in done.stderr and victim in done.stderr
    assert contents(project) == before


@pytest.mark.parametrize("command", WRITERS)
def test_a_command_may_replace_its_own_output(project, command):
    name = "out.json" if command.split()[0] in ("pack", "shrink", "import", "schema") else "out"
    first = project(*command.split(), name, status=None).returncode
    assert first < 2 and name in project.files()
    project(*command.split(), name, status=first)


@pytest.mark.parametrize("log, place", [("drop.log", []), ("kept/drop.log", ["--expected=kept"])])
@pytest.mark.parametrize("policy", ["exact", {"tolerance": 0.1}])
def test_a_log_is_a_runs_output_or_a_golden_and_never_both(physsim, log, place, policy):
    (physsim.folder / "kept").mkdir()
    for height in 4, 5:
        physsim.write("drop.json", drop(height, golden=policy))
        physsim("run", "drop.json", "-o", log)
        printed = physsim("run", "drop.json").stdout
        assert physsim.read(log) == printed.replace("\n", " golden=false\n", 1)
    assert "not a golden" in physsim("check", "drop.json", *place, status=1).stderr
    physsim("check", "drop.json", *place, "--update")
    before = contents(physsim)
    physsim("run", "drop.json", "--states", 1, "-o", log, status=2)
    assert contents(physsim) == before
    physsim("check", "drop.json", *place)


def test_check_leaves_a_runs_output_alone(physsim):
    physsim.write("drop.json", drop(golden="none", expect=[{"event": "trigger_enter"}]))
    for log in "drop.log", "saved.log":
        physsim("run", "drop.json", "-o", log)
    before = contents(physsim)
    physsim("check", ".")
    physsim("check", ".", "--update", "--prune")
    assert contents(physsim) == before


def test_a_runs_output_in_expected_is_a_golden(physsim):
    physsim.write("scenes/drop.json", drop())
    (physsim.folder / "expected").mkdir()
    physsim("run", "scenes/drop.json", "-o", "expected/drop.log")
    physsim("check")
    physsim("run", "scenes/drop.json", "-o", "expected/drop.log", status=2)


def test_a_name_does_not_pass_for_the_mark_of_a_run(physsim):
    physsim.write("drop.json", weightless(ball("golden=false")))
    physsim("check", "drop.json", "--update")
    physsim("run", "drop.json", "-o", "drop.log", status=2)


@pytest.mark.parametrize("command", ["run", "view", "shrink", "conform"])
def test_the_engine_is_an_input(physsim, adapter, command):
    physsim.write("scene.json", weightless(ball("ball"), expect=FAILS))
    shutil.copy(adapter("toy"), physsim.folder / "toy.so")
    shutil.copy(ROOT / "tests/cli/engines/unruly.py", physsim.folder / "piped")
    before = contents(physsim)
    subject = "conform/free-fall" if command == "conform" else "scene.json"
    for engine in "./toy.so", "./piped":
        done = physsim(command, subject, "--engine", engine, "-o", engine, status=2)
        assert "would destroy the input" in done.stderr
    assert contents(physsim) == before


def test_junit_does_not_take_the_first_scene_of_a_glob(project):
    before = contents(project)
    project("check", "--junit", "scenes/a.json", "scenes/packed.json", status=2)
    assert contents(project) == before


def test_junit_replaces_nothing_but_xml(project):
    """A model's buffer is read only once its scene runs."""
    project.write("levels/buffer.bin", b"\1\2")
    assert "not XML" in project("check", "levels", "--junit", "levels/buffer.bin", status=2).stderr


def test_an_input_is_refused_under_any_name(project):
    """A hard link has nothing in its name or place to tell what it is."""
    (project.folder / "alias").hardlink_to(project.folder / "scenes/m.obj")
    project("run", "levels/b.json", "--save-at", 1, "saved", "-o", "old.jsonl")
    before = contents(project)
    for command in [
        "run scenes/a.json -o alias",
        "view scenes/a.json -o alias",
        "pack scenes/a.json -o alias",
        "run levels/b.json --resume saved -o saved",
        "run levels/b.json --resume saved --save-at 2 saved",
        "view levels/b.json --against old.jsonl -o old.jsonl",
        "check input.json --log old.jsonl --junit old.jsonl",
    ]:
        assert "would destroy the input" in project(*command.split(), status=2).stderr
    assert contents(project) == before


def test_a_scene_on_standard_input_is_an_input(project):
    project("pack", "input.json", "-o", "packed.json")
    with open(project.folder / "packed.json") as stream:
        project("pack", "-", "-o", "packed.json", stdin=stream, status=2)


def test_a_golden_that_is_a_link_to_a_scene_is_not_updated(project):
    before = project.read("levels/b.json")
    (project.folder / "expected/a.log").unlink()
    (project.folder / "expected/a.log").symlink_to("../levels/b.json")
    assert "would destroy a scene" in project("check", "--update", status=2).stderr
    assert project.read("levels/b.json") == before


def test_a_report_spares_another_scenes_golden(project):
    project.write("levels/b.actual.json", drop(frames=3))
    project("check", "levels", "--update")
    before = project.read("levels/b.actual.log")
    project.write("levels/b.json", drop(frames=2, expect=FAILS))
    project("check", "levels", "--report", ".", status=2)
    assert project.read("levels/b.actual.log") == before


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_bytes_are_synced_before_the_rename(physsim, release):
    """A disk that cannot sync fails the command, and the old file stays."""
    physsim.write("no_sync.c", "#include <errno.h>\nint fsync(int f) { errno = EIO; return -1; }")
    command = "cc -shared -fPIC no_sync.c -o no_sync.so"
    subprocess.run(command.split(), cwd=physsim.folder, check=True)
    physsim.write("out.txt", "old")
    before = physsim.files()
    done = physsim("schema", "-o", "out.txt", env={"LD_PRELOAD": "./no_sync.so"}, status=3)
    assert "Input/output error" in done.stderr
    assert physsim.read("out.txt") == "old" and physsim.files() == before


@pytest.mark.parametrize("expect, status", [([], 0), (FAILS, 2)])
def test_a_report_touches_only_what_a_report_wrote(physsim, expect, status):
    physsim.write("scenes/a.json", drop(frames=2))
    physsim("check", "--update")
    physsim.write("scenes/a.json", drop(frames=2, expect=expect))
    physsim.write("scenes/a.diff", "mine")
    physsim.write("scenes/a.actual.log", physsim.read("expected/a.log"))
    physsim("view", "scenes/a.json", "-o", "scenes/a.html", status=None)
    before = contents(physsim)
    said = physsim("check", "--report", ".", status=status).stderr
    assert said.count("would destroy a file that no report wrote") == 3 * len(expect)
    assert contents(physsim) == before


def test_a_report_replaces_and_removes_its_own_files(physsim):
    physsim.write("a.json", drop(frames=2))
    for _ in range(2):
        assert "destroy" not in physsim("check", "a.json", "--report", ".", status=1).stderr
        assert physsim.files() == ["a.actual.log", "a.diff", "a.html", "a.json"]
    physsim("check", "a.json", "--report", ".", "--update")
    assert physsim.files() == ["a.json", "a.log"]


@pytest.mark.parametrize("log, place", [("build.log", []), ("kept/build.log", ["--expected=kept"])])
def test_an_update_replaces_only_a_log(physsim, log, place):
    physsim.write("build.json", drop(frames=2))
    physsim.write(log, "# make all\n")
    check = ["check", "build.json", *place]
    assert "moved this file away" in physsim(*check, status=1).stderr
    assert "a file that is not a log" in physsim(*check, "--update", status=2).stderr
    assert physsim.read(log) == "# make all\n"

    ours = physsim("run", "build.json").stdout
    physsim.write(log, f"<<<<<<< HEAD\n{ours}=======\n{ours}>>>>>>> theirs\n")
    assert "moved" not in physsim(*check, status=1).stderr
    physsim(*check, "--update")
    assert physsim.read(log) == ours
