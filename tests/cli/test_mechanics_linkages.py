"""Mechanisms with loops and gears, against their geometry and their energy."""

import math
import random

import pytest
from driver import box, sphere
from physics import WEIGHTLESS, always, dynamic, within

pytestmark = pytest.mark.usefixtures("release")
G = 9.81


def hinge(a, b, x, y, **keys):
    return {"type": "hinge", "a": a, **({"b": b} if b else {}), "anchor": [x, y, 0],
            "axis": [0, 0, 1], **keys}


@pytest.mark.parametrize("mass", [0.01, 1, 300])
@pytest.mark.parametrize("lift", [0.5, 20])
def test_a_parallelogram_carries_its_load_level(physsim, mass, lift):
    """Four hinges make a loop with three rows to spare. One crank is driven for a second."""
    angle = lift / 20
    physsim.log({"frames": 60, "bodies": [
        dynamic("base", [1, 0, -1], box(1, 0.05, 0.05)),
        dynamic("left", [0, -0.5, 0], box(0.02, 0.5, 0.02)),
        dynamic("right", [2, -0.5, 0], box(0.02, 0.5, 0.02)),
        dynamic("load", [1, -1, 1], box(1, 0.1, 0.1), mass=mass),
    ], "joints": [
        {"type": "fixed", "a": "base"},
        hinge("left", "base", 0, 0, motor={"speed": angle, "max_force": 1e6}),
        hinge("right", "base", 2, 0), hinge("load", "left", 0, -1), hinge("load", "right", 2, -1),
    ], "expect": [
        {"body": "load", "position": [1 + math.sin(angle), -math.cos(angle), 1], "tolerance": 0.01},
        always("load", rotation=[0, 0, 0, 1], tolerance=0.005)]})


@pytest.mark.parametrize("mass", [0.1, 50])
@pytest.mark.parametrize("speed", [2, 20])
def test_a_crank_moves_its_piston_by_their_geometry(physsim, mass, speed):
    """x = r cos a + sqrt(l^2 - r^2 sin^2 a), in a frame that is itself a dynamic body."""
    def piston(frame):
        angle = speed * frame / 60
        return 0.2 * math.cos(angle) + math.sqrt(1 - (0.2 * math.sin(angle)) ** 2)

    physsim.log({"frames": 60, "world": WEIGHTLESS, "bodies": [
        dynamic("frame", [0, 0, -2], sphere(), mass=100),
        dynamic("crank", [0, 0, -0.5], sphere(0.2)),
        dynamic("rod", [0.7, 0, 0], box(0.5, 0.02, 0.02)),
        dynamic("piston", [1.2, 0, 0], sphere(0.1), mass=mass),
    ], "joints": [
        {"type": "fixed", "a": "frame"},
        hinge("crank", "frame", 0, 0, motor={"speed": speed, "max_force": 1e6}),
        hinge("rod", "crank", 0.2, 0), hinge("piston", "rod", 1.2, 0),
        {"type": "slider", "a": "piston", "b": "frame", "axis": [1, 0, 0]},
    ], "expect": [{"body": "piston", "frame": frame, "position": [piston(frame), 0, 0],
                   "tolerance": 0.005} for frame in range(5, 61, 5)]})


def test_a_door_on_two_hinges_hangs_from_both(physsim):
    """Statics leaves their shares open."""
    hinges = [{"type": "hinge", "name": f"h{y}", "a": "door", "b": "post", "anchor": [0, y, 0],
               "axis": [0, 1, 0]} for y in (-1, 1)]
    physsim.log({"frames": 20, "bodies": [
        dynamic("post", [-0.2, 0, 0], box(0.1, 1, 0.1), mass=10),
        dynamic("door", [0.5, 0, 0], box(0.5, 1, 0.02), mass=10),
    ], "joints": [{"type": "fixed", "a": "post"}] + hinges, "expect": [
        {"joint": f"h{y}", "force": [None, within(2 * G, 8 * G), None]} for y in (-1, 1)
    ] + [always("door", position=[0.5, 0, 0], tolerance=1e-4)]})


