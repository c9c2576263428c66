"""A surface that is made of flush parts acts as one of a single piece, also when it is struck."""

import itertools
import math
import random

import pytest
from driver import box, of_type, sphere
from physics import CORNERS, CUBE_TRIANGLES, WEIGHTLESS, dynamic, heading, shape, static

pytestmark = pytest.mark.usefixtures("release")

RIDERS = pytest.mark.parametrize("rider", ["sphere", "box", "capsule", "cylinder"])
SPEEDS = pytest.mark.parametrize("speed", [5, 30, 200])


def tiles(kind="box"):
    """A floor of 24 m at y = 0, in tiles of 1 m."""
    half = [0.5, 0.25, 0.5]
    tile = {"box": box(*half), "hull": {"shape": "hull", "points": CORNERS, "scale": half},
            "mesh": {"shape": "mesh", "vertices": CORNERS, "triangles": CUBE_TRIANGLES,
                     "scale": half}}[kind]
    return static("tile", [-11.5, -0.25, -11.5], tile | {"friction": 0},
                  grid={"count": [24, 1, 24], "step": [1, 0, 1]})


def row():
    """45 boxes along x, with their tops at y = 0 and their centre of mass under the origin."""
    return [box(0.1, 0.1, 0.3) | {"offset": [0.2 * i, -0.1, 0], "friction": 0}
            for i in range(-22, 23)]


def brick(rng, position, velocity):
    """A slab 0.2 m thick, of two layers of nine boxes, at any heading."""
    return {"name": "brick", "type": "dynamic", "position": position, "velocity": velocity,
            "rotation": {"axis": [0, 1, 0], "degrees": rng.choice([0, rng.uniform(0, 90)])},
            "colliders": [
                box(0.125, 0.05, 0.1, offset=[0.25 * x, 0.05 * y, 0.2 * z], restitution=0.5)
                for x, y, z in itertools.product((-1, 0, 1), (1, -1), (-1, 0, 1))]}


def aimed(point, velocity):
    """Where to start, to arrive in the middle of the second step."""
    return [p - v * 1.5 / 60 for p, v in zip(point, velocity)]


@RIDERS
@SPEEDS
@pytest.mark.parametrize("kind", ["box", "hull", "mesh"])
def test_a_glancing_shot_keeps_its_speed_along_a_tiled_floor(physsim, rider, speed, kind):
    for slant, bounce in itertools.product((0.25, 0.5, 1.5), (0, 0.5)):
        velocity = [slant * speed, -speed, 0.1 * speed]
        shot = dynamic("shot", aimed([0.3, 0.15, 0.4], velocity),
                       shape(rider, 0.15, restitution=bounce), velocity=velocity)
        physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": [tiles(kind), shot], "expect": [
            {"body": "shot", "velocity": [velocity[0], bounce * speed, velocity[2]],
             "tolerance": 0.005 * speed}]})


@pytest.mark.parametrize("seed", range(20))
def test_a_brick_of_parts_slides_over_the_corners_of_tiles(physsim, seed):
    rng = random.Random(seed)
    velocity = heading(rng.uniform(0, 360), 15)
    physsim.log({"frames": 40, "bodies": [tiles(), brick(rng, [0.3, 0.1, 0.4], velocity)],
                 "expect": [{"body": "brick", "velocity": velocity, "tolerance": 0.05}]})


@pytest.mark.parametrize("seed", range(20))
def test_a_brick_of_parts_bounces_off_tiles_whichever_part_is_oldest(physsim, seed):
    rng = random.Random(seed)
    x, y, z = heading(rng.uniform(0, 360), 150, up=-75)
    physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": [
        tiles(), brick(rng, aimed([0.3, 0.1, 0.4], [x, y, z]), [x, y, z]),
    ], "expect": [{"body": "brick", "velocity": [x, -y / 2, z], "tolerance": 0.5}]})


@SPEEDS
def test_a_wall_on_the_tiles_still_stops_it(physsim, speed):
    velocity = [speed, -speed, 0]
    face = 0.45 + speed / 240
    physsim.log({"frames": 3, "world": WEIGHTLESS, "bodies": [
        tiles(), static("wall", [face + 0.01, 2, 0], box(0.01, 2.5, 12)),
        dynamic("shot", aimed([0.3, 0.15, 0.4], velocity), sphere(0.15) | {"friction": 0},
                velocity=velocity),
    ], "expect": [{"body": "shot", "position": [face - 0.15, 0.15, 0.4], "tolerance": 0.01},
                  {"body": "shot", "velocity": [0, 0, 0], "tolerance": 0.005 * speed}]})


