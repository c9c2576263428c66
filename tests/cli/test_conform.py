"""physsim conform: the bundled suite, a suite of one's own, and the page."""

import fnmatch
import json
import re

import pytest
from driver import ROOT, ball, drop, weightless
from test_engines import CRASH, LACK, drift
from test_view import AWKWARD
from test_view_page import chromium, frame_of  # noqa: F401

MANIFEST = "# A comment.\nmechanics motion good* bad\n\nrules taste other/*\nmechanics rest *\n"


def results(physsim, *arguments, status):
    done = physsim("conform", "--format", "jsonl", *arguments, status=status)
    return [json.loads(line) for line in done.stdout.splitlines()]


def falling(**keys):
    return {"frames": 60, "bodies": [ball("ball")], **keys,
            "expect": [{"body": "ball", "velocity": [0, -9.81, 0], "tolerance": 0.01}]}


def test_physsim_passes_the_scenes_that_were_written_for_any_engine(physsim):
    found = results(physsim, "conform/*", status=0)
    assert len(found) == len(list(ROOT.glob("scenes/conform/*.json")))
    assert {(one["demand"], one["result"]) for one in found} == {("mechanics", "passed")}
    assert "other" not in {one["subject"] for one in found}


def test_each_pattern_of_the_bundled_suite_fits_a_scene(physsim):
    scenes = ROOT / "scenes"
    paths = physsim("check", "--list", cwd=ROOT).stdout.splitlines()
    cases = [path.removeprefix("scenes/").replace(".json", "") for path in paths]
    names = cases + [case.partition("@")[0] for case in cases]
    lines = [line.split() for line in (scenes / "conform.txt").read_text().splitlines()]
    patterns = [word for line in lines if line and line[0] != "#" for word in line[2:]]
    present = [pattern for pattern in patterns if (scenes / pattern.split("/")[0]).is_dir()]
    assert len(present) > 50
    assert [pattern for pattern in present if not fnmatch.filter(names, pattern)] == []


def test_the_toys_three_faults_are_named(physsim, adapter):
    subjects = ["triggers", "overlap", "queries"]
    done = physsim("conform", "--engine", adapter("toy"), *subjects, status=1)
    page = (ROOT / "docs/adapters.md").read_text()
    quoted = re.search(r"```text\n(FAIL.*?)```", page, re.S)[1].splitlines()
    assert len(quoted) == 6 and set(quoted) <= set(done.stdout.splitlines())
    assert len((ROOT / "docs/examples/toy/adapter.c").read_text().splitlines()) < 100


def test_two_builds_of_one_engine_are_told_apart(physsim, adapter):
    builds = ["old/toy.so", "a longer path/to the new build/toy.so"]
    for build in builds:
        physsim.write(build, adapter("toy").read_bytes())
    options = ["conform/free-fall", *(f"--engine={name}" for name in [*builds, "physsim"])]
    assert [one["engine"] for one in results(physsim, *options, status=0)] == [*builds, "physsim"]
    heading, row = physsim("conform", *options).stdout.splitlines()[:2]
    assert [heading.index(name) for name in [*builds, "physsim"]] == [
        cell.start() for cell in re.finditer("1/1", row)]


def test_a_scorecard_counts_by_subject_and_keeps_rules_apart(physsim, adapter):
    physsim.write("suite/conform.txt", MANIFEST)
    physsim.write("suite/good.json", drift(cases={"n": [1, 2]}))
    physsim.write("suite/other/falls.json", falling())
    physsim.write("suite/trigger.json", drop(expect=[{"event": "trigger_enter"}]))
    options = ["--suite", "suite", "--engine", "physsim", "--engine", adapter("unruly")]
    table = physsim("conform", *options, "--format", "markdown").stdout.splitlines()
    assert table[2:5] == ["| motion | 2/2 | 2/2 |", "| rest | 1/1 | 1 skipped |",
                          "| all | 3/3 | 2/2, 1 skipped |"]
    assert table[8] == "| taste | 1/1 | 0/1 |"
    assert table[-1] == r"- **unruly**: It has \<no\> settings."
    text = physsim("conform", *options).stdout
    assert "differs unruly, taste: other/falls" in text and "FAIL" not in text
    assert "skipped where unruly lacks: triggers (1); contacts (1)" in text

    physsim.write("suite/bad.json", falling(known_failure="That excuses nothing."))
    text = physsim("conform", *options, status=1).stdout
    assert "FAIL unruly, motion: bad\n" in text
    assert "velocity is [0, 0, 0], expected [0, -9.81, 0] within 0.01" in text
    assert [one["scene"] for one in results(physsim, *options[:2], "good", "rules", status=0)] == [
        "good@n=1", "good@n=2", "other/falls"]
    physsim("conform", *options, "rest", status=5)


