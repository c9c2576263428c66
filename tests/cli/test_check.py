"""`physsim check`: goldens, suites and what it tells CI."""

import os
import pty
import resource
import subprocess
from xml.etree import ElementTree

import pytest
from driver import drop

WRONG = [{"body": "ball", "speed": 9}]


@pytest.fixture
def suite(physsim):
    """Two scenes with their goldens."""
    physsim.write("scenes/a/one.json", drop())
    physsim.write("scenes/two.json", drop(5))
    physsim("check", "--update")
    return physsim


def test_only_update_writes_a_golden_and_it_is_the_runs_log(physsim):
    physsim.write("scenes/a/b.json", drop())
    assert "expected/a/b.log is missing" in physsim("check", status=1).stderr
    assert physsim.files() == ["scenes/a/b.json"]
    assert "updated expected/a/b.log" in physsim("check", "--update").stderr
    assert physsim.read("expected/a/b.log") == physsim("run", "scenes/a/b.json").stdout
    done = physsim("check")
    assert (done.stdout, done.stderr) == ("", "1 passed, 0 failed\n")


@pytest.mark.parametrize(
    "scene, inside, arguments, golden",
    [
        ("levels/a/b.json", ".", "levels", "levels/a/b.log"),
        ("levels/b.scene", ".", "levels/b.scene", "levels/b.scene.log"),
        ("scenes/a/b.json", "scenes/a", "b.json", "expected/a/b.log"),
        ("scenes/a/b.json", ".", "./scenes/a/../a/ scenes", "expected/a/b.log"),
        ("scenes/game/scenes/b.json", ".", ".", "scenes/game/expected/b.log"),
        ("myscenes/b.json", ".", "myscenes", "myscenes/b.log"),
        ("scenes/a/b.json", ".", "scenes/a --expected gold", "gold/a/b.log"),
        ("levels/a/b.json", ".", "levels --expected gold", "gold/a/b.log"),
        ("levels/a/b.json", ".", "levels/a/b.json --expected gold", "gold/b.log"),
    ],
)
def test_where_a_golden_lies(physsim, scene, inside, arguments, golden):
    physsim.write(scene, drop())
    physsim("check", "--update", *arguments.split(), cwd=physsim.folder / inside)
    assert physsim.files() == sorted([scene, golden])
    done = physsim("check", *arguments.split(), cwd=physsim.folder / inside)
    assert done.stderr == "1 passed, 0 failed\n"


def test_two_scenes_cannot_share_a_golden(physsim):
    paths = [physsim.write(f"{folder}/same.json", drop()) for folder in "ab"]
    done = physsim("check", *paths, "--expected", "gold", "--update", status=2)
    assert "would also be that of" in done.stderr


def test_finding_scenes(suite):
    suite.write("scenes/.hidden/x.json", "{")
    suite.write("scenes/notes.txt", "{")
    (suite.folder / "scenes/a/loop").symlink_to("..")
    assert suite("check", "--list").stdout == "scenes/a/one.json\nscenes/two.json\n"
    assert "no scenes" in suite("check", "expected", status=1).stderr
    assert "no scenes" in suite("check", cwd=suite.folder / "expected", status=1).stderr
    done = suite("check", "nowhere", "scenes", status=3)
    assert "nowhere: cannot read" in done.stderr and "2 passed" in done.stderr


def test_a_mismatch_is_explained_and_reported(suite):
    golden = suite.read("expected/two.log")
    suite.write("expected/two.log", golden.replace("position=(0.0000", "position=(0.2500"))
    done = suite("check", "--report", "report", status=1)
    assert done.stderr.startswith("FAIL scenes/two.json\n")
    assert "frame 120: state ball\n      position differs by 0.25\n" in done.stderr
    assert done.stderr.endswith("1 passed, 1 failed\n")
    assert suite.read("report/scenes/two.actual.log").startswith(golden)
    suite("diff", "report/scenes/two.actual.log", "-", input=golden)
    assert "position differs by 0.25" in suite.read("report/scenes/two.diff")

    suite("check", "--tolerance", 0.2, status=1)
    suite("check", "--tolerance", 0.25, "--report", "report")
    assert not [name for name in suite.files() if name.startswith("report")]


@pytest.mark.parametrize("damage", ["", "<<<<<<< HEAD\n", "# physsim log=1 engine=1\n"])
def test_a_damaged_golden_fails_and_can_be_updated(suite, damage):
    suite.write("expected/two.log", damage)
    suite("check", status=1)
    assert "1 updated" in suite("check", "--update").stderr
    suite("check")


def test_crlf_and_another_header_still_match(suite):
    with_crlf = suite.read("expected/two.log").replace("\n", "\r\n").encode()
    golden = suite.write("expected/two.log", with_crlf)
    assert "0 updated" in suite("check", "--update").stderr and golden.read_bytes() == with_crlf
    suite.write("expected/two.log", with_crlf.replace(b"engine=", b"engine=9"))
    suite("check")