@RIDERS
@SPEEDS
@pytest.mark.parametrize("order", [1, -1])
def test_a_glancing_shot_gives_a_loose_row_no_sideways_push(physsim, rider, speed, order):
    """1 kg strikes the middle of 3 kg, which may not turn."""
    velocity = [0.5 * speed, -speed, 0]
    bodies = [{"name": "row", "type": "dynamic", "mass": 3, "colliders": row(),
               "lock_rotation": True},
              dynamic("shot", aimed([0.06, 0.15, 0], velocity), shape(rider, 0.15), mass=1,
                      velocity=velocity)]
    physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": bodies[::order], "expect": [
        {"body": "row", "velocity": [0, -speed / 4, 0], "tolerance": 0.005 * speed},
        {"body": "shot", "velocity": [0.5 * speed, -speed / 4, 0], "tolerance": 0.005 * speed}]})


@RIDERS
@SPEEDS
@pytest.mark.parametrize("kind", ["static", "kinematic"])
def test_a_row_that_is_thrown_at_a_post_slides_along_it(physsim, rider, speed, kind):
    velocity = [0.5 * speed, speed, 0]
    physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": [
        {"name": "row", "type": "dynamic", "position": aimed([0.06, 0, 0], velocity),
         "velocity": velocity, "colliders": row(), "lock_rotation": True},
        static("post", [0, 0.15, 0], shape(rider, 0.15), type=kind),
    ], "expect": [{"body": "row", "velocity": [0.5 * speed, 0, 0], "tolerance": 0.005 * speed}]})


@pytest.mark.parametrize("rail", ["sphere", "box", "cylinder", "mesh"])
@pytest.mark.parametrize("speed", [0.5, 2])
def test_a_sledge_of_parts_does_not_catch_on_its_rails(physsim, rail, speed):
    physsim.log({"frames": 60, "bodies": [
        {"name": "row", "type": "dynamic", "position": [-1, 0.2, 0], "velocity": [speed, 0, 0],
         "colliders": row(), "lock_rotation": True},
        static("rail", [-2.03, -0.15, 0], shape(rail, 0.15),
               grid={"count": [2, 1, 1], "step": [4.1, 0, 0]}),
    ], "expect": [{"body": "row", "velocity": [speed, 0, 0], "tolerance": 0.01 * speed}]})


def pipes(kind, axis, half_height, position, count, step):
    """Lying along x or z, with their crests at y = 0."""
    return static("pipe", [position[0], -0.05, position[1]],
                  {"shape": kind, "radius": 0.05, "half_height": half_height, "friction": 0},
                  rotation={"axis": [0, 0, 1] if axis == "x" else [1, 0, 0], "degrees": 90},
                  grid={"count": count, "step": step})


@pytest.mark.parametrize("kind", ["capsule", "cylinder"])
@pytest.mark.parametrize("rider", ["box", "hull", "cylinder", "sphere"])
@pytest.mark.parametrize("speed", [1, 4, 15])
def test_rails_in_lengths_are_smooth(physsim, kind, rider, speed):
    height = (0.2 ** 2 - 0.1 ** 2) ** 0.5 - 0.05 if rider == "sphere" else 0.15
    physsim.log({"frames": 60, "bodies": [
        pipes(kind, "x", 0.5, [0, -0.1], [18, 1, 2], [1, 0, 0.2]),
        dynamic("car", [0.1, height, 0], shape(rider, 0.15), velocity=[speed, 0, 0]),
    ], "expect": [{"body": "car", "velocity": [speed, 0, 0], "tolerance": 0.01 * speed}]})


@pytest.mark.parametrize("kind", ["capsule", "cylinder"])
@pytest.mark.parametrize("speed", [1, 4])
def test_a_crate_slides_over_a_bed_of_pipes(physsim, kind, speed):
    physsim.log({"frames": 60, "bodies": [
        pipes(kind, "z", 1, [-1, 0], [40, 1, 1], [0.2, 0, 0]),
        dynamic("crate", [0.05, 0.2, 0], box(0.5, 0.2, 0.5), velocity=[speed, 0, 0]),
    ], "expect": [{"body": "crate", "velocity": [speed, 0, 0], "tolerance": 0.01 * speed}]})


