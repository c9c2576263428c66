"""Each crease of a faceted surface takes energy from what rolls or rocks over it, and none adds."""

import math
import random

import pytest
from driver import box, floor, of_type
from physics import G, dynamic, heading, shape, static

pytestmark = pytest.mark.usefixtures("release")


def surface(height, cell, columns, rows, row_width=None):
    places = [((column - columns / 2) * cell, (row - rows / 2) * (row_width or cell))
              for row in range(rows + 1) for column in range(columns + 1)]
    corners = [row * (columns + 1) + column for row in range(rows) for column in range(columns)]
    return static("ground", [0, 0, 0], {
        "shape": "mesh", "friction": 1, "vertices": [[x, height(x, z), z] for x, z in places],
        "triangles": [triangle for a in corners for triangle in
                      ([a, a + columns + 1, a + columns + 2], [a, a + columns + 2, a + 1])]})


def prism(radius, half_height, sides):
    turns = [2 * math.pi * k / sides for k in range(sides)]
    return {"shape": "hull", "points": [[radius * math.cos(a), y, radius * math.sin(a)]
                                        for y in (-half_height, half_height) for a in turns]}


ROCKERS = {"crate": (box(0.5, 0.4, 0.45), 0.4), "board": (box(0.6, 0.03, 0.4), 0.03),
           "slab": (prism(0.8, 0.1, 8), 0.1), "mesh": (shape("mesh", 0.4), 0.4)}


@pytest.mark.parametrize("rocker", ROCKERS)
@pytest.mark.parametrize("cell, radius", [(0.1, 5), (0.2, 10), (0.25, 8)])
@pytest.mark.parametrize("spin", [[0.3, 0, 0.1], [-0.1, 0, 0.25]])
def test_a_flat_side_rocks_to_rest_on_a_dome(physsim, rocker, cell, radius, spin):
    collider, half_height = ROCKERS[rocker]
    cells = round(2.4 / cell)
    dome = surface(lambda x, z: -(x * x + z * z) / (2 * radius), cell, cells, cells)
    physsim.log({
        "frames": 1200,
        "bodies": [dome, dynamic("rocker", [0.03, half_height + 0.001, -0.04],
                                 collider | {"friction": 1}, angular_velocity=spin)],
        "expect": [{"body": "rocker", "asleep": True, "position": [None, half_height, None],
                    "tolerance": 0.005}]})


@pytest.mark.parametrize("radius, half_height", [(0.3, 0.45), (0.1, 0.3)])
@pytest.mark.parametrize("cell, bend", [(0.2, 0.004), (0.25, 0.025), (0.5, 0.05), (1, 0.1)])
def test_a_cylinder_in_a_trough_loses_what_its_creases_take(physsim, radius, half_height, cell,
                                                            bend):
    """Its angular momentum about each new line of contact is kept, so it loses 2/3 bend^2."""
    def height(x, _):
        return bend / cell * x * x / 2

    roller = {"shape": "cylinder", "radius": radius, "half_height": half_height, "friction": 1}
    start = [5, height(5, 0) + 1.13 * radius + 0.01, 0.13]
    states = of_type(physsim.log({
        "frames": 1200, "log": {"states": 1, "bodies": ["roller"]},
        "bodies": [surface(height, cell, round(16 / cell), 4, row_width=1),
                   dynamic("roller", start, roller, rotation={"axis": [1, 0, 0], "degrees": 90})],
    }), "state")[30:]
    kinetic = [math.hypot(*state["velocity"]) ** 2 / 2
               + (radius * state["angular_velocity"][2]) ** 2 / 4 for state in states]
    whole = [energy + G * state["position"][1] for energy, state in zip(kinetic, states)]
    creases = [abs(state["velocity"][0]) / 60 / cell for state in states]
    taken = sum(2 / 3 * bend ** 2 * energy * count for energy, count in zip(kinetic, creases))
    assert whole[0] - whole[-1] == pytest.approx(taken, rel=0.4, abs=0.003 * whole[0])


@pytest.mark.parametrize("kind", ["capsule", "cylinder"])
@pytest.mark.parametrize("speed", [6, 14])
@pytest.mark.parametrize("phase", range(8))
def test_a_log_that_rolls_aslant_meets_a_ramp_at_its_foot(physsim, kind, speed, phase):
    log = {"shape": kind, "radius": 0.1, "half_height": 1,
           "rotation": {"axis": [1, 0, 0], "degrees": 90}}
    stays = of_type(physsim.log({"frames": 25, "log": {"stay": True}, "bodies": [
        surface(lambda x, _: max(x / 2, 0), 50, 2, 1),
        dynamic("log", [-1.5 - phase / 8 * speed / 60, 0.1, 0], log,
                rotation={"axis": [0, 1, 0], "degrees": -26}, velocity=heading(26, speed),
                angular_velocity=heading(116, -speed / 0.1))]}), "collision_stay")
    assert max(stay["penetration"] for stay in stays) < 0.01


def flake(rng):
    points = [[rng.gauss(0, 1) for _ in range(3)] for _ in range(24)]
    return {"shape": "hull", "scale": [0.9, 0.27, 0.45],
            "points": [[part / math.hypot(*point) for part in point] for point in points]}


@pytest.mark.parametrize("ground", ["floor", "hills"])
@pytest.mark.parametrize("kind", ["flake", "disc", "beam"])
@pytest.mark.parametrize("seed", range(3))
def test_what_tumbles_down_sinks_by_no_more_than_a_substep(physsim, ground, kind, seed):
    """An end of it may move half as fast again as the fall."""
    rng, drop = random.Random(seed), 3.2
    collider = {"flake": flake(rng), "beam": box(1.5, 0.2, 0.2),
                "disc": {"shape": "cylinder", "radius": 0.8, "half_height": 0.1}}[kind]
    bodies = [dynamic(f"b{i}", [i % 6 * 6 - 15, drop, i // 6 * 6 - 15], collider,
                      rotation={"axis": [rng.gauss(0, 1) for _ in range(3)],
                                "degrees": rng.uniform(0, 180)},
                      angular_velocity=[rng.uniform(-3, 3) * (i % 2) for _ in range(3)])
              for i in range(36)]
    hills = surface(lambda x, z: 0.4 * math.sin(0.6 * x) * math.cos(0.5 * z), 1, 50, 50)
    log = physsim.log({"frames": 150, "log": {"stay": True},
                       "bodies": [hills if ground == "hills" else floor(), *bodies]})
    deepest = max(stay["penetration"] for stay in of_type(log, "collision_stay"))
    assert deepest < 1.5 * math.sqrt(2 * G * drop) / 240
