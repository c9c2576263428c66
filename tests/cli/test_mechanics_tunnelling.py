"""Fast, thin and crushed bodies, triggers that are crossed, and the depth of an impact."""

import math

import pytest
from driver import box, floor, sphere
from physics import (CONVEX, MOVABLE, WEIGHTLESS, always, dynamic, events, heading, shape, sheet,
                     static, within)

pytestmark = pytest.mark.usefixtures("release")
GROUNDS = {
    "mesh": static("floor", [0, 0, 0], sheet(200)),
    "heightfield": static("floor", [-200, 0, -200], {
        "shape": "heightfield", "heights": [[0] * 5] * 5, "cell": [100, 100]}),
}
THIN = {
    "sheet": sheet(0.3), "card": box(0.3, 0.001, 0.2), "needle": box(0.5, 0.003, 0.003),
    "coin": {"shape": "cylinder", "radius": 0.2, "half_height": 0.002},
    "roof": {"shape": "mesh", "triangles": [[0, 1, 3], [0, 3, 2], [2, 3, 5], [2, 5, 4]],
             "vertices": [[0.2 * s, -0.1 * abs(s), z] for s in (-1, 0, 1) for z in (-0.2, 0.2)]},
}


@pytest.mark.parametrize("kind", ["sphere", "box", "cylinder", "hull", "capsule"])
@pytest.mark.parametrize("half, wall, speed", [(0.5, 0.01, 60), (0.05, 2, 120), (0.5, 2, 12),
                                               (0.2, 0.1, 600)])
def test_penetration_is_capped_by_the_thinner_shape(physsim, kind, half, wall, speed):
    physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": [
        static("wall", [0, -wall, 0], box(5, wall, 5)),
        dynamic("shot", [0, half + 0.1, 0], shape(kind, half), velocity=[0, -speed, 0]),
    ], "expect": [events("collision_enter", "wall", "shot", 1, tolerance=0.002,
                         penetration=min(speed / 60 - 0.1, 2 * half, 2 * wall))]})


@pytest.mark.parametrize("kind", MOVABLE + ["sheet"])
@pytest.mark.parametrize("ground", ["mesh", "heightfield"])
@pytest.mark.parametrize("speed, spin, tilt", [(3, 0, 0), (80, 0, 0), (300, 50, 30), (20, 100, 5)])
def test_nothing_passes_through_a_sheet(physsim, kind, ground, speed, spin, tilt):
    collider = sheet(0.2) if kind == "sheet" else shape(kind, 0.1)
    physsim.log({"frames": 60, "bodies": [GROUNDS[ground], dynamic(
        "shot", [0.1, 1, 0], collider, velocity=[0, -speed, 0], angular_velocity=[spin, 0, 0],
        rotation={"axis": [1, 0, 1], "degrees": tilt})],
        "expect": [always("shot", position=[None, {"min": -0.005}, None])]})


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("speed", [10, 200])
def test_a_shot_meets_a_thin_plate_that_comes_at_it(physsim, kind, speed):
    physsim.log({"frames": 20, "world": WEIGHTLESS, "bodies": [
        dynamic("plate", [0, -1, 0], box(1, 0.01, 1), velocity=[0, speed, 0]),
        dynamic("shot", [0, 1.3, 0], shape(kind, 0.03), velocity=[0, -speed, 0]),
    ], "expect": [always("shot", relative_to="plate", position=[None, {"min": 0}, None]),
                  {"body": "*", "speed": {"max": 0.02 * speed}}]})


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("speed", [0.5, 10])
def test_a_crushed_body_stays_on_its_side(physsim, kind, speed):
    physsim.log({"frames": 90, "bodies": [
        GROUNDS["mesh"], dynamic("body", [0, 0.2, 0], shape(kind, 0.2)),
        static("press", [0, 1, 0], box(1, 0.5, 1), type="kinematic", velocity=[0, -speed, 0]),
    ], "expect": [always("body", position=[None, {"min": 0}, None])]})


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("mass, speed", [(100, 10), (300, 50), (1e4, 3), (1e4, 50)])
def test_a_weight_drives_nothing_through_a_sheet(physsim, kind, mass, speed):
    """The body may be squeezed out, but with no more than the weight's energy."""
    fastest = math.sqrt(mass * (speed ** 2 + 9.81))
    physsim.log({"bodies": [
        static("floor", [0, 0, 0], sheet(1500)), dynamic("body", [0, 0.05, 0], shape(kind, 0.05)),
        dynamic("weight", [0.1, 1, 0], shape("box", 0.5), mass=mass, velocity=[0, -speed, 0]),
    ], "expect": [always("body", position=[None, {"min": 0}, None], speed={"max": fastest}),
                  always("weight", position=[None, {"min": 0.4}, None])]})


@pytest.mark.parametrize("kind", THIN)
@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("speed, spin", [(0, 0), (5, 10), (60, 200)])
def test_a_thin_body_comes_to_rest_on_a_sheet(physsim, kind, ground, speed, spin):
    physsim.log({"frames": 600, "bodies": [GROUNDS[ground], dynamic(
        "body", [0, 1, 0], THIN[kind], velocity=[0, -speed, 0], angular_damping=1,
        angular_velocity=[spin, 0, spin / 3], rotation={"axis": [1, 2, 3], "degrees": spin}),
    ], "expect": [{"body": "body", "position": [None, within(-0.002, 0.25), None], "asleep": True,
                   "grounded": True}]})