@pytest.mark.parametrize("count", [3, 18, 24])
def test_a_gear_train_of_any_length_keeps_its_ratios(physsim, count):
    """The longest has too many rows to be solved as one."""
    hinges = [{**hinge(f"g{i}", None, 2 * i, 0), "name": f"h{i}"} for i in range(count)]
    hinges[0]["motor"] = {"speed": 3, "max_force": 1000}
    gears = [{"type": "gear", "joints": [f"h{i}", f"h{i + 1}"], "ratio": -2 if i % 2 else -0.5}
             for i in range(count - 1)]
    physsim.log({
        "frames": 60, "bodies": [dynamic(f"g{i}", [2 * i, 0, 0], sphere()) for i in range(count)],
        "joints": hinges + gears, "expect": [
            {"body": f"g{i}", "angular_velocity": [0, 0, -1.5 if i % 2 else 3], "tolerance": 0.03}
            for i in range(count)]})


def test_a_ball_bounces_off_a_rack_as_off_the_mass_of_both_racks(physsim):
    """An elastic blow of 2 kg on two geared kilograms stops the ball dead."""
    ball = sphere(0.2, restitution=1, friction=0)
    rails = [{"type": "slider", "name": f"{name}-rail", "a": name, "axis": [1, 0, 0]}
             for name in "ab"]
    physsim.log({"frames": 40, "world": WEIGHTLESS, "bodies": [
        dynamic("shot", [-1, 0, 0], ball, mass=2, velocity=[3, 0, 0]),
        dynamic("a", [0, 0, 0], ball), dynamic("b", [0, 2, 0], ball),
    ], "joints": rails + [{"type": "gear", "joints": ["a-rail", "b-rail"], "ratio": -1}],
        "expect": [{"body": name, "velocity": [speed, 0, 0], "tolerance": 0.03}
                   for name, speed in (("shot", 0), ("a", 3), ("b", -3))]})


@pytest.mark.parametrize("speed", [0.5, 10])
@pytest.mark.parametrize("mass", [0.05, 50])
def test_a_motor_of_any_strength_stalls_at_another_joints_limit(physsim, speed, mass):
    """Both cranks of a parallelogram turn alike, so one's limit of 30 degrees is the other's."""
    physsim.log({"frames": 120, "bodies": [
        dynamic("left", [0, -0.5, 0], box(0.02, 0.5, 0.02)),
        dynamic("right", [2, -0.5, 0], box(0.02, 0.5, 0.02)),
        dynamic("load", [1, -1, 1], box(1, 0.1, 0.1), mass=mass),
    ], "joints": [
        hinge("right", None, 2, 0, limits=[-30, 30]), hinge("load", "left", 0, -1),
        hinge("load", "right", 2, -1), hinge("left", None, 0, 0, motor={"speed": speed}),
    ], "expect": [always("load", 90, position=[1.5, -math.sqrt(0.75), 1], tolerance=0.01),
                  always("load", 90, speed=within(0, 0.02))]})


@pytest.mark.parametrize("speed", [1, 10])
@pytest.mark.parametrize("obstacle", ["limit", "wall"])
def test_a_crank_of_any_strength_stalls_when_its_piston_is_stopped(physsim, speed, obstacle):
    """From a crank at a right angle, the piston has 5 cm to go."""
    x = math.sqrt(1 - 0.2 ** 2)
    rail = {"type": "slider", "a": "piston", "axis": [1, 0, 0]}
    wall = {"name": "wall", "position": [x + 0.65, 0, 0], "collider": box(0.5, 1, 1)}
    physsim.log({"frames": 120, "world": WEIGHTLESS, "bodies": [
        dynamic("crank", [0, 0, -1], sphere(0.2)), dynamic("rod", [0.5, 0.1, -2], sphere(0.3)),
        dynamic("piston", [x, 0, 0], box(0.1, 0.1, 0.1))] + [wall] * (obstacle == "wall"),
        "joints": [hinge("crank", None, 0, 0, motor={"speed": -speed}),
                   hinge("rod", "crank", 0, 0.2), hinge("piston", "rod", x, 0),
                   rail | ({"limits": [-1, 0.05]} if obstacle == "limit" else {})],
        "expect": [always("piston", 60, position=[x + 0.05, 0, 0], tolerance=0.01),
                   always("crank", 60, position=[0, 0, -1], tolerance=0.01),
                   always("crank", 60, angular_velocity=[0, 0, 0], tolerance=0.05)]})


