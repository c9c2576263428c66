"""Light chains and lines that a heavy weight snaps straight."""

import math
import random

import pytest
from driver import box, sphere
from physics import WEIGHTLESS, always, dynamic, within

pytestmark = pytest.mark.usefixtures("release")
LINK = 0.3


def zigzag(count, seed):
    rng, knots, angles = random.Random(seed), [[0, 0, 0]], []
    for i in range(count):
        angles.append((-1) ** i * rng.uniform(0.6, 1.1))
        x, y, _ = knots[-1]
        knots.append([x + LINK * math.sin(angles[-1]), y - LINK * math.cos(angles[-1]), 0])
    return knots, angles


def holds(physsim, bodies, joints, count, ratio):
    """It stays within its length, but for 10% as it snaps, and no faster than its whole fall."""
    length = LINK * count
    physsim.log({"frames": 240, "bodies": bodies, "joints": joints, "expect": [
        always("weight", position=[None, {"min": -1.1 * length}, None],
               speed={"max": math.sqrt(2 * 9.81 * length * (1 + count / ratio))}),
        {"body": "weight", "position": [None, within(-1.02 * length, 0), None]}]})


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ratio", [20, 50, 100, 1000])
def test_a_folded_chain_holds_as_it_straightens(physsim, ratio, seed):
    knots, angles = zigzag(6, seed)
    link = {"shape": "capsule", "radius": 0.03, "half_height": 0.12, "mask": 0}
    bodies = [dynamic(f"l{i}", [(p + q) / 2 for p, q in zip(*knots[i:i + 2])], link, mass=0.1,
                      rotation={"axis": [0, 0, 1], "degrees": math.degrees(angles[i])})
              for i in range(6)]
    bodies.append(dynamic("weight", knots[-1], sphere(0.1), mass=0.1 * ratio))
    joints = [{"type": "ball", "a": body["name"], "anchor": knots[i]}
              | ({"b": f"l{i - 1}"} if i else {}) for i, body in enumerate(bodies)]
    holds(physsim, bodies, joints, 6, ratio)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("ratio", [30, 100, 1000])
@pytest.mark.parametrize("count", [2, 6])
@pytest.mark.parametrize("line", [{}, {"limits": [0, LINK]}], ids=["rods", "ropes"])
def test_a_knotted_line_holds_as_it_goes_taut(physsim, line, count, ratio, seed):
    knots, _ = zigzag(count, seed)
    knots = [[(0.6 if line else 1) * part for part in knot] for knot in knots]
    bodies = [dynamic(f"k{i}", knots[i + 1], sphere(0.02, mask=0), mass=0.1) for i in range(count)]
    bodies[-1] |= {"name": "weight", "mass": 0.1 * ratio}
    joints = [{"type": "distance", "a": body["name"], "anchor_b": knots[i], **line}
              | ({"b": f"k{i - 1}"} if i else {}) for i, body in enumerate(bodies)]
    holds(physsim, bodies, joints, count, ratio)


@pytest.mark.parametrize("restitution", [0, 0.9])
@pytest.mark.parametrize("speed", [15, 20])
def test_a_kinematic_bat_keeps_a_row_in_order(physsim, speed, restitution):
    physsim.log({"frames": 10, "world": WEIGHTLESS, "bodies": [
        {"name": "bat", "type": "kinematic", "position": [-0.2, 0, 0], "velocity": [speed, 0, 0],
         "collider": box(0.1, 1, 1)},
        dynamic("ball", [0, 0, 0], sphere(0.05, restitution=restitution),
                grid={"count": [3, 1, 1], "step": [0.16, 0, 0]}),
    ], "expect": [always(f"ball-{i + 1}", relative_to=f"ball-{i}",
                         position=[{"min": 0.07}, None, None]) for i in range(2)]})
