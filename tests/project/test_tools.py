"""The scripts under tools/ report what they should, failures above all."""

import json
import platform
import re
import shlex
import shutil
import sys

import pytest
from workspace import PHYSSIM, ROOT, run

UNITS = "1: [====] Synthesis: Tested: {} | Passing: {} | Failing: {} | Crashing: 0"


@pytest.mark.parametrize("output, status, counts", [
    ("", 0, (1, 0)),
    ("", 1, (0, 1)),
    ("12 passed, 0 failed", 0, (12, 0)),
    ("2 failed, 30 passed, 1 error in 1.5s", 1, (30, 3)),
    (UNITS.format(5, 4, 1) + "\n" + UNITS.format(7, 7, 0) + "\n1 tests failed", 8, (11, 1)),
    (UNITS.format(5, 5, 0), 8, (5, 1)),  # A leak, which Criterion's summary does not show.
])
def test_checks_are_counted(output, status, counts):
    command = shlex.quote(f"echo {shlex.quote(output)}; exit {status}")
    script = f"source tools/common.sh; begin_checks; check name sh -c {command}; end_checks"
    report = run("bash", "-c", script, cwd=ROOT, status=int(status != 0))
    assert report.splitlines()[-1] == "{} passed, {} failed".format(*counts)


def test_skipped_tests_are_reported():
    script = "source tools/common.sh; begin_checks; check it echo 3 passed, 2 skipped; end_checks"
    line, total = run("bash", "-c", script, cwd=ROOT).splitlines()
    assert line.endswith(", 2 skipped") and total == "3 passed, 0 failed, 2 skipped"


def test_checks_side_by_side_are_each_counted_in_order(tmp_path):
    # The first ends only once the second has begun.
    script = f"""source tools/common.sh; begin_checks; cd {shlex.quote(str(tmp_path))}; mkfifo pipe
        one() {{
            echo "said $1"
            case $1 in
            reads) timeout 60 cat pipe ;;
            writes) timeout 60 tee pipe <<<"3 passed, 0 failed" ;;
            fails) return 1 ;;
            dies) kill -KILL $BASHPID ;;
            esac
        }}
        check_each "it " one reads writes fails dies; end_checks"""
    report = run("bash", "-c", script, cwd=ROOT, status=1, CMAKE_BUILD_PARALLEL_LEVEL=2)
    assert re.findall(r"^(ok|FAILED) +it (\w+)", report, re.M) == [
        ("ok", "reads"), ("ok", "writes"), ("FAILED", "fails"), ("FAILED", "dies")]
    assert re.findall(r"said (\w+)", report) == ["fails", "dies"]
    assert report.splitlines()[-1] == "6 passed, 2 failed"


def test_a_fused_operation_is_found(tmp_path):
    (tmp_path / "a.c").write_text("float mix(float a, float b) { return a * b + a; }\n")
    fma = ["-mfma"] if platform.machine() == "x86_64" else []
    for contract, status in ("fast", 1), ("off", 0):
        run("cc", "-O2", *fma, f"-ffp-contract={contract}", "-c", "a.c", cwd=tmp_path)
        found = run(ROOT / "tools/find-fused", tmp_path / "a.o", status=status)
        assert ("<mix>" in found) == bool(status)


def test_every_benchmark_is_a_valid_scene(tmp_path):
    run(sys.executable, ROOT / "tools/bench/make_scenes.py", "--small", tmp_path)
    assert len(list(tmp_path.glob("*.json"))) == 21
    run(PHYSSIM, "validate", tmp_path)


def race(*arguments, status=0):
    table = run(sys.executable, ROOT / "tools/bench/race.py", *arguments, "--scale", 0.005,
                "--runs", 1, "--physsim", PHYSSIM, status=status)
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]


def test_a_race_prints_a_table():
    titles, _, row, mean = race("peers", "rays", "--peer", "physsim-adapter")
    assert titles[3:5] == ["Physsim-adapter, s", "Physsim-adapter, MiB"]
    assert (row[0], mean[0], row[-1]) == ("rays", "geometric mean", mean[-1])
    race("threads", "rays", "--need", 1e9, status=1)


def test_a_race_refuses_other_answers_than_the_peers(tmp_path):
    greeting = json.dumps({"name": "blind", "features": "capsules cylinders hulls meshes rays"})
    peer = tmp_path / "blind"
    edits = shlex.join(["-e", f"/describe/c{greeting}", "-e", "c{}"])
    peer.write_text(f"#!/bin/sh\nexec sed -u {edits}\n")
    peer.chmod(0o755)
    scene = ROOT / "scenes/conform/ray-finds-the-nearest.json"
    run(PHYSSIM, "run", scene, "--engine", peer, status=1)  # It runs, and hits nothing.
    assert len(race("peers", "rays", "--peer", peer, status=1)) == 2


@pytest.fixture
def released(tmp_path):
    """A checkout with no history, just after the release of revision 7."""
    for name in "tools/check-revision", "tools/common.sh":
        (tmp_path / "tools").mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    (tmp_path / "tools/released-goldens").write_text("# engine revision 6\n")
    (tmp_path / "lib/include/physsim").mkdir(parents=True)
    (tmp_path / "expected/a").mkdir(parents=True)
    for name in "a/one", "a/two words":
        (tmp_path / f"expected/{name}.log").write_text("1 end events=0\n")
    check_revision(tmp_path, 7, 0, "--record")
    return tmp_path


def check_revision(folder, revision, status, *arguments):
    header = re.sub(r"(define PHYS_ENGINE_REVISION) \d+", rf"\1 {revision}",
                    (ROOT / "lib/include/physsim/types.h").read_text())
    (folder / "lib/include/physsim/types.h").write_text(header)
    return run("sh", "-c", '"$@" 2>&1', "-", folder / "tools/check-revision", *arguments,
               status=status)


def test_a_changed_golden_needs_a_new_engine_revision(released):
    (released / "expected/a/two words.log").write_text("1 end events=1\n")
    said = check_revision(released, 7, 1)
    assert "expected/a/two words.log" in said and "one.log" not in said
    check_revision(released, 7, 1, "--record")
    check_revision(released, 6, 1)
    check_revision(released, 8, 0, "--record")
    check_revision(released, 8, 0)
    (released / "expected/a/one.log").write_text("")
    check_revision(released, 8, 1)


def test_goldens_may_come_and_go_within_a_revision(released):
    (released / "expected/a/two words.log").rename(released / "expected/new.log")
    (released / "expected/a/one.log").write_bytes(b"1 end events=0\r\n")
    check_revision(released, 7, 0)
