"""`run --save-at` and `--resume`."""

from pathlib import Path

import pytest
from driver import ball, drop, sphere

SCENE = drop(
    frames=90,
    joints=[{"name": "rope", "type": "ball", "a": "ball", "break_force": 1}],
    script=[
        {"frame": {"from": 5, "every": 20}, "do": "spawn", "body": ball("shot", 0.3, 3)},
        {"frame": 7, "do": "attach", "body": "shot", "collider": sphere(name="ear")},
        {"frame": 30, "do": "remove", "body": "shot#2"},
        {"frame": {"every": 9}, "do": "raycast", "origin": [0, 9, 0], "direction": [0, -1, 0]},
        {"on": "trigger_enter", "self": "gate", "once": True, "do": "log"},
        {"on": "collision_enter", "self": "shot*", "do": "log"},
    ],
    expect=[
        {"event": "joint_break", "count": 1},
        {"body": "ball", "frame": {"from": 0}, "take": "max", "position": [None, 4, None]},
        {"body": "ball", "frame": 0, "position": [0, 4, 0]},
    ],
    log={"hash": 1, "states": 10},
)


@pytest.mark.parametrize("frame", [0, 7, 30, 61])
def test_the_rest_of_the_log_is_the_same(physsim, frame):
    whole = physsim.log(SCENE, "--save-at", frame, "saved")
    assert whole == physsim.log(SCENE)
    rest = physsim.log(SCENE, "--resume", "saved", "--threads", 2)
    assert rest[1:] == [record for record in whole[1:] if record["frame"] > frame]


def test_a_resumed_run_can_be_saved_again_and_go_further(physsim):
    physsim.log(SCENE, "--save-at", 20, "a")
    physsim.log(SCENE, "--resume", "a", "--save-at", 90, "b")
    assert physsim.log(SCENE, "--resume", "b")[-1] == physsim.log(SCENE)[-1]
    further = physsim.log({**SCENE, "log": {"hash": 100}}, "--resume", "b", "--frames", 100)
    assert further[-5:] == physsim.log(SCENE, "--frames", 100)[-5:]


def test_a_failure_before_the_save_is_remembered(physsim):
    physsim.write("scene.json", drop(expect=[{"body": "b*", "frame": 2, "speed": 50}]))
    first = physsim("run", "scene.json", "--save-at", 10, "saved", status=1)
    assert physsim("run", "scene.json", "--resume", "saved", status=1).stderr == first.stderr


def test_what_does_not_fit_is_refused(physsim):
    physsim.log(drop(), "--save-at", 60, "saved")
    good = (physsim.folder / "saved").read_bytes()
    flipped = [good[:i] + bytes([good[i] ^ 4]) + good[i + 1:] for i in (9, 30, len(good) // 2)]
    for content in [*flipped, good[:-1], good + b"\n", good[:20]]:
        physsim.write("bad", content)
        assert "damaged" in physsim("run", "scene.json", "--resume", "bad", status=2).stderr

    physsim.write("other.json", drop(height=5))
    for arguments, message in [
        ("scene.json --resume other.json", "not a saved run"),
        ("other.json --resume saved", "another scene"),
        ("scene.json --resume saved --frames 59", "after the frame"),
        ("scene.json --resume saved --save-at 60 again", "not after the resumed frame"),
        ("scene.json --save-at 121 again", "past the last frame"),
        ("scene.json --save-at 1 scene.json", "destroy"),
    ]:
        done = physsim("run", *arguments.split(), status=2)
        assert message in done.stderr and done.stdout == ""
    physsim("run", "scene.json", "--resume", "missing", status=3)
    physsim("run", "scene.json", "--save-at", 1, "no/such/folder", status=3)


def test_what_the_first_engine_revision_stored_still_opens(physsim):
    stored = Path(__file__).parent / "revision-1"
    done = physsim("run", stored / "scene.json", "--resume", stored / "frame-10.saved",
                   "--paranoid", "-o", "rest.log")
    assert "saved by engine revision 1" in done.stderr
    rest = physsim.read("rest.log").splitlines()
    golden = (stored / "scene.log").read_text().splitlines()
    physsim.write("old.log", "\n".join(golden[:1] + golden[1 - len(rest):]) + "\n")
    assert rest[1].startswith("18 raycast")
    physsim("diff", "old.log", "rest.log", "--tolerance", 0.001)
    physsim("check", stored / "scene.json", "--tolerance", 0.001)


def test_what_the_second_engine_revision_stored_goes_on(physsim):
    stored = Path(__file__).parent / "revision-2"
    done = physsim("run", stored / "scene.json", "--resume", stored / "frame-20.saved",
                   "--paranoid")
    assert "saved by engine revision 2" in done.stderr


@pytest.mark.parametrize("frames", [45, 130])
def test_frames_and_expectations_may_change(physsim, frames):
    physsim.log(SCENE, "--save-at", 40, "saved")
    later = {"body": "floor", "position": [0, -0.5, 0]}
    changed = {**SCENE, "frames": frames, "expect": [later, *SCENE["expect"][::-1]]}
    physsim.write("scene.json", {**changed, "golden": "none", "known_failure": "none really"})
    assert physsim("run", "scene.json", "--resume", "saved").stderr == ""
    whole, rest = physsim.log(changed), physsim.log(changed, "--resume", "saved")
    assert rest[1:] == [record for record in whole[1:] if record["frame"] > 40]
    physsim.log({**changed, "expect": [{**later, "speed": 1}]}, "--resume", "saved", status=1)


def test_a_new_expectation_about_frames_before_the_save_is_not_passed(physsim):
    """The ball is through the gate by frame 50, and lands after it."""
    physsim.log(drop(), "--save-at", 50, "saved")
    unseen = [
        {"event": "trigger_enter", "count": 0},
        {"event": "trigger_enter", "count": 1},
        {"body": "ball", "take": "max", "position": [0, 4, 0]},
    ]
    physsim.write("scene.json", drop(expect=unseen))
    assert "3 of 3 expectations" in physsim("run", "scene.json", "--resume", "saved").stderr
    physsim.log(drop(expect=[{"event": "collision_enter", "count": 0}]), "--resume", "saved",
                status=1)


def test_where_an_extreme_was_seen_is_remembered(physsim):
    wrong = [{"body": "b*", "take": "max", "speed": 1}, {"event": "trigger_enter", "count": 0}]
    physsim.write("scene.json", drop(expect=wrong))
    first = physsim("run", "scene.json", "--save-at", 100, "saved", status=1)
    assert physsim("run", "scene.json", "--resume", "saved", status=1).stderr == first.stderr