@pytest.mark.parametrize("ratio", [-4, 1, 0.1])
@pytest.mark.parametrize("speed", [2, 30])
def test_a_gear_of_any_strength_stalls_at_the_others_limit(physsim, ratio, speed):
    physsim.log({"frames": 120, "bodies": [
        dynamic("a", [0, 0, 0], sphere()), dynamic("b", [2, 0, 0], sphere()),
    ], "joints": [hinge("b", None, 2, 0, name="hb", limits=[-10, 10]),
                  hinge("a", None, 0, 0, name="ha", motor={"speed": speed}),
                  {"type": "gear", "joints": ["ha", "hb"], "ratio": ratio}],
        "expect": [{"joint": "ha", "angle": 10 / abs(ratio), "tolerance": 1 / min(abs(ratio), 1)},
                   {"joint": "hb", "angle": math.copysign(10, ratio), "tolerance": 0.5}]})


@pytest.mark.parametrize("other", [{"limits": [-45, 45]}, {"motor": {"speed": -2}}])
def test_a_door_on_two_hinges_stays_on_them_when_they_disagree(physsim, other):
    upper, lower = ({"type": "hinge", "a": "door", "b": "post", "anchor": [0, y, 0],
                     "axis": [0, 1, 0]} for y in (1, -1))
    physsim.log({"frames": 120, "bodies": [
        dynamic("post", [-0.2, 0, 0], box(0.1, 1, 0.1), mass=10),
        dynamic("door", [0.5, 0, 0], box(0.5, 1, 0.02), mass=10),
    ], "joints": [{"type": "fixed", "a": "post"}, lower | other, upper | {"motor": {"speed": 2}}],
        "expect": [always("door", position=[None, 0, None], tolerance=0.005),
                   always("door", 60, speed=within(0, 0.1))]
        + [always("door", 60, position=[0.354, 0, -0.354], tolerance=0.01)] * ("limits" in other)})


@pytest.mark.parametrize("stages", [2, 5, 12])
def test_a_scissor_lift_of_any_height_holds_its_load(physsim, stages):
    """Bars at 45 degrees, whose sliding foot is braked."""
    bodies, joints = [], []
    for i in range(stages):
        for name, z, degrees in (("a", 0.1, 45), ("b", -0.1, -45)):
            bodies.append(dynamic(f"{name}{i}", [0, i + 0.5, z], box(0.7, 0.02, 0.02), mass=2,
                                  rotation={"axis": [0, 0, 1], "degrees": degrees}))
        joints.append(hinge(f"a{i}", f"b{i}", 0, i + 0.5))
        if i:
            joints += [hinge(f"a{i}", f"b{i - 1}", -0.5, i), hinge(f"b{i}", f"a{i - 1}", 0.5, i)]
    bodies[-1]["mass"] = bodies[-2]["mass"] = 10
    bodies.append(dynamic("foot", [0.5, 0, -0.3], sphere(0.1), mass=2))
    joints += [hinge("a0", None, -0.5, 0), hinge("b0", "foot", 0.5, 0),
               {"type": "slider", "a": "foot", "axis": [1, 0, 0], "motor": {"speed": 0}}]
    physsim.log({"frames": 120, "bodies": bodies, "joints": joints, "expect": [
        always(f"a{stages - 1}", position=[0, stages - 0.5, 0.1], tolerance=0.003 * stages)]})


