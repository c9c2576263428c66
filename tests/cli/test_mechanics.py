"""Stacks, bounces, friction and overlap, against closed forms."""

import math

import pytest
from driver import box, floor, of_type, sphere
from physics import (CONVEX, MOVABLE, WEIGHTLESS, always, dynamic, events, heading, shape, sheet,
                     static, within)

G = 9.81
NO_EXITS = events("collision_exit", "*", "*", 0)


@pytest.mark.parametrize("half, masses", [
    (0.5, [1] * 20), (0.05, [1] * 12), (0.01, [0.01] * 10), (0.005, [0.001] * 5), (5, [1e5] * 10),
    (0.5, [1, 1, 1, 100]), (0.1, [1, 100]), (0.5, [100, 1, 100]), (0.5, [1, 3, 10, 30, 100]),
])
@pytest.mark.parametrize("origin", [[0, 0, 0], [3000, 500, -2000]])
def test_a_stack_stands_awake(physsim, half, masses, origin):
    if half < 0.05 and origin[0]:
        origin = [100, 10, -100]  # A float has quarter millimetres at 3 km.
    x, y, z = origin
    cubes = [dynamic(f"cube{i}", [x, y + (2 * i + 1) * half, z], shape("box", half), mass=mass)
             for i, mass in enumerate(masses)]
    height = 2 * half * len(masses)
    physsim.log({"frames": 400, "world": {"sleep": False},
                 "bodies": [static("floor", [x, y - 1, z], box(50, 1, 50))] + cubes,
                 "expect": [NO_EXITS, {"body": cubes[-1]["name"], "speed": {"max": 0.02}},
                            {"body": cubes[-1]["name"], "position": cubes[-1]["position"],
                             "tolerance": 0.02 * height}]})


def test_a_body_with_more_contacts_than_colours_holds_them_all(physsim):
    balls = dynamic("ball", [-2.2, 0.6, -2.2], sphere(0.1),
                    grid={"count": [12, 1, 12], "step": [0.4, 0, 0.4]})
    tray = dynamic("tray", [0, 0.25, 0], box(3, 0.25, 3), mass=200)
    physsim.log({"frames": 90, "bodies": [floor(), tray, balls], "expect": [
        NO_EXITS, {"body": "ball-*", "position": [None, 0.6, None], "tolerance": 0.002,
                   "asleep": True}]})


@pytest.mark.parametrize("substeps", [1, 4, 8])
@pytest.mark.parametrize("kind", MOVABLE)
def test_a_flat_bounce_leaves_at_its_share_of_the_speed(physsim, kind, substeps):
    physsim.log({"frames": 10, "world": WEIGHTLESS | {"substeps": substeps}, "bodies": [
        floor(), dynamic("ball", [0, 1.03, 0], shape(kind, 0.5, restitution=0.8),
                         velocity=[0, -6, 0]),
    ], "expect": [always("ball", 6, velocity=[0, 4.8, 0], angular_velocity=[0, 0, 0],
                         tolerance=0.1),
                  events("collision_enter", "floor", "ball", 1, first=6, impulse=10.8,
                         tolerance=0.1),
                  events("collision_enter", "floor", "ball", 1, penetration=0.07)]})


@pytest.mark.parametrize("kind", ["box", "cylinder", "hull", "mesh"])
@pytest.mark.parametrize("speed", [3, 10, 40])
def test_a_flat_landing_stays_where_it_lands(physsim, kind, speed):
    physsim.log({"frames": 90, "bodies": [
        floor(), dynamic("crate", [0, 1.37, 0], shape(kind, 0.5), velocity=[0, -speed, 0]),
    ], "expect": [NO_EXITS, {"body": "crate", "position": [0, 0.5, 0], "tolerance": 0.01,
                             "rotation": [0, 0, 0, 1], "asleep": True}]})


@pytest.mark.parametrize("kind", MOVABLE)
@pytest.mark.parametrize("friction", [0, 0.8])
def test_a_tumbling_bounce_never_tops_its_drop(physsim, kind, friction):
    physsim.log({"frames": 900, "bodies": [
        static("floor", [0, -1, 0], box(500, 1, 500)),
        dynamic("die", [0, 3, 0], shape(kind, 0.3, restitution=1, friction=friction),
                rotation={"axis": [3, 1, 2], "degrees": 25}),
    ], "expect": [always("die", position=[None, within(0.17, 3.01), None])]})


def test_a_ball_rebounds_from_a_crate_as_from_the_floor(physsim):
    physsim.log({"frames": 90, "bodies": [
        floor(), dynamic("crate", [0, 0.5, 0], shape("box", 0.5)),
        dynamic("ball", [0, 3.25, 0], sphere(0.25, restitution=0.8)),
    ], "expect": [{"body": "ball", "frame": {"from": 45}, "take": "max",
                   "position": [None, 1.25 + 2 * 0.8**2, None], "tolerance": 0.15}]})


