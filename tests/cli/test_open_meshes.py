"""A mesh with no thickness stays on its own side of another."""

import math
import random

import pytest
from driver import box, of_type
from physics import dynamic, events, shape, sheet, static, within

SUBSTEPS = pytest.mark.parametrize("substeps", [1, 4])
ALONE = {"layer": 2, "mask": 1}
RIPPLES = [[0.02 * math.sin(row * 2.1 + column * 1.3) for column in range(81)] for row in range(81)]
FLOORS = {
    "sheet": static("floor", [0, 0, 0], sheet(40)),
    "ripples": static("floor", [-40, 0, -40], {"shape": "heightfield", "heights": RIPPLES}),
    "closed": static("floor", [0, -40, 0], shape("mesh", 40)),
    "kinematic": static("floor", [0, 0, 0], sheet(40), type="kinematic", velocity=[1, 0, 0]),
}


def flakes(size, speed, spin, x=0):
    """Triangles, squares and folded squares, thrown down from a metre."""
    rng = random.Random(2)

    def vector(most):
        return [rng.uniform(-most, most) for _ in range(3)]

    def flake(kind):
        if kind == 0:
            return sheet(size)
        return {"shape": "mesh", "vertices": [vector(size) for _ in range(kind + 2)],
                "triangles": [[0, 1, 2], [0, 2, 3]][:kind]}

    return [dynamic(f"flake{i}", [x + i % 10 * 2 - 10, 1, i // 10 * 2 - 10], flake(i % 3) | ALONE,
                    velocity=[1, -rng.uniform(0, speed), 0], angular_velocity=vector(spin))
            for i in range(90)]


def stays_over(height, body="flake*"):
    return {"body": body, "position": [None, {"min": height}, None]}


@SUBSTEPS
@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("size, speed, spin", [(0.4, 8, 15), (0.4, 60, 100), (0.03, 8, 15)])
def test_flakes_land_on_a_mesh_floor(physsim, substeps, floor, size, speed, spin):
    physsim.log({"frames": 90, "world": {"substeps": substeps},
                 "bodies": [FLOORS[floor]] + flakes(size, speed, spin),
                 "expect": [stays_over(-2 * size - 0.02)]})


@SUBSTEPS
def test_flakes_land_far_from_the_origin(physsim, substeps):
    physsim.log({"frames": 90, "world": {"substeps": substeps},
                 "bodies": [static("floor", [0, 0, 0], sheet(2000))] + flakes(0.4, 8, 15, x=1500),
                 "expect": [stays_over(-0.8)]})


@SUBSTEPS
@pytest.mark.parametrize("drop", [0.02, 0.3, 3])
def test_a_lid_stays_over_a_hole(physsim, substeps, drop):
    square = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    frame = {"shape": "mesh",
             "vertices": [[half * x, 0, half * z] for half in (5, 0.4) for x, z in square],
             "triangles": [triangle for i in range(4) for j in [(i + 1) % 4]
                           for triangle in ([i, j, j + 4], [i, j + 4, i + 4])]}
    physsim.log({"frames": 120, "world": {"substeps": substeps},
                 "bodies": [static("floor", [0, 0, 0], frame),
                            dynamic("lid", [0, drop, 0], sheet(0.5))],
                 "expect": [{"body": "lid", "position": [0, 0, 0], "tolerance": 0.01}]})


@SUBSTEPS
def test_a_plate_slides_off_a_sheet_and_falls_freely(physsim, substeps):
    physsim.log({"frames": 60, "world": {"substeps": substeps},
                 "bodies": [static("shelf", [0, 0, 0], sheet(1, friction=0)),
                            dynamic("plate", [0, 0.001, 0], sheet(0.1), velocity=[5, 0, 0])],
                 "expect": [{"body": "plate", "position": [5, within(-3.4, -2.9), 0],
                             "tolerance": 0.02}]})


def test_a_plate_that_is_held_under_a_sheet_stays_under_it(physsim):
    physsim.log({"frames": 90, "world": {"substeps": 1, "gravity": [0, 10, 0]},
                 "bodies": [FLOORS["sheet"], dynamic("plate", [0, -0.5, 0], sheet(0.3))],
                 "expect": [{"body": "plate", "position": [0, 0, 0], "tolerance": 0.01}]})


def test_a_kinematic_plate_stops_touching_once_it_is_through(physsim):
    """It leans, and so spans 0.1 m of height. Its top passes the floor after 0.255 s."""
    plate = sheet(0.5)
    plate["vertices"] = [[x, 0.1 * x, z] for x, _, z in plate["vertices"]]
    physsim.log({"frames": 60,
                 "bodies": [FLOORS["sheet"], static("plate", [0, 0.205, 0], plate,
                                                    type="kinematic", velocity=[0, -1, 0])],
                 "expect": [events("collision_enter", "floor", "plate", 1, first=10),
                            events("collision_exit", "floor", "plate", 1, first=16)]})


@pytest.mark.parametrize("velocity, spin", [([7.4, -7.8, 3.8], [-20.5, 29.2, -29]),
                                            ([-4.9, -0.8, 3.2], [-17.5, 21.7, -15.1])])
def test_a_slack_rope_does_not_change_how_a_shard_lands(physsim, velocity, spin):
    shard = {"shape": "mesh", "vertices": [[0.3, 0, 0], [0, 0, 0.3], [0, -0.3, 0]],
             "triangles": [[0, 1, 2]]}
    scene = {"frames": 30, "bodies": [
        static("ground", [0, -0.5, 0], box(20, 0.5, 20)),
        dynamic("shard", [0, 0.5, 0], shard, velocity=velocity, angular_velocity=spin)]}
    rope = {"type": "distance", "a": "shard", "anchor_b": [0, 9, 0], "limits": [0, 50]}
    assert (of_type(physsim.log({**scene, "joints": [rope]}), "state")
            == of_type(physsim.log(scene), "state"))
