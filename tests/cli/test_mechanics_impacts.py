"""Bounces, cradles and racks, over shapes, masses, speeds and body orders."""

import math

import pytest
from driver import box, floor, of_type, sphere
from physics import MOVABLE, WEIGHTLESS, always, dynamic, heading, shape, sheet, static, within

pytestmark = pytest.mark.usefixtures("release")
G = 9.81
ELASTIC = {"restitution": 1, "friction": 0}
GROUNDS = {
    "box": static("floor", [0, -0.5, 0], box(200, 0.5, 200)),
    "mesh": static("floor", [0, 0, 0], sheet(200)),
    "heightfield": static("floor", [-200, 0, -200], {
        "shape": "heightfield", "heights": [[0] * 5] * 5, "cell": [100, 100]}),
    "kinematic": static("floor", [0, -0.5, 0], box(200, 0.5, 200), type="kinematic",
                        velocity=[1e-6, 0, 0]),
}


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("restitution, height, bounces", [(1, 1.3, 6), (0.7, 5, 3)])
def test_each_bounce_keeps_its_share_of_the_height(physsim, ground, kind, restitution, height,
                                                   bounces):
    fall = 60 * math.sqrt(2 * height / G)
    last = fall * restitution ** bounces
    start = fall * (1 + 2 * sum(restitution ** i for i in range(1, bounces)))
    apex = height * restitution ** (2 * bounces)
    physsim.log({"frames": int(start + 1.5 * last), "bodies": [GROUNDS[ground], dynamic(
        "body", [0, height + 0.2, 0], shape(kind, 0.2, restitution=restitution),
        lock_rotation=kind == "capsule")], "expect": [
        {"body": "body", "frame": {"from": int(start + 0.5 * last)}, "take": "max",
         "position": [0, 0.2 + apex, 0], "tolerance": 0.02 * height}]})


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("collider", [
    box(0.13, 0.02, 0.08), box(0.5, 0.02, 0.02), shape("hull", 0.1),
    {"shape": "cylinder", "radius": 0.15, "half_height": 0.01},
    {"shape": "capsule", "radius": 0.03, "half_height": 0.3}, shape("mesh", 0.1),
], ids=["tile", "rod", "hull", "coin", "capsule", "mesh"])
@pytest.mark.parametrize("height, friction", [(1.5, 0), (4, 0), (2, 0.5)])
def test_an_elastic_tumbler_never_tops_its_drop(physsim, ground, collider, height, friction):
    expect = [{"body": "body", "take": "max", "position": [None, {"max": 1.015 * height}, None]},
              always("body", position=[None, {"min": 0}, None])]
    if not friction:
        expect += [{"body": "body", "frame": {"from": 450}, "take": "max",
                    "position": [None, {"min": 0.15 * height}, None]}]
    physsim.log({"frames": 900, "expect": expect, "bodies": [GROUNDS[ground], dynamic(
        "body", [0, height, 1], collider | {"restitution": 1, "friction": friction},
        rotation=[-0.2, -0.5, 0.3, -0.7])]})


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("kind, speed, clear", [
    ("sphere", 20, 0.3), ("box", 200, 0.5), ("cylinder", 60, 0.9), ("hull", 8, 0.05),
    ("capsule", 100, 1.7), ("mesh", 30, 0.2)])
def test_a_bounce_keeps_the_rest_of_its_travel(physsim, ground, kind, speed, clear):
    rebound = 0.8 * (speed / 30 - clear)
    physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": [GROUNDS[ground], dynamic(
        "body", [3, 0.3 + clear, 1], shape(kind, 0.3, restitution=0.8), velocity=[0, -speed, 0])],
        "expect": [{"body": "body", "position": [3, 0.3 + rebound, 1],
                    "tolerance": 0.02 * speed / 30}]})


