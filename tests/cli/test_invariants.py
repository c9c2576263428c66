"""The engine against its invariants, where they are hardest to keep."""

import math
import random
from pathlib import Path

import pytest
from driver import box, floor, of_type, sphere
from physics import CONVEX, MOVABLE, WEIGHTLESS, always, dynamic, events, shape, sheet, static

FOUND = sorted((Path(__file__).parent / "found").glob("*.json"))
CUBE = box(0.5, 0.5, 0.5)


@pytest.mark.parametrize("scene", FOUND, ids=lambda path: path.stem)
def test_what_fuzzing_has_found_stays_fixed(physsim, scene):
    assert physsim("fuzz", scene, "--max-runs", 0).stderr == "1 passed, 0 failed\n"


@pytest.mark.parametrize("kind", CONVEX)
@pytest.mark.parametrize("spin", [20, 60, 200])
def test_a_spinning_elastic_bar_keeps_momentum_and_gains_no_energy(physsim, kind, spin):
    bar = dynamic("bar", [0, 0, 0], box(0.6, 0.05, 0.1, restitution=1, friction=0), mass=2,
                  velocity=[4, 0, 0], angular_velocity=[0.3 * spin, spin, -0.6 * spin])
    log = physsim.log({"frames": 30, "world": WEIGHTLESS,
                       "bodies": [bar, dynamic("target", [1.5, 0.1, 0], shape(kind, 0.3))],
                       "expect": [events("collision_enter", "bar", "target", {"min": 1})]},
                      "--paranoid")
    first, second = (state["velocity"] for state in of_type(log, "state"))
    assert math.dist([2 * a + b for a, b in zip(first, second)], [8, 0, 0]) < 1e-3


@pytest.mark.parametrize("joint", ["ball", "hinge", "fixed"])
def test_a_joint_that_a_teleport_pulls_apart_closes_with_no_speed(physsim, joint):
    links = dynamic("link", [0, 0, 0], sphere(0.2), grid={"count": [3, 1, 1], "step": [1, 0, 0]})
    joints = [{"type": joint, "a": f"link-{i}", "b": f"link-{i + 1}", "anchor": [i + 0.5, 0, 0],
               "axis": [0, 0, 1]} for i in range(2)]
    # Near enough to share their island, but never pushed: it must not be slowed with them.
    passer = dynamic("passer", [-0.404, 0, 0], sphere(0.2), velocity=[0, 0, 0.1])
    physsim.log({"frames": 60, "world": WEIGHTLESS, "bodies": [links, passer], "joints": joints,
                 "script": [{"frame": 1, "do": "set", "body": "link-2", "position": [3, 1, 0.5]}],
                 "expect": [{"body": "link-*", "speed": {"max": 0.1}},
                            always("passer", velocity=[0, 0, 0.1], tolerance=1e-7)]})


@pytest.mark.parametrize("mass", [1, 3, 10, 100])
@pytest.mark.parametrize("drop", [0.5, 2, 5, 20])
@pytest.mark.parametrize("below", [1, 3])
def test_a_landing_on_lighter_bodies_does_not_rebound(physsim, mass, drop, below):
    stack = dynamic("light", [0, 0.5, 0], CUBE, grid={"count": [1, below, 1], "step": [0, 1, 0]})
    heavy = dynamic("heavy", [0, below + 0.5 + drop, 0], CUBE, mass=mass)
    speed = math.sqrt(2 * 9.81 * drop)
    physsim.log({"frames": 180, "bodies": [floor(), stack, heavy], "expect": [
        events("collision_exit", "*", "*", 0),
        always("heavy", velocity=[None, {"max": 0.03 * speed}, None]),
        {"body": "heavy", "position": [None, below + 0.5, None], "tolerance": 0.01}]})


@pytest.mark.parametrize("holder", ["static", "dynamic"])
def test_a_box_leaves_a_mesh_that_it_has_swallowed(physsim, holder):
    log = physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": [
        static("mesh", [0, 0, 0], shape("mesh", 0.2), type=holder),
        dynamic("box", [0, 0.1, 0], box(2, 0.6, 2))],
        "log": {"bodies": ["*"]}, "expect": [always("box", speed=0)]})
    mesh, crate = (state["position"] for state in of_type(log, "state"))
    assert math.dist([b - a for a, b in zip(mesh, crate)], [0, 0.8, 0]) < 0.002


@pytest.mark.parametrize("kind", MOVABLE)
def test_a_compound_with_opposite_ways_out_of_a_slab_takes_the_shorter(physsim, kind):
    parts = [shape(kind, 0.3, offset=[0, 0.1, 0]), box(0.2, 0.2, 0.2, offset=[1, -0.25, 0])]
    body = {"name": "body", "type": "dynamic", "colliders": parts}
    # Up, the box has 0.95 to go. Down, the other part has 0.9.
    physsim.log({"frames": 2, "world": WEIGHTLESS,
                 "bodies": [static("slab", [0, 0, 0], box(9, 0.5, 9)), body],
                 "expect": [always("body", 1, speed=0, position=[0, -0.9, 0])]})


