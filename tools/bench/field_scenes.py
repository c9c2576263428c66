"""Benchmarks with the sizes and counts of those that Box3D publishes.

Each docstring begins with its name there.
"""

import math
import random
from typing import NamedTuple

from parts import (Json, Vector, between, box, dynamic, floor, grid, hull, prism, rounded, scene,
                   sheet)


def heights(body: str, limits: Json) -> Json:
    return {"body": body, "position": [None, limits, None]}


def curtain(rng: random.Random, scale: float) -> Json:
    """joint_grid. The hem hangs as many metres down as there are rows."""
    side = round(100 * math.sqrt(scale))
    ball = {"shape": "sphere", "radius": 0.4, "layer": 2, "mask": 1}
    joints = []
    for i in range(side * side):
        row, x = divmod(i, side)
        joint: Json = {"type": "ball", "a": f"c-{i}"}
        above: Json = {"b": f"c-{i - side}"} if row else {}
        joints.append(dict(joint, **above, anchor=[x, -row - 0.5, 0]))
        if x:
            joints.append(dict(joint, b=f"c-{i - 1}", anchor=[x - 0.5, -row - 1, 0]))
    made = scene("A curtain of ball joints hangs.", 100,
                 [dynamic("c", [0, -1, 0], ball, grid=grid([side, side, 1], [1, -1, 0]))],
                 heights(f"c-{side * side - side // 2}", between(-1.03 * side, -0.99 * side)))
    return {**made, "joints": joints}


def great_pyramid(rng: random.Random, scale: float) -> Json:
    """large_pyramid. It grows no taller than at scale 1."""
    base, cube = round(100 * math.sqrt(min(scale, 1))), box([0.5] * 3)
    rows = [dynamic(f"r{row}", [(row + 1 - base) / 2, row + 0.5, 0], cube,
                    grid=grid([base - row, 1, 1], [1, 0, 0])) for row in range(base - 1)]
    top = [between(-0.5, 0.5), between(0.975 * base - 0.5, base), between(-0.5, 0.5)]
    return scene("A pyramid of cubes with no gaps stands.", 200,
                 [floor(400), *rows, dynamic("top", [0, base - 0.5, 0], cube)],
                 {"body": "top", "position": top})


def washer(rng: random.Random, scale: float) -> Json:
    """washer. The drum's ends are open, so a cube is in it or on the floor."""
    def stave(inner: float, outer: float, start: float, end: float) -> Json:
        return hull([[r * math.cos(a), r * math.sin(a), z] for r in (inner, outer)
                     for a in (start * math.pi / 18, end * math.pi / 18) for z in (-10, 10)])

    staves = [stave(16, 18, k - 0.1, k + 1.1) for k in range(36)]
    paddles = [stave(14, 16, k, k + 1) for k in range(0, 36, 9)]
    side = round(20 * scale ** (1 / 3))
    corner = -0.4 * side
    bodies = [
        floor(60),
        {"name": "drum", "type": "kinematic", "position": [0, 21, 0],
         "angular_velocity": [0, 0, 0.4363], "colliders": staves + paddles},
        dynamic("b", [corner, 21 + corner, corner], box([0.2] * 3),
                grid=grid([side] * 3, [0.8] * 3)),
    ]
    return scene("Cubes tumble in a drum.", 300, bodies, heights("b-*", between(0.15, 38)),
                 sleep=True)


def trees(rng: random.Random, scale: float) -> Json:
    """trees50. The trunks, each of 22 hulls, end lying down."""
    count = max(2, round(50 * min(scale, 1)))

    def wave(row: int, column: int) -> Vector:
        x, z = column / 2 - 75, row / 2 - 100
        return [x, 0.4 * math.sin(0.314 * x) * math.sin(0.628 * z), z]

    parts, y, radius = [], 1.0, 0.75
    for _ in range(22):
        parts.append(prism(radius, y - radius, y + 1.5 + radius, 6, friction=0.9))
        y, radius = y + 1.5 + 2 * radius, radius * 0.95
    ground = sheet(100 + 6 * count, 300, wave, friction=0.9)
    bodies: list[Json] = [{"name": "terrain", "collider": ground}]
    for i in range(count):
        spin = (-1) ** i * (0.25 + 0.25 * i / count)
        bodies.append({"name": f"t{i}", "type": "dynamic", "position": [0, 1, 3 * i - 70],
                       "velocity": [-15 * spin, 0, 0], "angular_velocity": [0, 0, spin],
                       "colliders": parts})
    return scene("Long compound trunks fall on a fine mesh.", 500, bodies,
                 heights("t*", between(-1.5, 8)), sleep=True)


