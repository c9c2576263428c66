"""The laws of mechanics that --paranoid checks: each scene passes, and fails on a planted fault."""

import re

import pytest
from driver import ball, box, floor, sphere, weightless
from physics import sheet

NUMBER = r"-?\d[\d.]*(?:e[-+]\d+)?"


def failure(physsim, faulty, fault, scene, invariant):
    """The message, which must give a frame, the body, what was measured and what is allowed."""
    physsim.write("scene.json", scene)
    physsim("run", "scene.json", "--paranoid")
    message = faulty(fault)("run", "scene.json", "--paranoid", status=1).stderr
    form = rf'frame \d+: invariant "{invariant}" failed: .*\bball\b.* {NUMBER} .* {NUMBER}\b'
    assert re.search(form, message), message
    return message


def ground(friction=0.5, **keys):
    return {**floor(), "collider": box(50, 0.5, 50, friction=friction), **keys}


def scene_of(*bodies, **keys):
    return {"frames": 60, "bodies": list(bodies), **keys}


def hung(kind="hinge", velocity=(0, 0, 0), **keys):
    joint = {"name": "arm", "type": kind, "a": "ball", "anchor": [0, 0, 0], "axis": [0, 0, 1]}
    return scene_of(ball("ball", y=-1, velocity=velocity), joints=[{**joint, **keys}])


def always(operation, body="ball", **keys):
    return [{"frame": {"from": 0}, "do": operation, "body": body, **keys}]


def kinematic(name, position, collider, **keys):
    return {"name": name, "type": "kinematic", "position": position, "collider": collider, **keys}


RESTING = ball("ball", y=0.5)
WALKER = kinematic("walker", [-1.01, 0.5, 0], box(0.5, 0.45, 0.5))
WALKED = scene_of(ground(), RESTING, WALKER, script=always("walk", "walker", velocity=[1, 0, 0]))
POOL = {"name": "pool", "position": [0, -5, 0],
        "collider": box(9, 5, 9, trigger=True, fluid={"density": 3, "drag": 1,
                                                      "velocity": [0, 0, 1]})}
WHEELS = [{"position": [x, -0.5, z], "stiffness": 50, "damping": 3, "inertia": 0.001, "drive": 1}
          for x in (-1, 1) for z in (-1, 1)]
COGS = [{"name": name, "type": "hinge", "a": name, "axis": [0, 0, 1]} for name in ("cog", "crank")]
DRIVEN = {
    "conveyor": scene_of({**floor(), "collider": box(50, 0.5, 50, surface_velocity=[0, 0, 2])},
                         RESTING),
    "drive": hung(drive={"target": -20, "stiffness": 30, "damping": 1}),
    "capped drive": hung(drive={"target": -90, "stiffness": 1e6, "max_force": 5}),
    "ball drive": hung("ball", drive={"target": [0.2, 0, 0, 1], "stiffness": 30}),
    "gear": scene_of(ball("ball"), ball("cog", y=3), ball("crank", y=6),
                     joints=[{**COGS[1], "motor": {"speed": 1, "max_force": 1}}, COGS[0],
                             {"name": "rack", "type": "slider", "a": "ball", "axis": [1, 0, 0]},
                             {"type": "gear", "joints": ["crank", "cog"], "ratio": -2},
                             {"type": "gear", "joints": ["cog", "rack"], "ratio": -0.1}]),
    "fluid": scene_of(POOL, ball("ball", y=-2)),
    "vehicle": scene_of(ground(), ball("ball", y=0.75, vehicle={"wheels": WHEELS}),
                        script=[{"do": "set", "body": "ball", "torque": 0.1}]),
    "move_to": scene_of(ground(type="kinematic"), RESTING,
                        script=[{"do": "move_to", "body": "floor", "position": [0, 0, 1],
                                 "frames": 30}]),
    "blast": scene_of(ground(), RESTING,
                      script=[{"frame": 5, "do": "radial_impulse", "centre": [0, 0.5, -1],
                               "radius": 3, "impulse": 2}]),
    "lock": scene_of(ball("ball", lock_position=[False, True, False])),
    "creeping ground": scene_of(ground(type="kinematic", velocity=[1e-6, 0, 0]), RESTING),
    "belt": scene_of(ground(type="kinematic", velocity=[0, 0, 2]), RESTING),
    "lift": scene_of(ground(type="kinematic", velocity=[0, 1, 0]), RESTING),
    "turntable": scene_of(ground(type="kinematic", angular_velocity=[0, 0.2, 0]), RESTING),
    "pusher": scene_of(ground(), RESTING, {**WALKER, "velocity": [0.5, 0, 0]}),
    "walker": WALKED,
    "force": scene_of(ground(), RESTING, script=always("force", value=[0, 0, 5])),
    "torque": scene_of(ground(), RESTING, script=always("torque", value=[1, 0, 0])),
    "motor": hung("ball", axis=[0, 1, 0], motor={"speed": 2}),
    "spring": hung(velocity=[1, 0, 0], spring={"hz": 1, "damping": 0}),
    "overlap": scene_of(ground(), ball("ball", y=0.2),
                        script=always("set", position=[0, 0.2, 0])),
    "teleport": {**hung("ball"), "script": [{"do": "set", "body": "ball",
                                             "position": [0, -1.1, 0]}]},
}


