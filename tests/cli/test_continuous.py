"""Nothing tunnels, nothing is hit that should be missed, and seams are not felt."""

import math

import pytest
from driver import box, floor, sphere
from physics import (CONVEX, CORNERS, MOVABLE, WEIGHTLESS, always, dynamic, events, heading, shape,
                     sheet, static, within)

TILT = {"axis": [1, 2, 3], "degrees": 40}
THIN = {"box": box(900, 0.005, 900), "sheet": sheet(900)}


@pytest.mark.parametrize("wall", THIN)
@pytest.mark.parametrize("kind", MOVABLE)
def test_no_shot_passes_a_thin_floor(physsim, kind, wall):
    shots = [
        dynamic(f"shot{i}", [0, 3 + 0.37 * i, 30 * i - 200], shape(kind, size, restitution=bounce),
                velocity=[across, -speed, 0], angular_velocity=[spin, 0, spin / 2], rotation=TILT)
        for i, (size, speed, across, spin, bounce) in enumerate([
            (0.05, 400, 0, 0, 0), (0.01, 900, 100, 0, 0), (0.5, 60, 20, 30, 0),
            (0.1, 30, 0, 100, 0), (0.05, 200, 300, 50, 0.5), (0.2, 15, 5, 0, 1),
            (0.02, 50, 0, 300, 0), (1, 300, 0, 10, 0),
        ])
    ]
    expect = [always("shot*", position=[None, {"min": 0}, None])]
    expect += [events("collision_enter", "floor", shot["name"], {"min": 1}) for shot in shots]
    physsim.log({"frames": 40, "bodies": [static("floor", [0, 0, 0], THIN[wall])] + shots,
                 "expect": expect})


@pytest.mark.parametrize("room", ["boxes", "mesh"])
@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("turns", [False, True])
def test_a_fast_bouncing_body_stays_in_a_closed_room(physsim, kind, room, turns):
    walls = [static("room", [0, 0, 0], shape("mesh", 2))]
    if room == "boxes":
        walls = [static(f"wall{axis}{side}", [2.01 * side * (i == axis) for i in range(3)],
                        box(*[0.01 if i == axis else 2.1 for i in range(3)]))
                 for axis in range(3) for side in (-1, 1)]
    shot = dynamic("shot", [0, 0, 0], shape(kind, 0.1, restitution=1, friction=0),
                   velocity=[310, 170, -230], lock_rotation=not turns)
    # At many turns a step, energy is only approximate: see the limits in docs/simulation.md.
    speed = None if turns else {"max": 1.001 * math.hypot(310, 170, 230)}
    physsim.log({"frames": 200, "world": WEIGHTLESS, "bodies": walls + [shot], "expect": [
        always("shot", position=[within(-2, 2)] * 3, speed=speed)
    ]})


@pytest.mark.parametrize("wall", THIN)
@pytest.mark.parametrize("kind", MOVABLE)
def test_a_body_that_is_struck_is_not_driven_through(physsim, kind, wall):
    physsim.log({"frames": 30, "world": WEIGHTLESS, "bodies": [
        static("floor", [0, 0, 0], THIN[wall]),
        dynamic("target", [0, 0.5, 0], shape(kind, 0.1)),
        dynamic("hammer", [0, 2, 0], box(0.3, 0.3, 0.3), velocity=[0, -200, 0], mass=50),
    ], "expect": [always("target", position=[None, {"min": 0}, None]),
                  always("hammer", position=[None, {"min": 0}, None])]})


@pytest.mark.parametrize("speed", [0.5, 20])
@pytest.mark.parametrize("kind", MOVABLE)
def test_a_crushed_body_stays_on_its_side(physsim, kind, speed):
    press = {"name": "press", "type": "kinematic", "position": [0, 1.1, 0],
             "velocity": [0, -speed, 0], "collider": box(3, 0.5, 3)}
    physsim.log({"frames": 240, "expect": [always("nut", position=[None, {"min": 0}, None])],
                 "bodies": [static("floor", [0, 0, 0], sheet(900)), press,
                            dynamic("nut", [0, 0.25, 0], shape(kind, 0.25))]})


@pytest.mark.parametrize("kind", MOVABLE)
def test_a_thin_moving_plate_hits_what_is_in_its_way(physsim, kind):
    plate = {"name": "plate", "type": "kinematic", "position": [0, -3, 0], "velocity": [0, 100, 0],
             "collider": box(2, 0.005, 2)}
    physsim.log({"frames": 6, "world": WEIGHTLESS,
                 "bodies": [dynamic("ball", [0, 0, 0], shape(kind, 0.05)), plate],
                 "expect": [events("collision_enter", "plate", "ball", 1, first=2),
                            {"body": "ball", "position": [None, {"min": 7}, None]}]})


@pytest.mark.parametrize("obstacle", MOVABLE)
@pytest.mark.parametrize("kind", MOVABLE)
def test_a_near_miss_is_not_felt(physsim, kind, obstacle):
    bodies, expect = [], [events("collision_enter", "*", "*", 0)]
    for i, speed in enumerate([0.3, 2, 10, 37, 300]):
        start = [-1.3 - speed / 41, 0.7 + 0.003, 10 * i]
        bodies += [static(f"block{i}", [0, 0, 10 * i], shape(obstacle, 0.5)),
                   dynamic(f"shot{i}", start, shape(kind, 0.2), velocity=[speed, 0, 0])]
        expect.append(always(f"shot{i}", velocity=[speed, 0, 0], tolerance=1e-6))
    physsim.log({"frames": 400, "world": WEIGHTLESS, "bodies": bodies, "expect": expect})