def junkyard(rng: random.Random, scale: float) -> Json:
    """junkyard. No rock ends in the floor or under it."""
    rock = hull([[1.5 * math.sqrt(1 - z * z) * math.cos(3.883 * k),
                  1.5 * math.sqrt(1 - z * z) * math.sin(3.883 * k), 1.5 * z]
                 for k in range(10) for z in [1 - (2 * k + 1) / 10]])
    walls = ([box([1, 8, 50], offset=[x, 7, 0]) for x in (-50, 50)]
             + [box([50, 8, 1], offset=[0, 7, z]) for z in (-50, 50)])
    bodies = [
        floor(120),
        {"name": "yard", "colliders": walls},
        {"name": "post", "type": "kinematic", "angular_velocity": [0, 0.1047, 0],
         "collider": prism(4, 0, 24, 16, offset=[35, 0, 0])},
        dynamic("b", [-40, 25, -40], rock, grid=grid([21, max(1, round(24 * scale)), 21], [4] * 3)),
    ]
    return scene("Rocks rain into a yard that a post ploughs.", 400, bodies,
                 heights("b-*", {"min": 0.5}), sleep=True)


def boulders(rng: random.Random, scale: float) -> Json:
    """convex_pile. No boulder ends in the floor or under it."""
    points = [[rng.gauss(0, 1) for _ in range(3)] for _ in range(32)]
    stone = hull([[2 * c / math.hypot(*p) for c in p] for p in points])
    columns = dynamic("b", [-16, 2, -16], stone,
                      grid=grid([8, max(2, round(80 * scale)), 8], [4] * 3))
    return scene("Columns of boulders collapse.", 500, [floor(250), columns],
                 heights("b-*", {"min": 0.8}), sleep=True)


class Bone(NamedTuple):
    name: str
    parent: str
    x: float
    y: float
    radius: float
    half_height: float
    joint_y: float
    joint: Json


def socket(cone: float) -> Json:
    return {"type": "ball", "axis": [0, 1, 0], "cone": cone, "limits": [-20, 20]}


def hinge(low: float, high: float) -> Json:
    return {"type": "hinge", "axis": [1, 0, 0], "limits": [low, high]}


def limbs(side: str, x: float) -> list[Bone]:
    return [
        Bone(f"thigh{side}", "pelvis", 0.11 * x, 0.7, 0.07, 0.13, 0.9, socket(50)),
        Bone(f"calf{side}", f"thigh{side}", 0.11 * x, 0.27, 0.06, 0.15, 0.49, hinge(0, 120)),
        Bone(f"arm{side}", "chest", 0.24 * x, 1.36, 0.05, 0.1, 1.52, socket(80)),
        Bone(f"forearm{side}", f"arm{side}", 0.24 * x, 1.04, 0.045, 0.1, 1.2, hinge(-120, 0)),
    ]


SKELETON = [
    Bone("pelvis", "", 0, 1, 0.12, 0.02, 0, {}),
    Bone("belly", "pelvis", 0, 1.22, 0.11, 0.02, 1.11, socket(25)),
    Bone("chest", "belly", 0, 1.45, 0.12, 0.02, 1.33, socket(25)),
    Bone("head", "chest", 0, 1.73, 0.1, 0.03, 1.6, socket(40)),
    *limbs("l", -1), *limbs("r", 1),
]


def ragdolls(rng: random.Random, scale: float) -> Json:
    """rain. They fall in threes, and end on the ground or on a ring that is 1 m high."""
    def ring(row: int, column: int) -> Vector:
        a, b = math.pi * row / 8, math.pi * column / 8
        return [(3.75 + math.cos(b)) * math.cos(a), math.sin(b),
                -(3.75 + math.cos(b)) * math.sin(a)]

    side = max(1, round(10 * math.sqrt(scale)))
    cells = grid([side, 1, side], [15, 0, 15])
    tile = sheet(8, 8, lambda row, column: [column * 1.875 - 7.5, 0, row * 1.875 - 7.5])
    bodies = [{"name": "tile", "collider": tile, "grid": cells},
              {"name": "ring", "collider": sheet(16, 16, ring), "grid": cells}]
    joints = []
    for i in range(3 * side * side):
        cell, level = divmod(i, 3)
        x = cell % side * 15 + 2.9 + level * 0.1 + rng.uniform(-0.2, 0.2)
        y = 4 + level * 2.2 + rng.uniform(0, 0.2)
        z = cell // side * 15 + rng.uniform(-0.2, 0.2)
        for bone in SKELETON:
            capsule = {"shape": "capsule", "radius": bone.radius, "half_height": bone.half_height}
            bodies.append(dynamic(f"h{i}{bone.name}", rounded(x + bone.x, y + bone.y, z), capsule,
                                  density=1000))
            if bone.parent:
                joints.append({"a": f"h{i}{bone.name}", "b": f"h{i}{bone.parent}", **bone.joint,
                               "anchor": rounded(x + bone.x, y + bone.joint_y, z)})
    made = scene("Ragdolls fall on mesh rings.", 400, bodies,
                 heights("*pelvis", between(0.05, 1.9)), sleep=True)
    return {**made, "joints": joints}