@pytest.mark.parametrize("driver", DRIVEN)
def test_no_source_of_work_hides_a_gain(physsim, faulty, driver):
    message = failure(physsim, faulty, "energy", DRIVEN[driver], "energy")
    assert re.search("frame [67]:", message)  # The fault begins in frame 6.


def test_small_gains_add_up(physsim, faulty):
    # The fault adds 2% in a step, and a single step is allowed 5%.
    rolling = ball("ball", y=0.5, velocity=[5, 0, 0], angular_velocity=[0, 0, -10])
    failure(physsim, faulty, "swell", scene_of({"collider": sheet(9)}, rolling), "energy")


def test_a_push_between_steps_is_named(physsim, faulty):
    assert "between steps" in failure(physsim, faulty, "shove", WALKED, "momentum")


@pytest.mark.parametrize("kind", ["ball", "hinge", "fixed", "slider", "generic"])
def test_a_joint_that_has_come_open_is_named(physsim, faulty, kind):
    scene = hung(kind)
    del scene["joints"][0]["axis"]
    scene["world"] = {"gravity": [5, 0, 0]}
    assert " m apart" in failure(physsim, faulty, "no joint", scene, "joint")


@pytest.mark.parametrize("fault, keys, cause", [
    ("no lock", {"lock_position": [True, False, False]}, "along a locked axis"),
    ("not off", {}, "while it was disabled"),
])
def test_a_body_that_may_not_move_is_named(physsim, faulty, fault, keys, cause):
    assert cause in failure(physsim, faulty, fault, scene_of(ball("ball", **keys)), "limit")


@pytest.mark.parametrize("fault, cause", [
    ("no group", "touch, though they cannot meet"), ("no hit", "but raised no hit")])
def test_a_wrong_meeting_is_named(physsim, faulty, fault, cause):
    physsim.write("scene.json", scene_of(ground(), ball("ball", y=1), world={"hit_speed": 1}))
    physsim("run", "scene.json", "--paranoid")
    assert cause in faulty(fault)("run", "scene.json", "--paranoid", status=1).stderr


def test_a_one_way_floor_must_stop_what_falls_on_it(physsim, faulty):
    shelf = {"name": "floor", "collider": box(5, 0.01, 5, one_way=[0, 1, 0])}
    scene = scene_of(shelf, ball("ball", y=1, velocity=[0, -90, 0]), frames=5)
    assert "through floor" in failure(physsim, faulty, "blind", scene, "tunnel")
    physsim.log(scene_of(shelf, ball("ball", y=-1, velocity=[0, 90, 0]), frames=5), "--paranoid")


@pytest.mark.parametrize("scene, stop", [
    (hung(limits=[-20, 20], motor={"speed": 2, "max_force": 20}), "limit"),
    (hung(velocity=[-3, 0, 0], limits=[-10, 10]), "limit"),
    (hung("slider", axis=[0, 1, 0], limits=[-0.2, 0]), "limit"),
    (hung("distance", anchor=[0, -1, 0], anchor_b=[0, 0, 0], limits=[0, 1.2]), "limit"),
    (hung("ball", velocity=[3, 0, 0], axis=[0, 1, 0], cone=10), "cone"),
], ids=["motor", "swing", "slider", "rope", "cone"])
def test_a_limit_that_is_passed_is_named(physsim, faulty, scene, stop):
    assert f"past its {stop}" in failure(physsim, faulty, "no stop", scene, "limit")


