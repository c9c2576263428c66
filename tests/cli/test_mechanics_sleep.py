"""A body sleeps only when it is at rest and would stay so, and sleep changes no outcome."""

import math

import pytest
from driver import box, floor, of_type, sphere
from physics import MOVABLE, WEIGHTLESS, always, dynamic, events, heading, shape, sheet, static

pytestmark = pytest.mark.usefixtures("release")
G = 9.81
ABOUT_X = {"axis": [1, 0, 0], "degrees": 90}


def tilted(degrees):
    angle = math.radians(degrees)
    return {"gravity": [G * math.sin(angle), -G * math.cos(angle), 0]}


@pytest.mark.parametrize("gravity", [0.001, 0.02, 0.3])
@pytest.mark.parametrize("cause", ["world", "scale", "force", "pair", "joined", "wall"])
def test_a_slow_fall_goes_on(physsim, gravity, cause):
    """Alone, or with something that it touches or is joined to, but that does not hold it up."""
    cube = shape("box", 0.25, friction=0)
    scale = gravity / G if cause == "scale" else 1
    beside = {"pair": [dynamic("other", [0, 0.4999, 0], cube)],
              "joined": [dynamic("other", [1, 0, 0], cube)],
              "wall": [static("wall", [0.7499, 0, 0], box(0.5, 50, 1))]}.get(cause, [])
    physsim.log({
        "frames": 600, "world": {"gravity": [0, -gravity / scale * (cause != "force"), 0]},
        "bodies": [dynamic("body", [0, 0, 0], cube, gravity_scale=scale)] + beside,
        "joints": [{"type": "ball", "a": "body", "b": "other"}] * (cause == "joined"),
        "script": [{"frame": {"from": 0}, "do": "force", "body": "body",
                    "value": [0, -gravity, 0]}] * (cause == "force"),
        "expect": [{"body": "body", "position": [0, -50 * gravity, 0],
                    "tolerance": 1.25 * gravity}]})


@pytest.mark.parametrize("speed", [0.002, 0.01, 0.04])
@pytest.mark.parametrize("where", ["space", "pair", "ice", "rolling", "slider"])
def test_a_slow_drift_goes_on(physsim, speed, where):
    """Nothing acts along its way, so it would not stay at rest."""
    moving = {"velocity": [speed, 0, 0]}
    body = dynamic("body", [0, 0.25, 0], shape("box", 0.25, friction=0), **moving)
    if where == "rolling":
        body |= {"collider": sphere(0.25), "angular_velocity": [0, 0, -4 * speed]}
    beside = {"pair": [dynamic("other", [0, 0.7499, 0], shape("box", 0.25), **moving)],
              "ice": [floor()], "rolling": [floor()]}.get(where, [])
    physsim.log({
        "frames": 600, "world": WEIGHTLESS if where in ("space", "pair") else {},
        "bodies": [body] + beside,
        "joints": [{"type": "slider", "a": "body", "axis": [1, 0, 0]}] * (where == "slider"),
        "expect": [{"body": "body", "position": [10 * speed, None, 0],
                    "tolerance": 0.125 * speed}]})


@pytest.mark.parametrize("half, spin", [(0.02, 1), (0.5, 0.03), (5, 0.003)])
@pytest.mark.parametrize("mount", ["free", "hinge", "motor"])
def test_a_slow_spin_goes_on(physsim, half, spin, mount):
    motor = {"motor": {"speed": spin}} if mount == "motor" else {}
    physsim.log({"frames": 600, "world": WEIGHTLESS if mount == "free" else {}, "bodies": [
        dynamic("body", [0, 0, 0], shape("box", half), angular_velocity=[0, spin, 0]),
    ], "joints": [{"type": "hinge", "a": "body", **motor}] * (mount != "free"),
        "expect": [{"body": "body", "angular_velocity": [0, spin, 0], "tolerance": 0.02 * spin}]})


@pytest.mark.parametrize("degrees", [0.05, 0.3])
@pytest.mark.parametrize("kind, share", [("sphere", 0.4), ("cylinder", 0.5), ("box", 0)])
@pytest.mark.parametrize("speed", [0, -0.06])
def test_a_gentle_slope_is_not_rest(physsim, degrees, kind, share, speed):
    """From rest, or through the turn at the top of its way up."""
    travel = G * math.sin(math.radians(degrees)) / (1 + share) * 15 ** 2 / 2
    physsim.log({"frames": 900, "world": tilted(degrees), "bodies": [floor(), dynamic(
        "body", [0, 0.1, 0], shape(kind, 0.1, rotation=ABOUT_X, friction=share),
        velocity=[speed, 0, 0], angular_velocity=[0, 0, -10 * speed * (share > 0)]),
    ], "expect": [{"body": "body", "position": [travel + 15 * speed, 0.1, 0],
                   "tolerance": 0.02 * travel}]})


@pytest.mark.parametrize("length, degrees", [(1, 1), (1, 0.01), (10, 0.1), (0.1, 0.1)])
@pytest.mark.parametrize("foot", ["hinge", "point"])
def test_a_pole_off_its_balance_falls(physsim, length, degrees, foot):
    lean = math.radians(degrees)
    radius = length / 50
    pole = dynamic("pole", [-length * math.sin(lean), radius + length * math.cos(lean), 0],
                   {"shape": "capsule", "radius": radius, "half_height": length},
                   rotation={"axis": [0, 0, 1], "degrees": degrees})
    physsim.log({"frames": 900, "bodies": [pole] + [floor()] * (foot == "point"), "joints": [
        {"type": "hinge", "a": "pole", "anchor": [0, radius, 0], "axis": [0, 0, 1]},
    ] * (foot == "hinge"), "expect": [
        {"body": "pole", "take": "min", "position": [None, {"max": length / 2}, None]}]})