def tiles(kind):
    collider = box(0.5, 0.5, 0.5) if kind == "box" else {"shape": "hull", "points": CORNERS,
                                                         "scale": 0.5}
    return static("tile", [-2, -0.5, -2], collider, grid={"count": [24, 1, 24], "step": [1, 0, 1]})


@pytest.mark.parametrize("tile", ["box", "hull"])
@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("degrees, speed", [(0, 0.7), (45, 5), (20, 19), (90, 3)])
def test_a_slider_feels_no_seam(physsim, kind, tile, degrees, speed):
    velocity = heading(degrees, speed)
    slider = dynamic("slider", [0.1, 0.3, 0.1], shape(kind, 0.3, friction=0), velocity=velocity,
                     lock_rotation=kind == "capsule")
    physsim.log({"frames": 60, "bodies": [slider, tiles(tile)], "expect": [
        always("slider", 3, velocity=velocity, grounded=True, on_wall=False, tolerance=0.03),
        always("slider", position=[None, 0.3, None], tolerance=0.002)]})


@pytest.mark.parametrize("kind", ["sphere", "box", "cylinder"])
def test_a_landing_on_tiles_keeps_its_speed_along_them(physsim, kind):
    shots = [dynamic(f"shot{i}", [0.07 * i, 0.5, 1.3 * i], shape(kind, 0.2, friction=0),
                     velocity=[12, -9, 0], lock_rotation=True) for i in range(15)]
    physsim.log({"frames": 30, "bodies": [tiles("box")] + shots,
                 "expect": [always("shot*", velocity=[12, None, 0], tolerance=0.03)]})


@pytest.mark.parametrize("kind", ["box", "cylinder", "hull"])
def test_a_kerb_of_a_centimetre_is_a_real_edge(physsim, kind):
    physsim.log({"frames": 60, "bodies": [
        floor(), static("kerb", [3, -0.49, 0], box(1, 0.5, 1)),
        dynamic("slider", [0, 0.25, 0], shape(kind, 0.25, friction=0), velocity=[3, 0, 0],
                lock_rotation=True),
    ], "expect": [{"body": "slider", "position": [1.75, 0.25, 0], "tolerance": 0.003}]})


@pytest.mark.parametrize("speed", [1.5, 4, 12, 60])
@pytest.mark.parametrize("kind", CONVEX)
def test_a_slider_stops_at_a_wall_of_the_same_mesh(physsim, kind, speed):
    reach = 0.15 if kind == "capsule" else 0.25
    physsim.log({"frames": 150, "bodies": [
        static("room", [0, 3, 0], shape("mesh", 3)),
        dynamic("slider", [0, 0.25, 0.4], shape(kind, 0.25, friction=0), velocity=[speed, 0, 0],
                lock_rotation=True),
    ], "expect": [always("slider", position=[{"max": 3.003 - reach}, within(0.247, 0.253), 0.4]),
                  {"body": "slider", "position": [3 - reach, 0.25, 0.4], "tolerance": 0.003}]})


@pytest.mark.parametrize("gate", [box(2, 0.005, 2), sheet(2), shape("cylinder", 0.3)])
@pytest.mark.parametrize("kind", MOVABLE)
def test_a_trigger_crossed_within_a_step_reports_it(physsim, kind, gate):
    physsim.log({"frames": 6, "world": WEIGHTLESS, "bodies": [
        static("gate", [0, 0, 0], gate | {"trigger": True}),
        dynamic("shot", [0.1, 12.5, 0], shape(kind, 0.05), velocity=[0, -300, 0], rotation=TILT),
    ], "expect": [events("trigger_enter", "gate", "shot", 1, first=3, penetration=0),
                  events("trigger_exit", "gate", "shot", 1, first=4)]})


@pytest.mark.parametrize("gap", [0.0001, 0.003])
def test_skimming_a_trigger_is_no_crossing(physsim, gap):
    physsim.log({"frames": 30, "world": WEIGHTLESS, "bodies": [
        static("gate", [0, -1, 0], box(1, 1, 1, trigger=True)),
        dynamic("shot", [-5, 0.25 + gap, 0], box(0.25, 0.25, 0.25), velocity=[40, 0, 0]),
    ], "expect": [events("trigger_enter", "*", "*", 0)]})


@pytest.mark.parametrize("spin", [20, 60, 200])
def test_a_spinning_bar_does_not_pass_a_post(physsim, spin):
    post = {"shape": "capsule", "radius": 0.01, "half_height": 1}
    physsim.log({"frames": 8, "world": WEIGHTLESS, "bodies": [
        static("post", [0.6, 0, -0.6], post),
        dynamic("bar", [0, 0, 0], box(1, 0.02, 0.02, friction=0), angular_velocity=[0, spin, 0]),
    ], "expect": [events("collision_enter", "post", "bar", {"min": 1},
                         first=math.ceil(0.75 / spin * 60)),
                  {"body": "bar", "speed": {"min": spin / 10}}]})


def test_without_continuous_collision_a_shot_passes(physsim):
    physsim.log({"frames": 5, "world": WEIGHTLESS | {"continuous": False}, "bodies": [
        static("floor", [0, 0, 0], THIN["box"]),
        dynamic("shot", [0, 7.5, 0], sphere(0.05), velocity=[0, -300, 0]),
    ], "expect": [{"body": "shot", "position": [0, -17.5, 0]}]})