@pytest.mark.parametrize("mass", [1, 50])
@pytest.mark.parametrize("ratio", [0.1, 1])
def test_a_rack_of_any_strength_stalls_at_a_wall(physsim, mass, ratio):
    physsim.log({"frames": 180, "bodies": [
        {"name": "wall", "position": [1.5, 0, 0], "collider": box(0.1, 1, 1)},
        dynamic("pinion", [0, 3, 0], sphere(0.3)),
        dynamic("rack", [0, 0, 0], box(0.4, 0.1, 0.1), mass=mass),
    ], "joints": [hinge("pinion", None, 0, 3, name="axle", motor={"speed": 1 / ratio}),
                  {"type": "slider", "name": "rail", "a": "rack", "axis": [1, 0, 0]},
                  {"type": "gear", "joints": ["axle", "rail"], "ratio": ratio}],
        "expect": [always("rack", 150, position=[1, 0, 0], tolerance=0.01),
                   {"joint": "axle", "angle": math.degrees(1 / ratio), "tolerance": 2 / ratio}]})


@pytest.mark.parametrize("ratio", [0.5, 5])
def test_a_geared_arm_of_any_strength_stalls_at_a_wall(physsim, ratio):
    """The wall's near corner is at 81.9 degrees and 0.707 m, where the arm is 4 degrees thick."""
    physsim.log({"frames": 240, "bodies": [
        {"name": "wall", "position": [0, 1, 0], "collider": box(0.1, 0.3, 1)},
        dynamic("gear", [0, -3, 0], sphere(0.3)), dynamic("arm", [0.6, 0, 0], box(0.6, 0.05, 0.1)),
    ], "joints": [hinge("gear", None, 0, -3, name="in", motor={"speed": 1 / ratio}),
                  hinge("arm", None, 0, 0, name="out"),
                  {"type": "gear", "joints": ["in", "out"], "ratio": ratio}],
        "expect": [{"joint": "out", "angle": 77.8, "tolerance": 1}]})


@pytest.mark.parametrize("mass", [20, 50, 80, 200, 400, 500, 1000])
def test_a_bridge_on_pairs_of_ball_joints_holds_a_crate(physsim, mass):
    """It starts taut, as a V, so the crate gets no lower than where it lands. Free hinges may fling
    it back, but no higher than it fell from."""
    run, fall = 0.5 * math.cos(0.2), 0.5 * math.sin(0.2)
    knots = [[i * run, fall * abs(i), 0] for i in range(-6, 7)]
    planks = [dynamic(f"p{i}", [(p + q) / 2 for p, q in zip(*knots[i:i + 2])], box(0.24, 0.03, 0.5),
                      rotation={"axis": [0, 0, 1 if i >= 6 else -1], "degrees": math.degrees(0.2)})
              for i in range(12)]
    joints = [{"type": "ball", "a": f"p{min(i, 11)}", "anchor": [x, y, z]}
              | ({"b": f"p{i - 1}"} if 0 < i < 12 else {})
              for i, (x, y, _) in enumerate(knots) for z in (-0.4, 0.4)]
    physsim.log({"frames": 180, "joints": joints, "bodies": planks + [
        dynamic("crate", [0, 1.5, 0], box(0.2, 0.2, 0.2), mass=mass)],
        "expect": [always("crate", position=[None, within(0.2, 1.5), None])]})


@pytest.mark.parametrize("seed", range(100, 145))
def test_joints_that_contradict_locks_throw_nothing(physsim, seed):
    """Joints are corrected at up to 20 m/s, so they have done what they can in half a second."""
    rng = random.Random(seed)

    def frame():
        return {"position": [rng.uniform(-1, 1) for _ in range(3)],
                "rotation": [rng.uniform(-1, 1) for _ in range(4)]}

    def locks():
        return [rng.random() < 0.4 for _ in range(3)]

    bodies = [{"name": f"b{i}", "type": "dynamic", **frame(), "mass": 10 ** rng.uniform(-1, 2),
               "collider": box(*(rng.uniform(0.05, 0.5) for _ in range(3)), mask=0),
               "lock_position": locks(), "lock_rotation": locks()} for i in range(3)]
    joints = [{"type": rng.choice(["ball", "hinge", "slider", "fixed"]), "a": f"b{i}",
               "frame_a": frame(), "frame_b": frame()} | ({"b": f"b{i - 1}"} if i else {})
              for i in range(3)]
    physsim.log({"frames": 60, "bodies": bodies, "joints": joints, "expect": [
        always("b*", position=[within(-20, 20)] * 3), always("b*", 30, speed={"max": 20})]})