def test_update_refuses_a_scene_whose_expectation_fails(suite):
    before = suite.read("expected/two.log")
    suite.write("scenes/two.json", drop(6, expect=WRONG))
    suite.write("scenes/three.json", drop(7))
    done = suite("check", "--update", status=1)
    assert "expect[0]" in done.stderr and "expected/two.log was not written" in done.stderr
    assert suite.read("expected/two.log") == before and "expected/three.log" in suite.files()


def test_a_full_disk_leaves_the_old_golden(suite):
    before, files = suite.read("expected/two.log"), suite.files()
    suite.write("scenes/two.json", drop(log={"states": 1}))

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    done = suite("check", "--update", preexec_fn=small_disk, status=3)
    assert "cannot write expected/two.log" in done.stderr
    assert suite.read("expected/two.log") == before and suite.files() == files


def test_known_failure(physsim):
    physsim.write("scenes/bug.json", drop(expect=WRONG, known_failure="too slow"))
    done = physsim("check", "--update")
    assert "too slow" in done.stderr and "1 known to fail" in done.stderr
    assert physsim.files() == ["scenes/bug.json"]
    physsim.write("scenes/bug.json", drop(expect=[{"body": "ball"}], known_failure="too slow"))
    assert "remove its known_failure" in physsim("check", status=1).stderr


def test_the_highest_status_wins_and_junit_tells_each(suite):
    odd = 'scenes/<b>&"\x01.json'
    suite.write(odd, drop(expect=WRONG))
    suite.write("scenes/bad.json", '{"bodies": [], "<x>": 1}')
    suite.write("scenes/bug.json", drop(expect=WRONG, known_failure="]]> & more"))
    done = suite("check", "--junit", "out/junit.xml", "--jobs", 4, status=2)
    assert done.stderr == suite("check", "--jobs", 1, status=2).stderr

    root = ElementTree.parse(suite.folder / "out/junit.xml").getroot()
    totals = {key: root[0].get(key) for key in ("tests", "failures", "errors", "skipped")}
    assert totals == {"tests": "5", "failures": "1", "errors": "1", "skipped": "1"}
    cases = {case.get("name"): list(case) for case in root.iter("testcase")}
    assert cases["scenes/two.json"] == []
    assert "speed is 0" in cases[odd.replace("\x01", "\ufffd")][0].get("message")
    assert "<x>" in cases["scenes/bad.json"][0].text
    assert cases["scenes/bug.json"][0].get("message") == "]]> & more"


@pytest.mark.parametrize("path", ["scenes/two.json", "expected/a/../two.log"])
def test_junit_replaces_no_scene_and_no_golden(suite, path):
    before = suite.read(path)
    assert "would destroy" in suite("check", "--junit", path, status=2).stderr
    assert suite.read(path) == before


def test_closed_standard_streams_are_no_crash(suite):
    def close_streams():
        os.closerange(0, 2)

    assert suite("check", preexec_fn=close_streams).stderr == "2 passed, 0 failed\n"
    suite("run", "scenes/two.json", "-o", os.devnull, preexec_fn=close_streams)
    suite("run", "scenes/two.json", preexec_fn=close_streams, status=3)


def test_shards_split_a_suite_exactly(physsim):
    names = sorted(f"scenes/{folder}/{i}.json" for folder in "ab" for i in range(4))
    for name in names:
        physsim.write(name, drop())
    shards = [physsim("check", "--list", "--shard", f"{i}/3").stdout.split() for i in (1, 2, 3)]
    assert sorted(sum(shards, [])) == names and list(map(len, shards)) == [3, 3, 2]
    assert "0 passed, 0 failed" in physsim("check", "--shard", "9/9").stderr


def test_the_gnu_parallel_recipe(suite):
    suite.write("scenes/wrong.json", drop(expect=WRONG))
    path = f"{suite.binary.parent}{os.pathsep}{os.environ['PATH']}"
    recipe = "parallel physsim check --jobs 1 --shard {}/3 --junit results/{}.xml ::: 1 2 3"
    environment = {**os.environ, "PATH": path, "HOME": str(suite.folder)}
    done = subprocess.run(recipe.split(), cwd=suite.folder, env=environment, capture_output=True)
    assert done.returncode == 1 and b"FAIL scenes/wrong.json" in done.stderr
    cases = [
        (case.get("name"), len(case))
        for path in sorted(suite.folder.glob("results/*.xml"))
        for case in ElementTree.parse(path).iter("testcase")
    ]
    assert cases == [("scenes/a/one.json", 0), ("scenes/two.json", 0), ("scenes/wrong.json", 1)]


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_progress_and_colour_on_a_terminal(suite, no_colour):
    screen, terminal = pty.openpty()
    suite("check", stderr=terminal, env={**os.environ, "TERM": "xterm", "NO_COLOR": no_colour})
    shown = b""
    while not shown.endswith(b" s\r\n"):
        shown += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert b"[1/2]" in shown and b"2 passed" in shown
    assert (b"\033" in shown) == (not no_colour)
