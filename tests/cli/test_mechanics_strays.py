"""Bodies that a motor, a spring or a bounce takes off their predicted paths within a step."""

import math
import random

import pytest
from driver import box, sphere
from physics import WEIGHTLESS, always, dynamic, events, within

pytestmark = pytest.mark.usefixtures("release")


@pytest.mark.parametrize("speed, gap", [(5, 0.02), (10, 0.03), (10, 0.1), (30, 0.2)])
@pytest.mark.parametrize("asleep", [False, True])
def test_a_piston_that_starts_from_rest_hits_the_ball_ahead(physsim, speed, gap, asleep):
    physsim.log({"frames": 3, "world": WEIGHTLESS, "bodies": [
        dynamic("piston", [0, 0, 0], box(0.02, 0.1, 0.1)),
        dynamic("ball", [0.05 + gap, 0, 0], sphere(0.03), mass=0.1, asleep=asleep),
    ], "joints": [{"type": "slider", "a": "piston", "axis": [1, 0, 0], "motor": {"speed": speed}}],
        "expect": [events("collision_enter", "piston", "ball", 1, at=1),
                   {"body": "ball", "velocity": [speed, 0, 0], "tolerance": 0.02 * speed},
                   always("ball", relative_to="piston", position=[{"min": 0.04}, None, None])]})


@pytest.mark.parametrize("spin", [20, 40])
def test_a_bat_that_starts_from_rest_hits_the_ball_ahead(physsim, spin):
    physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": [
        dynamic("bat", [0.4, 0, 0], box(0.4, 0.01, 0.05)),
        dynamic("ball", [0.7, 0.09, 0], sphere(0.03, friction=0), mass=0.1),
    ], "joints": [{"type": "hinge", "a": "bat", "anchor": [0, 0, 0], "axis": [0, 0, 1],
                   "motor": {"speed": spin}}],
        "expect": [{"body": "ball", "speed": {"min": 0.95 * 0.7 * spin}}]})


def test_a_spring_plunger_hits_the_ball_ahead(physsim):
    physsim.log({"frames": 2, "world": WEIGHTLESS, "bodies": [
        dynamic("plunger", [0, 0, 0], box(0.01, 0.1, 0.1)),
        dynamic("ball", [0.07, 0, 0], sphere(0.02), mass=0.01),
    ], "joints": [{"type": "slider", "a": "plunger", "axis": [1, 0, 0],
                   "drive": {"target": 0.3, "stiffness": 1e4}}],
        "expect": [always("ball", relative_to="plunger", position=[{"min": 0.02}, None, None])]})


@pytest.mark.parametrize("seed", range(40))
def test_a_bouncing_ball_stays_in_a_loose_box(physsim, seed):
    rng = random.Random(seed)
    half, wall = rng.choice([0.04, 0.25]), rng.choice([0.002, 0.01])
    way = [rng.gauss(0, 1) for _ in range(3)]
    scale = rng.uniform(50, 200) * half / math.hypot(*way)
    walls = [box(*(wall if k == axis else half + 2 * wall for k in range(3)),
                 offset=[side * (half + wall) if k == axis else 0 for k in range(3)])
             for axis in range(3) for side in (-1, 1)]
    reach = math.sqrt(3) * half
    physsim.log({"frames": 20, "world": WEIGHTLESS, "bodies": [
        {"name": "box", "type": "dynamic", "colliders": walls},
        dynamic("ball", [0, 0, 0], sphere(half / 5, restitution=rng.choice([0.3, 0.8, 0.95])),
                mass=0.005, velocity=[scale * part for part in way]),
    ], "expect": [always("ball", relative_to="box", position=[within(-reach, reach)] * 3)]})