@pytest.mark.parametrize("kind", ["capsule", "cylinder"])
def test_a_pipe_that_stands_proud_is_struck(physsim, kind):
    physsim.log({"frames": 60, "bodies": [
        static("floor", [0, -0.55, 0], box(9, 0.5, 9, friction=0)),
        pipes(kind, "z", 1, [1, 0], [1, 1, 1], [0, 0, 0]),
        dynamic("crate", [0, 0.15, 0], box(0.5, 0.2, 0.5), velocity=[1, 0, 0], lock_rotation=True),
    ], "expect": [{"body": "crate", "position": [{"max": 0.46}, None, None]}]})


@pytest.mark.parametrize("origin", [[0, 0, 0], [300, 50, -200]])
def test_a_crate_slides_along_a_wall_of_mesh_bricks(physsim, origin):
    x, y, z = origin
    mesh = {"shape": "mesh", "vertices": CORNERS, "triangles": CUBE_TRIANGLES, "friction": 0}
    level = [static("floor", [x, y - 0.25, z], box(30, 0.25, 2, friction=0))] + [
        static(f"course{i}", [x + i % 2 / 2, y + 0.2 * i + 0.1, z + 0.1],
               mesh | {"scale": [0.5, 0.1, 0.1]}, grid={"count": [20, 1, 1], "step": [1, 0, 0]})
        for i in range(3)]
    for start in range(30):
        crate = dynamic("crate", [x + start / 30, y + 0.15, z - 0.15], shape("hull", 0.15),
                        velocity=[15, 0, 0])
        physsim.log({"frames": 60, "world": {"gravity": [0, -8, 4]}, "bodies": level + [crate],
                     "expect": [{"body": "crate", "velocity": [15, 0, 0], "tolerance": 0.05}]})


def icy_ramp(foot, slope, z=0):
    """One mesh, 6 m wide about z: a floor from x = -5, and a ramp from x = foot."""
    return {"shape": "mesh", "triangles": [[0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5]],
            "vertices": [[x, y, z + side] for x, y in ((-5, 0), (foot, 0), (foot + 10, 10 * slope))
                         for side in (-3, 3)], "friction": 0}


def depth_in_ramp(physsim, parts, slope, speed, run_up):
    """The crate may not turn, so its front edge rides on the ramp, which begins at x = 1."""
    log = physsim.log({"frames": 30, "bodies": [
        static("ground", [0, 0, 0], icy_ramp(1, slope)),
        {"name": "crate", "type": "dynamic", "position": [0.6 - run_up, 0.1, 0],
         "velocity": [speed, 0, 0], "colliders": parts, "lock_rotation": True},
    ]}, "--states", 1)
    return max((slope * (x + 0.4 - 1) - (y - 0.1)) / math.hypot(1, slope)
               for x, y, _ in (state["position"] for state in of_type(log, "state")))


@pytest.mark.parametrize("parts", [
    [box(0.4, 0.1, 0.3)],
    [box(0.2, 0.1, 0.3, offset=[x, 0, 0]) for x in (-0.2, 0.2)],
    [box(0.4, 0.1, 0.15, offset=[0, 0, z]) for z in (-0.15, 0.15)],
    [box(0.4, 0.1, 0.3), sphere(0.02, trigger=True)],
], ids=["whole", "in-line", "abreast", "sensor"])
@pytest.mark.parametrize("slope", [0.3, 0.6, 1, 3])
@pytest.mark.parametrize("speed", [0.5, 3, 15])
def test_a_crate_meets_a_mesh_ramp_at_its_foot(physsim, parts, slope, speed):
    assert depth_in_ramp(physsim, parts, slope, speed, 2.4 * speed / 60) < 0.005


@pytest.mark.parametrize("speed", [1, 5, 30])
@pytest.mark.parametrize("short", [0, 0.0002, 0.001, 0.02])
def test_the_rim_of_a_cone_is_not_wedged_under_a_mesh_wall(physsim, speed, short):
    room = {"shape": "mesh", "triangles": [[0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5]],
            "vertices": [[x, y, z] for x, y in ((-9, 0), (1, 0), (1, 5)) for z in (-3, 3)]}
    cone = {"shape": "cylinder", "radius": 0.3, "radius_top": 0, "half_height": 0.25}
    physsim.log({"frames": 20, "bodies": [
        static("room", [0, 0, 0], room | {"friction": 0}),
        dynamic("cone", [0.7 - speed / 30 - short, 0.25, 0.2], cone, velocity=[speed, 0, 0],
                lock_rotation=True)],
        "expect": [{"body": "cone", "frame": {"from": 1}, "take": "max",
                    "position": [{"min": 0.699, "max": 0.705}, None, None]}]})


