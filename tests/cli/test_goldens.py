"""The upkeep of goldens: policies, known failures, orphans, conflicts and what changed most."""

import re
from xml.etree import ElementTree

import pytest
from driver import ball, drop, weightless, zone

RIGHT, WRONG = {"body": "ball", "position": [0, None, 0]}, {"body": "ball", "speed": 9}


def resting(x=0, **keys):
    return weightless(ball("ball", x=x), **keys)


@pytest.fixture
def suite(physsim):
    physsim.write("scenes/a/one.json", resting())
    physsim.write("scenes/two.json", resting(2))
    physsim("check", "--update")
    return physsim


def test_a_golden_within_a_tolerance(physsim):
    policy = {"golden": {"tolerance": 0.01}, "log": {"hash": 1}}
    physsim.write("scenes/a.json", resting(**policy))
    physsim("check", status=1)
    physsim("check", "--update")
    golden = physsim.read("expected/a.log")
    physsim.write("scenes/a.json", resting(0.009, **policy))
    physsim("check")
    assert "0 updated" in physsim("check", "--update").stderr
    assert physsim.read("expected/a.log") == golden

    physsim.write("scenes/a.json", resting(0.011, **policy))
    assert "position differs by 0.011" in physsim("check", status=1).stderr
    physsim("check", "--tolerance", 0.02)
    assert "1 updated" in physsim("check", "--update").stderr
    physsim.write("scenes/a.json", resting(0.012, **{**policy, "golden": "exact"}))
    physsim("check", status=1)


def test_a_scene_can_rest_on_its_expectations(suite):
    suite.write("scenes/two.json", resting(golden="none", expect=[RIGHT]))
    assert "expected/two.log is never compared" in suite("check", status=1).stderr
    assert "removed expected/two.log" in suite("check", "--update").stderr
    assert suite("check").stderr == "2 passed, 0 failed\n"
    suite("check", "--update")
    assert "expected/two.log" not in suite.files()
    suite.write("scenes/two.json", resting(golden="none", expect=[WRONG]))
    suite("check", status=1)


@pytest.mark.parametrize("policy", ["loose", 0.1, {}, {"tolerance": -1}, None])
def test_a_policy_that_is_none_of_the_three(physsim, policy):
    physsim.write("a.json", resting(golden=policy))
    assert ": golden" in physsim("validate", "a.json", status=2).stderr


def test_a_known_failure_on_one_entry_hides_no_other(physsim):
    known = {**WRONG, "known_failure": "too slow"}
    physsim.write("scenes/a.json", resting(expect=[known, RIGHT]))
    said = physsim("check", "--update").stderr
    assert "expect[0] is known to fail: too slow" in said and "1 known to fail" in said
    assert physsim.files() == ["scenes/a.json"]
    assert "a known failure: too slow" in physsim("run", "scenes/a.json", status=1).stderr

    physsim.write("scenes/a.json", resting(5, expect=[known, RIGHT]))
    assert "expect[1]: body" in physsim("check", status=1).stderr
    physsim.write("scenes/a.json", resting(expect=[known, {**RIGHT, "known_failure": "old"}]))
    assert "expect[1] holds now, so remove its known_failure" in physsim("check", status=1).stderr


def test_an_orphan_fails_until_an_update_removes_it(suite):
    (suite.folder / "scenes/a/one.json").unlink()
    said = suite("check", "--junit", "out.xml", status=1).stderr
    assert "FAIL expected/a/one.log\n    this golden has no scene" in said
    assert said.endswith("1 passed, 1 failed\n")
    cases = ElementTree.parse(suite.folder / "out.xml").iter("testcase")
    assert {case.get("name"): len(case) for case in cases}["expected/a/one.log"] == 1
    suite("check", "scenes/two.json", "--update")
    suite("check", "--shard", "2/2", "--update")
    suite("check", "--shard", "1/2", status=1)

    assert "removed expected/a/one.log" in suite("check", "--update").stderr
    assert suite.files() == ["expected/two.log", "out.xml", "scenes/two.json"]
    suite("check")


def test_what_is_no_orphan_is_left_alone(suite):
    log = suite.read("expected/two.log")
    suite.write("expected/build.log", "not ours")
    suite.write("scenes/named.scene", resting())
    suite("check", "scenes/named.scene", "--update")
    suite.write("scenes/two.json", "{")
    before = suite.files()
    assert "no scene" not in suite("check", "--update", status=2).stderr
    assert suite.files() == before

    suite.write("expected/gone.log", log)
    suite("check", "scenes", "misspelt", "--update", status=3)
    assert "expected/gone.log" in suite.files()