def test_a_crash_counts_even_among_the_rules(physsim, adapter):
    physsim.write("conform.txt", "rules taste *")
    physsim.write("a.json", drift(CRASH))
    physsim.write("b.json", drift())
    found = results(physsim, "--suite", ".", "--engine", adapter("unruly"), status=4)
    assert [(one["scene"], one["result"]) for one in found] == [("a", "crashed"), ("b", "passed")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_may_be_saved_in_any_way(physsim, encoding):
    physsim.write("suite/conform.txt", MANIFEST.replace("\n", " \r\n").encode(encoding))
    physsim.write("suite/bad.json", drift())
    assert results(physsim, "--suite", "suite/", status=0)[0]["subject"] == "motion"


@pytest.mark.parametrize("manifest, scene, arguments, message", [
    ("\nphysics motion *", drift(), [], "conform.txt:2:1: a line must be"),
    ("mechanics motion", drift(), [], "conform.txt:1:1: a line must be"),
    ("mechanics motion b", drift(), [], "lists none of its scenes"),
    ("mechanics motion *", drift(), ["moton"], '"moton" fits no subject or scene'),
    ("mechanics motion *", drift(), ["-o", "a.json"], "would destroy"),
    ("mechanics motion *", drift(), ["-o", "conform.txt"], "would destroy"),
    ("mechanics motion *", weightless(ball("ball")), [], "it expects nothing"),
    ("mechanics motion *", {"bodys": []}, [], "unknown key"),
])
def test_bad_input_is_refused(physsim, manifest, scene, arguments, message):
    physsim.write("conform.txt", manifest)
    physsim.write("a.json", scene)
    done = physsim("conform", "--suite", ".", *arguments, status=2)
    assert message in done.stderr + done.stdout


def test_the_page_sets_engines_side_by_side_with_replays(physsim, adapter, chromium):  # noqa: F811
    physsim.write("suite/conform.txt", "mechanics <i>motion *")
    physsim.write("suite/bad.json", falling(description=AWKWARD + "$&"))
    physsim.write("suite/skip.json", drift(LACK))
    physsim("conform", "--suite", "suite", "--engine", "physsim", "--engine", adapter("unruly"),
            "-o", "card.html", status=1)
    chromium.complaints.clear()
    chromium.open(physsim.folder / "card.html")
    assert chromium.texts("table:first-of-type tr")[:2] == [
        "subjectphyssimunruly", "<i>motion2/20/1, 1 skipped"]
    assert chromium.texts("td p span") == [
        'body "ball" at frame 60: velocity is [0, 0, 0]', "expected [0, -9.81, 0] within 0.01",
        "unruly lacks <patience>"]
    chromium.evaluate('document.querySelector("td button").scrollIntoView({block: "center"})')
    chromium.evaluate('void (document.querySelector("iframe").onload = () => window.loaded = true)')
    chromium.click("td button")
    chromium.wait_for("window.loaded")

    # The replay has an origin of its own, so the page cannot look into it.
    frame = next(target for target in chromium.call("Target.getTargets")["targetInfos"]
                 if target["url"].startswith("blob:"))
    chromium.session = chromium.call("Target.attachToTarget", flatten=True,
                                     targetId=frame["targetId"])
    assert (chromium.text("#title"), frame_of(chromium)) == ("bad.json on unruly", 60)
    assert chromium.text("#description") == AWKWARD + "$&"
    assert [one for one in chromium.complaints if not one.startswith("blob:")] == []
