"""`physsim view` as a command: the page's file and data. test_view_page.py opens it."""

import json
import random
import re
import shutil
import subprocess

import pytest
from driver import ROOT, ball, box, drop, floor, sphere, weightless

AWKWARD = "</script><!-- <script>alert(1)</script> \"'\\ &amp; \u2028\u2029 @STYLE@ \"REPLAY\""


def data_of(page):
    (data,) = re.findall(r'<script id="replay" [^>]*>(.*?)</script>', page, re.DOTALL)
    assert "<" not in data
    return json.loads(data)


def view(physsim, scene, *arguments, status=0):
    physsim.write("scene.json", scene)
    physsim("view", "scene.json", "-o", "page.html", *arguments, status=status)
    return data_of(physsim.read("page.html"))


def test_the_page_stands_alone_and_carries_the_licence(physsim):
    data = view(physsim, drop())
    page = physsim.read("page.html")
    assert physsim.files() == ["page.html", "scene.json"]
    assert not re.search(r"<(script|link|img)[^>]* (src|href)=\"(?!data:)", page)
    assert "three.js authors" in page and "Permission is hereby granted" in page
    assert (data["names"], data["lastFrame"]) == (["floor", "gate", "ball"], 120)


def test_the_page_is_the_same_from_any_folder_on_any_threads(physsim):
    scene = ROOT / "scenes" / "core" / "playground.json"
    shutil.copy(scene, physsim.folder)
    here = physsim("view", scene.name, "-o", "-", "--threads", 1).stdout
    assert physsim("view", scene, "-o", "-", "--threads", 3).stdout == here


def test_names_stay_text(physsim):
    scene = weightless(ball(AWKWARD), description=AWKWARD)
    scene["expect"] = [{"body": AWKWARD, "asleep": True}]
    data = view(physsim, scene)
    assert data["names"] == [AWKWARD] and data["description"] == AWKWARD
    assert physsim.read("page.html").count("</script>") == 3


def test_a_failed_expectation_is_shown_but_is_no_failure_of_the_command(physsim):
    expect = [{"body": "ball", "frame": 7, "speed": 0}, {"event": "joint_break"}]
    failures = view(physsim, drop(expect=expect))["failures"]
    assert [(failure["frame"], failure["text"][:9]) for failure in failures] == [
        (7, "expect[0]"),
        (120, "expect[1]"),
    ]


def test_a_run_that_stops_gets_its_page(physsim):
    too_far = {"do": "spawn", "frame": 5, "relative_to": "edge", "body": ball("new", x=9e5)}
    data = view(physsim, weightless(ball("edge", x=9e5), frames=9, script=[too_far]), status=3)
    assert data["lastFrame"] == 5 and data["stopped"].startswith("stopped at frame 5: ")


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ([], 2, "-o FILE"),
        (["-o", "scene.json"], 2, "would destroy the input"),
        (["-o", "bad.log", "--against", "bad.log"], 2, "would destroy the input"),
        (["-o", "old.html", "--against", "bad.log"], 2, "bad.log:1:"),
        (["-o", "old.html", "--against", "none.log"], 3, "none.log"),
        (["-o", "no/folder.html"], 3, "cannot write no/folder.html"),
    ],
)
def test_a_refusal_loses_nothing(physsim, arguments, status, message):
    files = {"bad.log": "no log\n", "old.html": "old", "scene.json": json.dumps(drop())}
    for name, content in files.items():
        physsim.write(name, content)
    assert message in physsim("view", "scene.json", *arguments, status=status).stderr
    assert {name: physsim.read(name) for name in physsim.files()} == files


@pytest.mark.parametrize(
    "options",
    [[], ["--states", 7, "--hash", 50, "--stay"], ["--states", 500], ["--format", "jsonl"]],
)
def test_a_log_of_the_same_run_matches_whatever_it_lists(physsim, options):
    late = {"frame": 10, "do": "spawn", "body": ball("late", y=1)}
    scene = {"frames": 120, "bodies": [floor()], "script": [late]} if 7 in options else drop()
    physsim.write("scene.json", scene)
    physsim("run", "scene.json", "-o", "same.log", *options)
    other = view(physsim, scene, "--against", "same.log")["comparison"]
    assert other["compared"] and "firstDifference" not in other


def test_the_first_difference_is_found_within_the_tolerance(physsim):
    push = {"frame": 10, "do": "impulse", "body": "ball", "value": [0.6, 0, 0]}
    physsim.write("other.json", weightless(ball("ball"), frames=20, script=[push]))
    physsim("run", "other.json", "--states", 1, "-o", "other.log")
    scene = weightless(ball("ball"), frames=20)
    assert view(physsim, scene, "--against", "other.log")["comparison"]["firstDifference"] == 10
    loose = view(physsim, scene, "--against", "other.log", "--tolerance", 1)
    assert "firstDifference" not in loose["comparison"]