@pytest.mark.parametrize("kind", ["sphere", "box", "cylinder"])
@pytest.mark.parametrize("speed, degrees", [(5, 2), (40, 5), (0.2, 90), (0.05, 90), (0.9, 30)])
@pytest.mark.parametrize("gravity", [0, G])
def test_a_slow_or_glancing_bounce_off_a_wall_is_mirrored(physsim, kind, speed, degrees, gravity):
    along, _, across = heading(degrees, speed)
    physsim.log({"frames": 30, "world": {"gravity": [0, -gravity, 0]}, "bodies": [
        floor(), static("wall", [0, 0, 0.6], box(50, 1, 0.5)),
        dynamic("body", [0, 0.1, -0.21 * across], shape(kind, 0.1, **ELASTIC),
                velocity=[along, 0, across]),
    ], "expect": [{"body": "body", "velocity": [along, 0, -across], "tolerance": 0.1 * across}]})


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("kind", ["box", "cylinder", "hull"])
@pytest.mark.parametrize("half, height", [([0.02, 0.6, 0.02], 1), ([0.4, 0.02, 0.4], 4)])
def test_a_square_landing_gives_no_spin(physsim, ground, kind, half, height):
    collider = {"box": box(*half), "hull": shape("hull", 1, scale=half),
                "cylinder": {"shape": "cylinder", "radius": half[0], "half_height": half[1]}}[kind]
    physsim.log({"frames": int(60 * math.sqrt(2 * height / G)) + 8, "bodies": [
        GROUNDS[ground], dynamic("post", [0.01, height + half[1], 0],
                                 collider | {"restitution": 0.9},
                                 rotation={"axis": [0, 1, 0], "degrees": 25}),
    ], "expect": [{"body": "post", "angular_velocity": [0, 0, 0], "velocity": [0, {"min": 1}, 0],
                   "tolerance": 0.02}]})


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("along, spin, friction", [(2, 0, 0.5), (12, 0, 0.1), (0, 40, 0.8),
                                                   (3, 60, 0.2)])
def test_friction_acts_over_the_whole_bounce(physsim, ground, along, spin, friction):
    """The impulse along the floor is what stops the slip, 2/7 of it, or mu (1 + e) v if less."""
    impulse = min(2 / 7 * (along + 0.1 * spin), friction * 1.8 * 5)
    physsim.log({"frames": 10, "world": WEIGHTLESS, "bodies": [GROUNDS[ground], dynamic(
        "ball", [0, 0.33, 0], sphere(0.1, restitution=0.8, friction=friction ** 2 / 0.5),
        velocity=[along, -5, 0], angular_velocity=[0, 0, spin])], "expect": [
        {"body": "ball", "velocity": [along - impulse, 4, 0], "tolerance": 0.05},
        {"body": "ball", "angular_velocity": [0, 0, spin - 25 * impulse], "tolerance": 1}]})


@pytest.mark.parametrize("kind, count, strikers", [
    ("sphere", 4, 1), ("sphere", 12, 1), ("sphere", 40, 1), ("sphere", 4, 2), ("sphere", 2, 3),
    ("box", 5, 1), ("cylinder", 5, 1)])
@pytest.mark.parametrize("gap", [0, 0.0001, 0.003, 0.04])
@pytest.mark.parametrize("speed, order", [(0.3, 1), (3, -1), (30, 1)])
def test_an_impact_passes_along_a_row(physsim, kind, count, strikers, gap, speed, order):
    """Equal elastic bodies swap velocities, so as many leave as came."""
    bodies = [dynamic(f"b{i}", [i * (0.1 + gap) - 0.037 * (i < strikers), 0, 0],
                      shape(kind, 0.05, **ELASTIC), velocity=[speed * (i < strikers), 0, 0])
              for i in range(count + strikers)]
    physsim.log({"frames": 20 + int(60 * (0.04 + len(bodies) * gap) / speed), "world": WEIGHTLESS,
                 "bodies": bodies[::order], "expect": [
        {"body": f"b{i}", "velocity": [speed * (i >= count), 0, 0], "tolerance": 0.02 * speed}
        for i in range(len(bodies))]})


@pytest.mark.parametrize("count", [3, 5])
@pytest.mark.parametrize("speed, gap", [(2, 0.01), (5, 0.01), (10, 0.03), (10, 0.1), (20, 0.02)])
def test_a_struck_pool_ball_does_not_pass_through_the_next(physsim, count, speed, gap):
    physsim.log({"frames": 30, "world": WEIGHTLESS, "bodies": [
        dynamic(f"b{i}", [i * (0.06 + gap), 0, 0], sphere(0.03, **ELASTIC),
                velocity=[speed * (i == 0), 0, 0]) for i in range(count)], "expect": [
        {"body": f"b{count - 1}", "velocity": [speed, 0, 0], "tolerance": 0.02 * speed}] + [
        always(f"b{i + 1}", relative_to=f"b{i}", position=[{"min": 0.05}, 0, 0])
        for i in range(count - 1)]})