@pytest.mark.parametrize("scene, cause", [
    (scene_of(ball("ball")), "in mid-air"),
    (scene_of(ball("ball"), ball("rider", y=1)), "in mid-air"),
    (hung("distance", anchor=[0, -1, 0], anchor_b=[0, 0, 0], limits=[0, 9]), "in mid-air"),
    (weightless(ball("ball", velocity=[0.04, 0, 0]), frames=20), "drifting"),
    (scene_of(ground(0), RESTING, world={"gravity": [1, -9, 0]}), "on a plane"),
], ids=["alone", "pair", "slack rope", "drift", "ice"])
def test_a_sleeper_that_would_move_is_named(physsim, faulty, scene, cause):
    assert cause in failure(physsim, faulty, "doze", scene, "sleep")


@pytest.mark.parametrize("surface", [sheet(5), box(5, 0.005, 5)], ids=["mesh", "box"])
def test_a_body_that_works_its_way_through_a_sheet_is_named(physsim, faulty, surface):
    shard = {"shape": "mesh", "vertices": [[0, 0, 0], [0.3, 0.1, 0], [0, 0.2, 0.3]],
             "triangles": [[0, 1, 2]]}
    scene = scene_of({"name": "floor", "collider": surface}, ball("ball", y=0.05, collider=shard))
    assert "beneath floor" in failure(physsim, faulty, "hollow", scene, "sheet")


def test_sliding_off_the_edge_of_a_sheet_is_not_passing_through_it(physsim):
    plate = ball("ball", y=0.001, collider=sheet(0.2, friction=0), velocity=[2, 0, 0])
    scene = scene_of({"collider": sheet(1)}, plate,
                     expect=[{"body": "ball", "position": [None, {"max": -0.5}, None]}])
    physsim.log(scene, "--paranoid")


def test_a_kinematic_body_may_force_a_joint_past_its_limit(physsim):
    ram = kinematic("ram", [-1.2, -1, 0], sphere(), velocity=[1, 0, 0])
    scene = hung(limits=[-5, 5])
    physsim.log({**scene, "bodies": [*scene["bodies"], ram]}, "--paranoid")


ROLLING = ball("ball", y=0.5, velocity=[2, 0, 0], angular_velocity=[0, 0, -4])
DECK = ball("deck", y=-0.1, mass=50, collider=box(9, 0.1, 2))
CRATE = box(0.5, 0.5, 0.5)


@pytest.mark.parametrize("fault, scene, cause", [
    ("brake", weightless(ball("ball", velocity=[1, 0, 0]), frames=20), "nothing outside"),
    ("brake", weightless(ball("ball", 1, velocity=[0, 1, 0]),
                         ball("other", -1, velocity=[0, -1, 0]), frames=20,
                         joints=[{"type": "distance", "a": "ball", "b": "other"}]),
     "about the centre of mass"),
    ("brake", scene_of(ground(0), ball("ball", y=0.5, velocity=[0.3, 0, 0], collider=CRATE)),
     "a friction of 0 "),
    ("brake", scene_of(ground(0.02), ball("ball", y=0.5, velocity=[3, 0, 0], collider=CRATE)),
     "a friction of 0.1 "),
    ("brake", hung(velocity=[1, 0, 0]), "about the pivot"),
    ("brake", hung("ball", velocity=[1, 0, 0]), "about the pivot"),
    ("brake", scene_of(ground(position=[0, -0.7, 0]), DECK, ROLLING), "its one contact"),
    ("fade", weightless(ball("ball", angular_velocity=[0, 3, 0]), frames=60), "in free flight"),
], ids=["free", "bolas", "ice", "friction", "hinge", "lamp", "deck", "spin"])
def test_momentum_that_vanishes_is_named(physsim, faulty, fault, scene, cause):
    assert cause in failure(physsim, faulty, fault, scene, "momentum")


@pytest.mark.parametrize("keys", [
    {"linear_damping": 5}, {"angular_damping": 5}, {"max_speed": 2}, {"lock_rotation": True},
    {"lock_position": True}, {"asleep": True}, {"enabled": False}, {"inertia": [1, 1, 9]},
], ids=str)
def test_what_a_body_is_told_to_lose_is_allowed(physsim, keys):
    body = ball("ball", velocity=[3, 0, 0], angular_velocity=[1, 2, 3], **keys)
    physsim.log(scene_of(body), "--paranoid")