@pytest.mark.parametrize("slope", [0.1, 0.3, 1, 3, 10])
@pytest.mark.parametrize("speed", [1, 6, 20])
@pytest.mark.parametrize("short", [0, 0.0001, 0.0005, 0.0015, 0.003])
def test_a_crate_meets_a_ramp_that_it_ended_a_step_just_short_of(physsim, slope, speed, short):
    assert depth_in_ramp(physsim, [box(0.4, 0.1, 0.3)], slope, speed, speed / 30 + short) < 0.005


@pytest.mark.parametrize("slope", [0.3, 1, 3])
@pytest.mark.parametrize("speed", [3, 6])
@pytest.mark.parametrize("short", [0.02, 0.2, 0.4, 0.6, 0.8])
def test_a_ramp_on_a_turning_mesh_meets_a_still_crate_at_its_foot(physsim, slope, speed, short):
    """The mesh turns about an axis 100 m off, and the foot of its ramp runs through that axis."""
    spin = speed / 100
    log = physsim.log({"frames": 10, "log": {"bodies": ["crate"]}, "bodies": [
        {"name": "ground", "type": "kinematic", "angular_velocity": [0, spin, 0],
         "centre_of_mass": [0, 0, 0], "collider": icy_ramp(0, slope, z=-100)},
        dynamic("crate", [-0.4 - (2 + short) * speed / 60, 0.1, -100], box(0.4, 0.1, 0.3),
                lock_rotation=True)]}, "--states", 1)
    for state in of_type(log, "state"):
        (x, y, z), angle = state["position"], spin * state["frame"] / 60
        along = (x + 0.4) * math.cos(angle) - (z - 0.3) * math.sin(angle)
        assert (slope * along - (y - 0.1)) / math.hypot(1, slope) < 0.005
    assert x < -0.4 - speed / 20 - 0.01 or y > 0.15, "it was never reached"


@pytest.mark.parametrize("slope", [0.3, 1, 3])
@pytest.mark.parametrize("spin", [1.5, 3, 6])
@pytest.mark.parametrize("start", [0, 0.06, 0.12, 0.18])
@pytest.mark.parametrize("half", [[1, 0.1, 0.1], [1, 0.3, 0.3]], ids=["plank", "block"])
def test_a_spinning_box_meets_a_mesh_ramp_at_its_foot(physsim, slope, spin, start, half):
    """It can only turn about y, so it must stop where its corner reaches the foot."""
    foot = 0.8
    turn = math.pi / 2 - start
    log = physsim.log({"frames": 45, "bodies": [
        static("ground", [0, 0, 0], icy_ramp(foot, slope)),
        dynamic("box", [0, half[1], 0], box(*half), angular_velocity=[0, -spin, 0],
                rotation=[0, math.sin(turn / 2), 0, math.cos(turn / 2)],
                lock_rotation=[True, False, True])]}, "--states", 1)
    depths = []
    for state in of_type(log, "state"):
        (x, y, _), angle = state["position"], 2 * math.atan2(*state["rotation"][1::2])
        front = x + half[0] * abs(math.cos(angle)) + half[2] * abs(math.sin(angle))
        depths.append((slope * (front - foot) - (y - half[1])) / math.hypot(1, slope))
    assert -0.05 < max(depths) < 0.005