def test_each_body_that_differs_is_listed_with_its_worst_frame(physsim):
    """The other log has its bodies in another order, and one more."""
    scene = weightless(ball("same"), ball("near", y=2), ball("far", y=4), frames=60)
    back = {"frame": 30, "do": "set", "body": "far", "velocity": [-2, 0, 0]}
    bodies = [ball("far", y=4, velocity=[2, 0, 0]), ball("extra", y=9), ball("near", 0.01, 2)]
    physsim.write("other.json", weightless(*bodies, ball("same"), frames=60, script=[back]))
    physsim("run", "other.json", "--states", 10, "-o", "other.log")
    far, near = ["far", 30, 1, 0, 2, 0], ["near", 0, 0.01, 0, 0, 0]
    for tolerance, expected in (0, [near, far]), (0.1, [far]):
        data = view(physsim, scene, "--against", "other.log", "--tolerance", tolerance)
        assert data["comparison"]["deviations"] == expected


def test_a_report_has_a_page_for_each_failure(physsim):
    for name in "good", "moved", "garbled", "invalid":
        physsim.write(f"scenes/{name}.json", drop())
    physsim("check", "--update")
    physsim.write("scenes/moved.json", drop(height=5))
    physsim.write("expected/garbled.log", "no log\n")
    physsim.write("scenes/new.json", drop())
    physsim.write("scenes/invalid.json", "{")
    assert "no replay" not in physsim("check", "--report", "out", status=2).stderr
    pages = [name for name in physsim.files() if name.endswith(".html")]
    assert pages == [f"out/scenes/{name}.html" for name in ("garbled", "moved", "new")]
    # From 4 m the ball falls the 0.75 m to the gate in 0.39 s; the golden's event is then missing.
    assert data_of(physsim.read("out/scenes/moved.html"))["comparison"]["firstDifference"] == 24

    physsim.write("scenes/moved.json", drop())
    physsim("check", "scenes/moved.json", "--report", "out")
    assert "out/scenes/moved.html" not in physsim.files()


def test_a_long_run_keeps_fewer_states(physsim, release):
    drifters = ball("drifter", velocity=[1, 0, 0], type="kinematic", colliders=[])
    drifters["grid"] = {"count": [1, 10, 100], "step": [2, 2, 2]}
    del drifters["collider"]
    tracks = view(physsim, weightless(drifters, frames=2100))["tracks"]
    assert (tracks["period"], tracks["keys"]) == (2, 1000 * (1 + 2100 // 2))


def test_a_thousand_restless_bodies_stay_under_15_mb(physsim, release):
    """Balls spin and bounce in a closed room for all 600 frames, under a grid of rays."""
    chance = random.Random(1)
    bodies = []
    for axis in range(3):
        for side in -1, 1:
            position = [side * 12 * (i == axis) + 9 * (i == 1) for i in range(3)]
            size = [4 if i == axis else 16 for i in range(3)]
            bodies.append({"position": position, "collider": box(*size, restitution=1)})
    for i in range(1000):
        body = ball(f"restless-{i}", i % 10 - 4.5, i // 10 % 10 + 4.5, i // 100 - 4.5)
        body["collider"] = sphere(0.35, restitution=1, friction=0)
        for key in "velocity", "angular_velocity":
            body[key] = [chance.uniform(-20, 20) for _ in range(3)]
        bodies.append(body)
    rays = {"do": "raycast", "frame": {"from": 0, "to": 600}, "origin": [-5, 16, -5], "all": True}
    rays |= {"direction": [0, -1, 0], "grid": {"count": [10, 1, 10], "step": [1, 1, 1]}}
    scene = {"frames": 600, "world": {"substeps": 1, "continuous": False}, "script": [rays]}
    data = view(physsim, {**scene, "bodies": bodies}, "--threads", 1)
    assert data["tracks"]["keys"] > 590_000 and data["tracks"]["period"] == 1
    assert (physsim.folder / "page.html").stat().st_size < 15_000_000


def test_a_build_without_three_js_is_configured_with_a_warning(tmp_path, release):
    done = subprocess.run(
        ["cmake", "-S", ROOT, "-B", tmp_path, f"-DPHYSSIM_THREE_JS={tmp_path}/none.js"],
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0 and "libjs-three" in done.stderr
    assert (tmp_path / "src" / "page.html").read_text() == ""