@pytest.mark.parametrize("walls", ["boxes", "mesh"])
def test_a_compound_that_is_wedged_between_walls_stays_there(physsim, walls):
    parts = [box(0.3, 0.3, 0.3, offset=[x, 0, 0]) for x in (-0.3, 0.3)]
    slot = {"boxes": [box(0.05, 3, 3, offset=[x, 0, 0]) for x in (-0.55, 0.55)],
            "mesh": [shape("mesh", 1, scale=[0.5, 3, 3])]}[walls]
    physsim.log({"frames": 20, "world": WEIGHTLESS,
                 "bodies": [{"colliders": slot},
                            {"name": "body", "type": "dynamic", "colliders": parts}],
                 "expect": [always("body", position=[0, 0, 0], tolerance=0.101)]})


@pytest.mark.parametrize("lid", ["static", "dynamic"])
@pytest.mark.parametrize("peg", [0.2, 1])
def test_a_body_with_a_peg_through_the_floor_is_not_sent_after_it(physsim, lid, peg):
    parts = [CUBE, box(0.05, peg, 0.05, offset=[0, -0.4 - peg, 0])]
    physsim.log({"frames": 60, "bodies": [
        static("floor", [0, -0.1, 0], box(3, 0.1, 3)),
        {"name": "body", "type": "dynamic", "position": [0, 0.48, 0], "colliders": parts},
        static("lid", [0, 1.23, 0], box(0.25, 0.25, 0.25), type=lid)],
        "expect": [always("body", position=[None, {"min": 0.45}, None])]})


@pytest.mark.parametrize("how", ["walk", "kinematic", "static"])
def test_a_chain_hangs_from_a_body_that_is_moved_by_hand(physsim, how):
    links = dynamic("link", [0, -0.1, 0], box(0.04, 0.1, 0.04, mask=0), angular_damping=20,
                    grid={"count": [1, 5, 1], "step": [0, -0.2, 0]})
    joints = [{"type": "ball", "a": f"link-{i}", "b": f"link-{i - 1}" if i else "hand",
               "anchor": [0, -0.2 * i, 0]} for i in range(5)]
    moves = [{"frame": i, "do": "set", "body": "hand", "position": [i / 20, 0, 0]}
             for i in range(300)]
    if how == "walk":
        moves = [{"frame": {"from": 0}, "do": "walk", "body": "hand", "velocity": [3, 0, 0]}]
    hand = static("hand", [0, 0, 0], sphere(0.1), type="static" if how == "static" else "kinematic")
    physsim.log({"frames": 300, "bodies": [hand, links], "joints": joints, "script": moves,
                 "expect": [always("link-4", 240, position=[None, {"max": -0.4}, None])]})


def test_a_winch_speeds_up_what_it_reels_in(physsim):
    reel = [{"frame": i, "do": "set", "joint": "rope", "limits": [0, 2 - i / 20]}
            for i in range(31)]
    # Angular momentum is kept: a quarter of the radius gives four times the speed.
    physsim.log({"frames": 60, "world": WEIGHTLESS, "script": reel,
                 "bodies": [dynamic("ball", [2, 0, 0], sphere(0.1), velocity=[0, 0, 2])],
                 "joints": [{"name": "rope", "type": "distance", "a": "ball", "anchor": [2, 0, 0],
                             "anchor_b": [0, 0, 0], "limits": [0, 2]}],
                 "expect": [{"body": "ball", "speed": 8, "tolerance": 0.08}]})


@pytest.mark.parametrize("substeps, ground", [
    (1, box(500, 0.01, 500)), (4, box(500, 0.01, 500)), (1, sheet(500)), (4, sheet(500)),
], ids=["box-1", "box-4", "mesh-1", "mesh-4"])
def test_no_spinning_shard_rolls_through_a_thin_floor(physsim, substeps, ground):
    rng = random.Random(1)

    def vector(size):
        return [rng.uniform(-size, size) for _ in range(3)]

    shards = [dynamic(f"shard{i}", [i % 25 * 4 - 50, 1, i // 25 * 4 - 50],
                      {"shape": "mesh", "vertices": [vector(0.4) for _ in range(3)],
                       "triangles": [[0, 1, 2]], "friction": 1.5, "layer": 2, "mask": 1},
                      velocity=[5, -rng.uniform(10, 60), 0], angular_velocity=vector(100))
              for i in range(600)]
    physsim.log({"frames": 20, "world": {"substeps": substeps},
                 "bodies": [static("floor", [0, 0, 0], ground)] + shards,
                 "expect": [{"body": "shard*", "position": [None, {"min": -0.7}, None]}]})


@pytest.mark.parametrize("spin", [0, 30, 100])
def test_a_flat_mesh_spins_across_tiles_freely(physsim, spin):
    tiles = static("tile", [-1, -0.1, -1], box(0.5, 0.1, 0.5, friction=0),
                   grid={"count": [9, 1, 3], "step": [1, 0, 1]})
    plate = dynamic("plate", [0, 0.001, 0.1], sheet(0.2), velocity=[5, 0, 0],
                    angular_velocity=[0, spin, 0])
    physsim.log({"frames": 60, "bodies": [tiles, plate], "expect": [
        {"body": "plate", "position": [5, 0, 0.1], "velocity": [5, 0, 0], "tolerance": 0.01}]})