@pytest.mark.parametrize("gap", [0, 0.001, 0.02])
@pytest.mark.parametrize("speed", [0.5, 4])
def test_an_impact_passes_along_a_row_asleep_on_a_floor(physsim, gap, speed):
    row = dynamic("b", [0, 0.05, 0], sphere(0.05, **ELASTIC),
                  grid={"count": [5, 1, 1], "step": [0.1 + gap, 0, 0]})
    physsim.log({"frames": 110, "bodies": [floor(), row, dynamic(
        "cue", [-0.2, 0.05, 0], sphere(0.05, **ELASTIC))],
        "script": [{"frame": 60, "do": "set", "body": "cue", "velocity": [speed, 0, 0]}],
        "expect": [{"body": name, "velocity": [speed * (name == "b-4"), 0, 0],
                    "tolerance": 0.02 * speed} for name in ("cue", "b-0", "b-3", "b-4")]})


@pytest.mark.parametrize("gap", [0, 0.001])
@pytest.mark.parametrize("degrees", [5, 40])
@pytest.mark.parametrize("joint", ["distance", "hinge"])
def test_a_hanging_cradle_swings_out_its_last_ball(physsim, gap, degrees, joint):
    reach, drop = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    places = [[-reach, -drop, 0]] + [[i * (0.1 + gap), -1, 0] for i in range(1, 5)]
    hooks = [[i * (0.1 + gap), 0, 0] for i in range(5)]
    physsim.log({"frames": 140, "bodies": [
        dynamic(f"b{i}", place, sphere(0.05, **ELASTIC)) for i, place in enumerate(places)
    ], "joints": [{"type": joint, "a": f"b{i}"} | (
        {"anchor_b": hook} if joint == "distance" else {"anchor": hook, "axis": [0, 0, 1]})
        for i, hook in enumerate(hooks)], "expect": [
        {"body": "b4", "take": "max", "position": [hooks[4][0] + reach, None, None],
         "tolerance": 0.05 * reach},
        {"body": "b0", "take": "min", "frame": {"from": 80}, "position": [-reach, None, None],
         "tolerance": 0.1 * reach},
        always("b2", position=places[2], tolerance=0.003 + 0.05 * reach)]})


@pytest.mark.parametrize("gap", [0, 0.0002, 0.003, 0.02])
@pytest.mark.parametrize("speed, aim", [(0.9, 0), (10, 0), (10, 0.01), (25, 0.003)])
@pytest.mark.parametrize("rows", [3, 5, 8])
def test_an_elastic_break_keeps_momentum_and_energy(physsim, gap, speed, aim, rows):
    pitch = 0.06 + gap
    rack = [dynamic(f"b{i}-{j}", [i * pitch * math.sqrt(0.75), 0, (j - i / 2) * pitch],
                    sphere(0.03, **ELASTIC)) for i in range(rows) for j in range(i + 1)]
    cue = dynamic("cue", [-0.2, 0, aim], sphere(0.03, **ELASTIC), velocity=[speed, 0, 0])
    log = physsim.log({"frames": 40, "world": WEIGHTLESS, "bodies": rack + [cue], "expect": [
        {"body": "cue", "velocity": [within(-0.35 * speed, 0.2 * speed), None, None]}]})
    velocities = [state["velocity"] for state in of_type(log, "state")]
    assert sum(v[0] for v in velocities) == pytest.approx(speed, rel=0.001)
    assert sum(math.hypot(*v) ** 2 for v in velocities) == pytest.approx(speed ** 2, rel=0.04)


@pytest.mark.parametrize("kind", ["sphere", "box"])
@pytest.mark.parametrize("mass", [0.001, 10, 1000])
@pytest.mark.parametrize("restitution, speed", [(0, 5), (0.5, 0.4), (1, 50)])
def test_a_head_on_impact_obeys_its_restitution(physsim, kind, mass, restitution, speed):
    shared = speed / (1 + mass)
    collider = shape(kind, 0.1, restitution=restitution)
    physsim.log({"frames": 30, "world": WEIGHTLESS, "bodies": [
        dynamic("a", [-0.31, 0, 0], collider, velocity=[speed, 0, 0]),
        dynamic("b", [0, 0, 0], collider, mass=mass),
    ], "expect": [
        {"body": "a", "velocity": [shared * (1 - restitution * mass), 0, 0],
         "tolerance": 0.01 * speed},
        {"body": "b", "velocity": [shared * (1 + restitution), 0, 0], "tolerance": 0.02 * shared}]})