@pytest.mark.parametrize("slope", [0.3, 1, 3])
@pytest.mark.parametrize("spin", [1.5, 6])
@pytest.mark.parametrize("aside", [-0.5, 0, 0.5])
@pytest.mark.parametrize("start", [0.4, 0.43, 0.46])
def test_a_plank_beside_a_ramp_spins_into_its_corner(physsim, slope, spin, aside, start):
    """The ramp rises along x where z > 0. One end of the plank starts through that plane, where
    z < 0. Its depth is the least along the axes that could part it from the ramp's outline."""
    ground = {"shape": "mesh", "friction": 0,
              "vertices": [[-5, 0, -5], [-5, 0, 0], [-5, 0, 5], [0, 0, -5], [0, 0, 0], [0, 0, 5],
                           [5, 0, -5], [5, 0, 0], [5, 5 * slope, 0], [5, 5 * slope, 5]],
              "triangles": [[0, 1, 3], [3, 1, 4], [1, 2, 4], [4, 2, 5], [3, 4, 6], [6, 4, 7],
                            [4, 5, 8], [8, 5, 9], [4, 8, 7]]}
    centre = [-0.2 - max(aside, 0) * math.tan(start), 0.1, aside]
    log = physsim.log({"frames": 30, "bodies": [
        static("ground", [0, 0, 0], ground),
        dynamic("plank", centre, box(0.1, 0.1, 1.5), angular_velocity=[0, spin, 0],
                rotation=[0, -math.sin(start / 2), 0, math.cos(start / 2)],
                lock_rotation=[True, False, True])]}, "--states", 1)
    depths = []
    for state in of_type(log, "state"):
        (x, y, z), angle = state["position"], 2 * math.atan2(*state["rotation"][1::2])
        cos, sin = math.cos(angle), math.sin(angle)
        x -= max(y - 0.1, 0) / slope
        ways = [x + 0.1 * abs(cos) + 1.5 * abs(sin), z + 0.1 * abs(sin) + 1.5 * abs(cos)]
        ways.append(x * abs(cos) + z * abs(sin) + 0.1 if sin * cos <= 0
                    else x * abs(sin) + z * abs(cos) + 1.5)
        depths.append(min(ways) * slope / math.hypot(1, slope))
    assert -0.05 < max(depths) < 0.005


def in_parts(across, along, half, **keys):
    """A box in `along` parts along x, and `across` along z."""
    x, y, z = half[0] / along, half[1], half[2] / across
    return [box(x, y, z, offset=[(2 * i + 1 - along) * x, 0, (2 * k + 1 - across) * z], **keys)
            for i in range(along) for k in range(across)]


@pytest.mark.parametrize("across, along, tiled", [
    (2, 1, False), (2, 2, False), (3, 3, False), (1, 1, True), (2, 2, True)])
@pytest.mark.parametrize("deck", ["static", "dynamic"])
@pytest.mark.parametrize("velocity", [[10, -5, 0], [20, -10, 0], [10, -1, 0]])
@pytest.mark.parametrize("restitution", [0, 0.3])
def test_a_slab_that_lands_flat_on_the_move_is_not_set_turning(
        physsim, across, along, tiled, deck, velocity, restitution):
    """The scene is its own mirror image in z, so nothing may turn it about y."""
    physsim.log({"frames": 24, "bodies": [
        static("ground", [0, -3, 0], box(50, 1, 50)),
        {"name": "deck", "type": deck, "position": [0, -1, 0], "mass": 200,
         "colliders": in_parts(1 + tiled, 1, [20, 1, 20])},
        {"name": "slab", "type": "dynamic", "position": [0, 0.33, 0], "velocity": velocity,
         "colliders": in_parts(across, along, [0.4, 0.05, 0.4], restitution=restitution)}],
        "expect": [{"body": "slab", "frame": {"from": 1},
                    "angular_velocity": [None, {"min": -0.2, "max": 0.2}, None]}]})


@pytest.mark.parametrize("across, along", [(1, 1), (1, 2), (3, 3)])
@pytest.mark.parametrize("deck", ["static", "kinematic", "dynamic"])
@pytest.mark.parametrize("degrees", [0, 30, 70])
def test_a_crate_slides_across_tiles_without_turning(physsim, across, along, deck, degrees):
    """Friction is in proportion to the load everywhere, so it has no moment about the vertical."""
    speed, friction = 5, 0.5
    physsim.log({"frames": 90, "bodies": [
        static("ground", [0, -1.5, 0], box(30, 1, 30, friction=2)),
        static("tile", [-0.5, -0.25, -0.5], box(0.5, 0.25, 0.5), type=deck, mass=50,
               grid={"count": [5, 1, 5], "step": [1, 0, 1]}),
        {"name": "crate", "type": "dynamic", "position": [0, 0.2, 0],
         "velocity": heading(degrees, speed),
         "colliders": in_parts(across, along, [0.3, 0.2, 0.25])},
    ], "expect": [
        {"body": "crate", "rotation": [0, 0, 0, 1], "tolerance": 0.003},
        {"body": "crate", "position": heading(degrees, speed ** 2 / (2 * friction * 9.81), 0.2),
         "tolerance": 0.03}]})