@pytest.mark.parametrize(
    "arguments, orphan",
    [("levels", "levels/mine.log"), ("--expected gold", "gold/mine.log"), ("", "shared/mine.log")],
)
def test_a_log_that_may_be_somebody_elses_needs_prune(suite, arguments, orphan):
    suite.write("levels/x.json", resting())
    suite.write(orphan, suite.read("expected/two.log"))
    (suite.folder / "expected/link").symlink_to("../shared")
    assert "--update --prune" in suite("check", *arguments.split(), "--update", status=1).stderr
    suite("check", *arguments.split(), "--prune", status=2)
    assert orphan in suite.files()
    suite("check", *arguments.split(), "--update", "--prune")
    assert orphan not in suite.files()


@pytest.mark.parametrize("line", [0, 1, 2])
def test_merge_markers_are_called_that(suite, line):
    lines = suite.read("expected/two.log").splitlines()
    lines[line:line + 1] = ["<<<<<<< HEAD", lines[line], "=======", lines[line], ">>>>>>> theirs"]
    suite.write("expected/two.log", "\r\n".join(lines))
    message = f"expected/two.log:{line + 1}:1: a merge marker"
    assert message in suite("check", status=1).stderr
    assert message in suite("diff", "expected/two.log", "expected/a/one.log", status=2).stderr
    suite("check", "--update")
    suite("check")


@pytest.mark.parametrize("arguments, status", [([], 1), (["--update"], 0)])
def test_changed_goldens_are_sorted_by_how_far_they_moved(physsim, arguments, status):
    shifts = {"a": 0.001, "b": 3, "c": 0, "d": 0.2}
    for name in shifts:
        physsim.write(f"scenes/{name}.json", resting())
    physsim.write("scenes/e.json", weightless(ball("ball"), zone()))
    physsim("check", "--update")
    for name, shift in shifts.items():
        physsim.write(f"scenes/{name}.json", resting(shift))
        golden = physsim.read(f"expected/{name}.log")
        physsim.write(f"expected/{name}.log", re.sub(r"engine=\d+", "engine=1", golden))
    physsim.write("scenes/e.json", weightless(ball("ball"), zone(position=[99, 0, 0])))

    table = physsim("check", *arguments, status=status).stderr.split("4 goldens changed")[1]
    rows = [row.split() for row in table.splitlines()[2:-1]]
    assert [(row[0], row[1], row[-1]) for row in rows] == [
        ("1", "0", "expected/e.log"),
        ("0", "3", "expected/b.log"),
        ("0", "0.2", "expected/d.log"),
        ("0", "0.001", "expected/a.log"),
    ]


# What Jenkins's junit-10.xsd requires and allows of the elements that we write.
TOTALS = {"name", "tests", "failures", "errors"}
JUNIT = {
    "testsuites": (set(), TOTALS | {"time"}, {"testsuite"}),
    "testsuite": (TOTALS, TOTALS | {"time", "skipped"}, {"testcase"}),
    "testcase": ({"name"}, {"name", "time", "classname"}, {"failure", "error", "skipped"}),
    **{tag: (set(), {"message", "type"}, set()) for tag in ("failure", "error", "skipped")},
}


@pytest.mark.parametrize("shard, tags", [("1/1", set(JUNIT)), ("9/9", {"testsuites", "testsuite"})])
def test_junit_keeps_to_jenkinss_schema(suite, shard, tags):
    suite.write("scenes/bad.json", "{")
    suite.write("scenes/bug.json", drop(expect=[WRONG], known_failure="slow"))
    suite.write("scenes/wrong.json", drop(expect=[WRONG]))
    suite("check", "--junit", "out.xml", "--shard", shard, status=None)
    elements = list(ElementTree.parse(suite.folder / "out.xml").iter())
    assert {element.tag for element in elements} == tags
    for element in elements:
        required, allowed, children = JUNIT[element.tag]
        assert required <= set(element.keys()) <= allowed
        assert {child.tag for child in element} <= children
        assert re.fullmatch(r"\d+\.\d{3}", element.get("time", "0.000"))