def test_a_slow_impact_bounces_unless_it_is_like_resting(physsim):
    physsim.log({"frames": 30, "world": WEIGHTLESS, "bodies": [
        floor(), dynamic("ball", [0, 0.6, 0], sphere(restitution=1), velocity=[0, -0.9, 0]),
    ], "expect": [{"body": "ball", "position": [0, 0.85, 0], "velocity": [0, 0.9, 0]}]})
    physsim.log({"frames": 10, "bodies": [
        floor(), dynamic("ball", [0, 0.501, 0], sphere(restitution=1)),
    ], "expect": [always("ball", 2, position=[0, 0.5, 0], speed={"max": 0.02})]})


@pytest.mark.parametrize("degrees", [0, 30, 45])
def test_friction_opposes_the_slide_of_a_long_box(physsim, degrees):
    distance = 4**2 / (2 * 0.5 * G)
    physsim.log({"frames": 90, "bodies": [
        floor(), dynamic("plank", [0, 0.1, 0], box(1, 0.1, 0.2), velocity=heading(degrees, 4)),
    ], "expect": [{"body": "plank", "position": heading(degrees, distance, 0.1), "speed": 0,
                   "tolerance": 0.03}]})


def test_a_free_spin_keeps_its_angular_momentum_and_energy(physsim):
    half = [0.5, 0.2, 0.1]
    inertia = [(sum(h * h for h in half) - h * h) / 3 for h in half]
    log = physsim.log({"frames": 600, "world": WEIGHTLESS, "log": {"states": 30}, "bodies": [
        dynamic("book", [0, 0, 0], box(*half), angular_velocity=[0.3, 6, 0.2])]})

    def turn(q, v):
        t = [2 * (q[(i + 1) % 3] * v[(i + 2) % 3] - q[(i + 2) % 3] * v[(i + 1) % 3])
             for i in range(3)]
        return [v[i] + q[3] * t[i] + q[(i + 1) % 3] * t[(i + 2) % 3]
                - q[(i + 2) % 3] * t[(i + 1) % 3] for i in range(3)]

    start = [i * w for i, w in zip(inertia, [0.3, 6, 0.2])]
    flipped = False
    for state in of_type(log, "state"):
        q = state["rotation"]
        spin = turn([-q[0], -q[1], -q[2], q[3]], state["angular_velocity"])
        momentum = turn(q, [i * w for i, w in zip(inertia, spin)])
        assert math.dist(momentum, start) < 0.02 * math.hypot(*start)
        flipped |= spin[1] < -5
    assert flipped, "a spin about the middle axis is unstable"


def test_damping_decays_exponentially_and_speed_is_capped(physsim):
    physsim.log({"frames": 60, "world": WEIGHTLESS, "bodies": [
        dynamic("damped", [0, 0, 0], sphere(), velocity=[5, 0, 0], angular_velocity=[0, 5, 0],
                linear_damping=1, angular_damping=2),
        dynamic("capped", [0, 9, 0], sphere(), velocity=[30, 0, 40], max_speed=5),
    ], "expect": [{"body": "damped", "velocity": [5 / math.e, 0, 0], "tolerance": 0.01,
                   "angular_velocity": [0, 5 / math.e**2, 0]},
                  {"body": "capped", "position": [3, 9, 4]}]})


def test_a_locked_axis_takes_no_spin(physsim):
    physsim.log({"frames": 1, "world": WEIGHTLESS, "bodies": [
        dynamic("cube", [0, 0, 0], shape("box", 0.5), mass=6, lock_rotation=[True, False, True])],
        "script": [{"do": "torque", "body": "cube", "value": [60, 60, 60]}],
        "expect": [{"body": "cube", "angular_velocity": [0, 1, 0]}]})


def test_slow_motion_adds_up_far_from_the_origin(physsim):
    physsim.log({"frames": 600, "world": WEIGHTLESS | {"sleep": False}, "bodies": [
        dynamic("snail", [5000, 0, 0], sphere(), velocity=[0.005, 0, 0])],
        "expect": [{"body": "snail", "position": [5000.05, 0, 0]}]})


@pytest.mark.parametrize("depth", [0.01, 0.3])
@pytest.mark.parametrize("ground", [floor(), static("floor", [0, 0, 0], sheet(9))])
@pytest.mark.parametrize("kind", MOVABLE)
def test_loaded_overlap_goes_in_one_step_with_no_speed(physsim, kind, ground, depth):
    physsim.log({"frames": 5, "world": WEIGHTLESS, "bodies": [
        dynamic("sunk", [3, 0.5 - depth, -2], shape(kind, 0.5, restitution=1)), ground,
    ], "expect": [always("sunk", 1, position=[3, 0.5, -2], rotation=[0, 0, 0, 1], speed=0),
                  events("collision_enter", "floor", "sunk", 1, first=1, penetration=depth),
                  NO_EXITS]})


