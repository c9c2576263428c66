"""Each invariant fails on an engine that breaks it, and none on a scene that is only harsh."""

import pytest
from driver import ROOT, ball, box, drop, floor, weightless

SUNK = weightless(floor(), ball("ball", y=0.2), frames=60)
SHOT = weightless(floor(), ball("ball", y=2, velocity=[0, -300, 0]))


@pytest.mark.parametrize(
    "fault, scene, message",
    [
        ("finite", drop(), 'frame 5: invariant "finite" failed: the state of ball'),
        ("structure", drop(), 'frame 5: invariant "structure" failed: a planted fault'),
        ("no enter", drop(), '"events" failed: gate and ball touch without an enter'),
        ("no exit", drop(), '"events" failed: gate and ball stopped touching without an exit'),
        ("enter twice", drop(), '"events" failed: a pair raised its enter twice'),
        ("exit twice", drop(), '"events" failed: gate and ball raised an exit after'),
        ("blind", SUNK, 'frame 1: invariant "touch" failed: ball and floor overlap by 0.3 m'),
        ("blind", SHOT, 'frame 1: invariant "tunnel" failed: ball passed into or through floor'),
        ("hollow", SUNK, 'invariant "inside" failed: ball has been 0.3 m inside floor'),
        ("energy", drop(), 'frame 6: invariant "energy" failed: the kinetic energy of ball'),
    ],
)
def test_a_fault_is_named(physsim, faulty, fault, scene, message):
    physsim.write("scene.json", scene)
    physsim("run", "scene.json", "--paranoid")
    faulty(fault)("run", "scene.json")
    assert message in faulty(fault)("run", "scene.json", "--paranoid", status=1).stderr


def test_the_log_is_kept_up_to_the_failure(faulty):
    log = faulty("energy").log(drop(), "--paranoid", "--states", 1, status=1)
    assert log[-1]["frame"] == 6


def test_check_fails_the_scene_and_writes_no_golden(faulty):
    engine = faulty("energy")
    engine.write("scene.json", drop())
    done = engine("check", "scene.json", "--update", "--paranoid", status=1)
    assert 'invariant "energy"' in done.stderr
    assert engine.files() == ["scene.json"]


def kinematic(name, y, **keys):
    return {"name": name, "type": "kinematic", "position": [0, y, 0], **keys}


def on_floor(*bodies, **keys):
    return {"frames": 150, "bodies": [floor(), *bodies], **keys}


def hung(**keys):
    joint = {"type": "hinge", "a": "ball", "anchor": [0, 3, 0], "axis": [0, 0, 1], **keys}
    return on_floor(ball("ball", 1, 3), joints=[joint])


def at(frame, operation, **keys):
    return {"frame": frame, "do": operation, "body": "ball", **keys}


LID = {"name": "lid", "position": [0, 1.1, 0], "collider": box(9, 0.5, 9)}
PRESS = kinematic("press", 2, velocity=[0, -1, 0], collider=box(3, 0.5, 3))
BAT = kinematic("bat", 0.5, angular_velocity=[0, 9, 0], collider=box(2, 0.4, 0.1))
EDITS = [
    at(10, "impulse", value=[0, 9, 0]),
    at({"from": 20, "to": 40}, "force", value=[90, 0, 0]),
    at(50, "torque", value=[0, 500, 0]),
    at(90, "set", position=[0, -0.2, 0], velocity=[5, 0, 0], mass=50),
    at(140, "remove", exit_events=True),
]
HARSH = {
    "edits": on_floor(ball("ball", y=0.5), script=EDITS),
    "no room": on_floor(LID, ball("ball", y=0.3)),
    "crushed": on_floor(PRESS, ball("ball", y=0.5)),
    "batted": on_floor(BAT, ball("ball", 1, 0.5, 1)),
    "motor": hung(motor={"speed": 20, "max_force": 100}),
    "spring": hung(spring={"hz": 1, "damping": 0}),
    "outside its limits": hung(limits=[60, 90]),
    "not continuous": {**SHOT, "world": {"continuous": False}},
    "heavy load": on_floor(ball("light", y=0.5), ball("heavy", y=1.5, mass=1e4)),
    "long steps": on_floor(ball("a", y=0.5), ball("b", y=3), world={"hz": 5, "substeps": 1}),
}


@pytest.mark.parametrize("name", HARSH)
def test_a_harsh_scene_passes_with_the_same_log(physsim, name):
    assert physsim.log(HARSH[name], "--paranoid") == physsim.log(HARSH[name])


def test_a_resumed_run_is_checked(physsim, faulty):
    physsim.write("scene.json", HARSH["edits"])
    physsim("run", "scene.json", "--save-at", 140, "saved")
    physsim("run", "scene.json", "--resume", "saved", "--paranoid")
    done = faulty("structure")("run", "scene.json", "--resume", "saved", "--paranoid", status=1)
    assert "frame 141" in done.stderr


@pytest.mark.parametrize("folder", sorted(path.name for path in (ROOT / "scenes").glob("*/")
                                          if path.is_dir()))
def test_every_bundled_scene_passes(physsim, folder):
    physsim("check", ROOT / "scenes" / folder, "--paranoid", "--update", "--expected", "goldens")
