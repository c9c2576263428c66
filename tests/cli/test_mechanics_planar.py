"""Games in two dimensions, which lock their bodies to a plane."""

import pytest
from driver import box, floor, sphere
from physics import WEIGHTLESS, always, dynamic, static, within

pytestmark = pytest.mark.usefixtures("release")
IN_PLANE = {"lock_position": [False, False, True], "lock_rotation": [True, True, False]}
CAPSULE = {"shape": "capsule", "radius": 0.3, "half_height": 0.6}


def tile(kind, thickness):
    disc = {"shape": "cylinder", "radius": 0.5, "half_height": thickness / 2,
            "rotation": {"axis": [1, 0, 0], "degrees": 90}}
    return disc if kind == "disc" else box(0.5, 0.5, thickness / 2)


@pytest.mark.parametrize("kind", ["square", "disc"])
@pytest.mark.parametrize("thickness", [0.01, 0.2])
@pytest.mark.parametrize("apart", [0.1, 0.6])
def test_thin_tiles_in_overlap_part_within_their_plane(physsim, kind, thickness, apart):
    physsim.log({"frames": 10, "world": WEIGHTLESS, "bodies": [
        dynamic("a", [0, 0, 0], tile(kind, thickness), **IN_PLANE),
        dynamic("b", [apart, 0, 0], tile(kind, thickness), **IN_PLANE),
    ], "expect": [{"body": "b", "relative_to": "a", "position": [1, 0, 0], "tolerance": 0.005},
                  always("b", speed=0, tolerance=0.01)]})


@pytest.mark.parametrize("kind", ["square", "disc"])
@pytest.mark.parametrize("degrees", [0, 10])
@pytest.mark.parametrize("z", [0, 0.03, 0.06])
def test_a_tile_rises_out_of_a_floor_as_thin_as_itself(physsim, kind, degrees, z):
    physsim.log({"frames": 120, "bodies": [
        static("floor", [0, -0.5, 0], box(9, 0.5, 0.05)),
        dynamic("a", [0, 0.3, z], tile(kind, 0.1), rotation={"axis": [0, 0, 1], "degrees": degrees},
                **IN_PLANE),
    ], "expect": [{"body": "a", "position": [None, 0.5, z], "tolerance": 0.005}]})


@pytest.mark.parametrize("z, x", [(0, 0), (-0.14, 0), (-0.14, 4.9)])
def test_a_tile_stays_on_a_backdrop(physsim, z, x):
    physsim.log({"frames": 10, "world": WEIGHTLESS, "bodies": [
        static("backdrop", [0, 0, z], box(5, 5, 0.05)),
        dynamic("a", [x, 0, 0], tile("square", 0.2), **IN_PLANE),
    ], "expect": [always("a", position=[x, 0, 0], tolerance=1e-4)]})


def walk(physsim, locks, velocity, others, expect):
    walker = {"name": "walker", "type": "kinematic", "position": [0, 0.901, 0],
              "lock_position": locks, "collider": CAPSULE}
    physsim.log({"frames": 120, "bodies": [floor(), walker, *others], "script": [
        {"frame": {"from": 1}, "do": "walk", "body": "walker", "velocity": velocity},
    ], "expect": expect})


@pytest.mark.parametrize("obstacle", [
    static("rock", [2, 0.9, 0.2], sphere()),
    static("wall", [2, 1, 0], box(0.1, 1, 3), rotation={"axis": [0, 1, 0], "degrees": 30}),
    dynamic("boulder", [2, 0.8, 0.3], sphere(0.8), mass=1e5),
], ids=lambda body: body["name"])
def test_a_locked_walker_does_not_slip_round_an_obstacle(physsim, obstacle):
    walk(physsim, [False, False, True], [3, -1, 1], [obstacle], [
        always("walker", position=[within(-0.01, 1.7), None, 0], tolerance=0),
        {"body": "walker", "position": [{"min": 0.9}, None, None]}])


def test_a_walker_whose_height_is_locked_climbs_no_step(physsim):
    walk(physsim, [False, True, False], [3, -1, 1], [static("step", [3, 0.1, 0], box(1, 0.1, 9))], [
        always("walker", position=[{"max": 1.8}, 0.901, None], tolerance=1e-6),
        {"body": "walker", "position": [{"min": 1.7}, None, 2], "tolerance": 0.01}])