@pytest.mark.parametrize("kind", ["sheet", "card", "coin"])
@pytest.mark.parametrize("tilt", [0, 10])
def test_thin_bodies_pile_up_in_the_order_that_they_land(physsim, kind, tilt):
    physsim.log({"frames": 180, "bodies": [GROUNDS["mesh"]] + [
        dynamic(f"b{i}", [0.02 * i, 0.3 + 0.6 * i, 0], THIN[kind],
                rotation={"axis": [1, 0, i], "degrees": tilt}) for i in range(4)
    ], "expect": [always("b*", position=[None, {"min": -0.005}, None])] + [
        always(f"b{i + 1}", relative_to=f"b{i}", position=[None, {"min": -0.005}, None])
        for i in range(3)]})


@pytest.mark.parametrize("kind", CONVEX + ["sheet"])
@pytest.mark.parametrize("wall", ["sheet", "card"])
@pytest.mark.parametrize("type, speed", [("kinematic", 3), ("kinematic", 90), ("dynamic", 90)])
def test_a_thin_bat_carries_what_is_in_its_way(physsim, kind, wall, type, speed):
    physsim.log({"frames": 30, "world": WEIGHTLESS, "bodies": [
        static("bat", [0, -0.7, 0], THIN[wall], type=type, velocity=[0, speed, 0],
               **({"mass": 100} if type == "dynamic" else {})),
        dynamic("body", [0, 0, 0], sheet(0.05) if kind == "sheet" else shape(kind, 0.05)),
    ], "expect": [always("body", relative_to="bat", position=[None, {"min": -0.005}, None]),
                  {"body": "body", "velocity": [0, speed, 0], "tolerance": 0.02 * speed}]})


@pytest.mark.parametrize("kind", ["sphere", "box", "capsule"])
@pytest.mark.parametrize("spin", [5, 30, 120])
def test_a_flipper_hits_what_it_sweeps(physsim, kind, spin):
    physsim.log({"frames": math.ceil(60 / spin) + 1, "world": WEIGHTLESS, "bodies": [
        static("flipper", [0, 0, 0], box(1, 0.2, 0.01), type="kinematic",
               angular_velocity=[0, -spin, 0]),
        dynamic("body", heading(50, 0.7), shape(kind, 0.03)),
    ], "expect": [{"body": "body", "speed": within(0.6 * spin, 1.4 * spin)}]})


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("speed, gap", [(20, 0.3), (300, 0.2), (900, 2)])
def test_a_ricochet_between_sheets_keeps_its_speed(physsim, kind, speed, gap):
    physsim.log({"frames": 30, "world": WEIGHTLESS, "bodies": [
        GROUNDS["mesh"], static("ceiling", [0, gap + 0.1, 0], sheet(200)),
        dynamic("shot", [1, 0.1, 0], shape(kind, 0.05, restitution=1, friction=0),
                velocity=[3, speed, 0], lock_rotation=True),
    ], "expect": [always("shot", position=[None, within(0, gap + 0.1), None]),
                  {"body": "shot", "speed": math.hypot(3, speed), "tolerance": 0.02 * speed},
                  {"body": "shot", "position": [2.5, None, 0], "tolerance": 0.03}]})


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("speed, spin", [(0.5, 0), (40, 0), (500, 100)])
@pytest.mark.parametrize("past", ["dynamic", "mesh"])
def test_a_near_miss_raises_nothing(physsim, kind, speed, spin, past):
    """It spins about the upright axis, so it clears the top by 3 mm throughout."""
    top = dynamic("top", [0, -0.2, 0], shape("box", 0.2)) if past == "dynamic" else static(
        "top", [0, 0, 0], sheet(0.2))
    physsim.log({"frames": 2 + int(90 / speed), "world": WEIGHTLESS, "bodies": [top, dynamic(
        "shot", [-0.7, 0.103, 0], shape(kind, 0.1), velocity=[speed, 0, 0],
        angular_velocity=[0, spin, 0])], "expect": [
        events("collision_enter", "top", "shot", 0), always("shot", velocity=[speed, 0, 0])]})


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("height, crossed", [(0.25, True), (0.9, True), (-0.3, False)])
def test_a_bounce_crosses_the_triggers_on_both_of_its_legs(physsim, kind, height, crossed):
    """In one step it goes from (0, 0.55) down to (0.5, 0.05) and up to (1.5, 1.05)."""
    x = 0.3 if height < 0.5 and crossed else 0.45 + abs(height) + 0.1 * (not crossed)
    physsim.log({"frames": 3, "world": WEIGHTLESS, "bodies": [
        floor(), static("gate", [x, height, 0], sphere(0.02, trigger=True)),
        dynamic("shot", [0, 0.55, 0], shape(kind, 0.05, restitution=1, friction=0),
                velocity=[90, -90, 0]),
    ], "expect": [events(f"trigger_{change}", "gate", "shot", int(crossed),
                         **({"first": frame} if crossed else {}))
                  for change, frame in (("enter", 1), ("exit", 2))]})