@pytest.mark.parametrize("hz, speed", [(0.05, 0.2), (0.2, 0.04), (1, 0.04)])
def test_a_slow_oscillation_goes_on(physsim, hz, speed):
    reach = speed / (2 * math.pi * hz)
    physsim.log({"frames": int(120 / hz), "bodies": [
        dynamic("bob", [0, 0, 0], sphere(0.1), velocity=[speed, 0, 0]),
    ], "joints": [{"type": "slider", "a": "bob", "axis": [1, 0, 0], "spring": {"hz": hz}}],
        "expect": [{"body": "bob", "frame": {"from": int(60 / hz)}, "take": "min",
                    "position": [-reach, 0, 0], "tolerance": 0.02 * reach}]})


@pytest.mark.parametrize("damping", [20, 300])
def test_a_body_sinks_at_its_terminal_speed(physsim, damping):
    physsim.log({"frames": 300, "bodies": [
        dynamic("body", [0, 0, 0], sphere(), linear_damping=damping),
    ], "expect": [{"body": "body", "speed": G / damping, "tolerance": 0.02 * G / damping}]})


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("half, gravity", [(0.01, G), (0.3, 0.1), (0.3, 100), (5, G)])
@pytest.mark.parametrize("ground", ["box", "mesh"])
def test_a_body_at_rest_sleeps_without_an_event(physsim, kind, half, gravity, ground):
    physsim.log({"frames": 300, "world": {"gravity": [0, -gravity, 0]}, "bodies": [
        floor() if ground == "box" else static("floor", [0, 0, 0], sheet(50)),
        dynamic("body", [1, 1.1 * half, 0], shape(kind, half), lock_rotation=kind == "capsule"),
    ], "expect": [{"body": "body", "asleep": True, "grounded": True, "position": [1, half, 0],
                   "tolerance": 0.002},
                  events("collision_enter", "floor", "body", 1),
                  events("collision_exit", "floor", "body", 0)]})


@pytest.mark.parametrize("joint", [
    {"type": "fixed"}, {"type": "ball"}, {"type": "distance", "anchor_b": [0, 2, 0]},
    {"type": "slider", "limits": [-0.2, 0]}, {"type": "slider", "motor": {"speed": 0}},
    {"type": "slider", "spring": {"hz": 1, "damping": 1}},
    {"type": "slider", "limits": [0, 0.2], "motor": {"speed": 1}},
], ids=["weld", "ball", "rod", "stop", "brake", "spring", "stalled"])
@pytest.mark.parametrize("mass", [0.01, 1000])
def test_a_body_that_a_joint_holds_sleeps(physsim, joint, mass):
    physsim.log({"frames": 240, "bodies": [dynamic("body", [0, 0, 0], sphere(), mass=mass)],
                 "joints": [{"a": "body", "anchor": [0, 0.5, 0]} | joint],
                 "expect": [{"body": "body", "asleep": True}]})


@pytest.mark.parametrize("degrees", [5, 25])
@pytest.mark.parametrize("kind", ["box", "cylinder", "mesh"])
def test_a_body_that_friction_holds_sleeps(physsim, degrees, kind):
    physsim.log({"frames": 120, "world": tilted(degrees), "bodies": [
        floor(), dynamic("body", [0, 0.2, 0], shape(kind, 0.2), velocity=heading(100, 0.5)),
    ], "expect": [{"body": "body", "asleep": True}]})


@pytest.mark.parametrize("mass, speed, restitution", [(1, 0.3, 0), (5, 6, 0.5), (50, 30, 0)])
@pytest.mark.parametrize("target", ["row", "column", "welded"])
def test_a_blow_moves_sleepers_as_it_moves_waking_bodies(physsim, mass, speed, restitution, target):
    step = {"row": [0.5, 0, 0], "column": [0, 0.5, 0], "welded": [0.6, 0, 0]}[target]
    welds = [{"type": "fixed", "a": f"cube-{i}", "b": f"cube-{i + 1}"} for i in range(3)]

    def velocities(sleep):
        log = physsim.log({"frames": 93, "world": {"sleep": sleep}, "bodies": [
            floor(), dynamic("cube", [0, 0.25, 0], shape("box", 0.25, friction=0.02), grid={
                "count": [4 if part else 1 for part in step], "step": step}),
            dynamic("ball", [-0.453, 0.25, 0], sphere(0.2, restitution=restitution), mass=mass,
                    gravity_scale=0),
        ], "joints": welds * (target == "welded"),
            "script": [{"frame": 90, "do": "set", "body": "ball", "velocity": [speed, 0, 0]}],
            "expect": [{"body": "cube-*", "frame": 89, "asleep": sleep}]})
        return [state["velocity"][0] for state in of_type(log, "state")]

    assert velocities(True) == pytest.approx(velocities(False), abs=0.02 * speed)


@pytest.mark.parametrize("speed", [0.005, 0.04])
@pytest.mark.parametrize("way", ["up", "down", "along"])
def test_a_creeping_platform_takes_its_sleeper_along(physsim, speed, way):
    velocity = {"up": [0, speed, 0], "down": [0, -speed, 0], "along": [speed, 0, 0]}[way]
    physsim.log({"frames": 600, "bodies": [
        floor() | {"type": "kinematic"}, dynamic("body", [0, 0.2, 0], shape("box", 0.2)),
    ], "script": [{"frame": 90, "do": "set", "body": "floor", "velocity": velocity}],
        "expect": [always("body", relative_to="floor", position=[0, 0.7, 0], tolerance=0.002)]})