@pytest.mark.parametrize("kind", CONVEX)
def test_a_row_in_overlap_spreads_away_from_the_floor(physsim, kind):
    row = dynamic("part", [0, 0.4, 0], shape(kind, 0.5),
                  grid={"count": [1, 5, 1], "step": [0, 0.8, 0]})
    physsim.log({"frames": 10, "world": WEIGHTLESS, "bodies": [floor(), row], "expect": [
        always("part-*", speed={"max": 0.001}),
        {"body": "part-0", "position": [0, 0.5, 0]}, {"body": "part-4", "position": [0, 4.5, 0]}]})


@pytest.mark.parametrize("kind", CONVEX)
def test_overlap_with_no_room_waits_for_room(physsim, kind):
    lid = {"name": "lid", "type": "kinematic", "position": [0, 1.3, 0], "collider": box(5, 1, 5)}
    physsim.log({"frames": 60, "world": WEIGHTLESS,
                 "bodies": [static("floor", [0, 0, 0], sheet(9)), lid,
                            dynamic("nut", [1, 0.3, 0], shape(kind, 0.25))],
                 "expect": [always("nut", 1, position=[1, 0.25, 0], speed=0, tolerance=0.002)]})


def test_a_wedged_body_leaves_gently_when_a_wall_goes(physsim):
    walls = [static(name, [x, 0, 0], box(0.5, 5, 5))
             for name, x in (("left", -0.9), ("right", 0.9))]
    physsim.log({"frames": 90, "world": WEIGHTLESS,
                 "bodies": walls + [dynamic("crate", [0, 0, 0], shape("box", 0.5))],
                 "script": [{"frame": 60, "do": "remove", "body": "right"}],
                 "expect": [always("crate", speed=0), {"body": "crate", "position": [0.1, 0, 0]}]})


def test_many_bodies_loaded_at_one_point_part_without_speed(physsim):
    heap = [dynamic(f"ball{i}", [0, 0, 0], sphere()) for i in range(12)]
    log = physsim.log({"frames": 40, "world": WEIGHTLESS, "bodies": heap,
                       "expect": [always("ball*", speed={"max": 0.01})]})
    centres = [state["position"] for state in of_type(log, "state")]
    assert min(math.dist(a, b) for i, a in enumerate(centres) for b in centres[:i]) > 0.995


def test_a_sleeping_stack_wakes_when_it_is_hit_and_keeps_momentum(physsim):
    physsim.log({"frames": 120, "world": WEIGHTLESS, "bodies": [
        dynamic("target", [0, 0, 0], shape("box", 0.5),
                grid={"count": [3, 1, 1], "step": [1, 0, 0]}),
        dynamic("ball", [-9, 0, 0], sphere(), velocity=[8, 0, 0]),
    ], "expect": [{"body": "target-*", "frame": 50, "asleep": True},
                  {"body": "*", "velocity": [2, 0, 0], "asleep": False, "tolerance": 0.25}]})


def test_a_slowly_moving_platform_lets_nothing_sleep(physsim):
    lift = {"name": "lift", "type": "kinematic", "position": [0, -0.5, 0],
            "velocity": [0.01, -0.02, 0], "collider": box(2, 0.5, 2)}
    physsim.log({"frames": 300, "bodies": [lift, dynamic("crate", [0, 0.5, 0], shape("box", 0.5))],
                 "expect": [always("*", asleep=False), NO_EXITS,
                            {"body": "crate", "position": [0.05, 0.4, 0]}]})


def test_a_cylinder_stands_on_a_slope_short_of_tipping(physsim):
    post = {"shape": "cylinder", "radius": 0.25, "half_height": 0.5, "friction": 1}
    physsim.log({"frames": 200, "world": {"gravity": [3.2, -9, 2.4], "sleep": False},
                 "bodies": [floor(), dynamic("post", [0, 0.5, 0], post)],
                 "expect": [{"body": "post", "position": [0, 0.5, 0], "tolerance": 0.01}]})


@pytest.mark.parametrize("degrees", range(5, 360, 25))
def test_the_way_out_from_a_cylinders_axis_is_the_shortest(physsim, degrees):
    """It is across both axes: the sum of the radii, though a whole ring of ways is nearly so."""
    probe = {"shape": "capsule", "radius": 0.03, "half_height": 0.5,
             "rotation": {"axis": heading(degrees, 1), "degrees": 0.2 + degrees / 20}}
    drum = {"shape": "cylinder", "radius": 1.2, "half_height": 1.25}
    physsim.log({"frames": 0, "bodies": [static("drum", [0, 0, 0], drum)],
                 "script": [{"do": "overlap", "name": "probe", "position": [0, 0, 0], **probe}],
                 "expect": [{"query": "probe", "penetration": 1.23, "tolerance": 1e-5}]})
