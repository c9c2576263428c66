"""Benchmarks of the props that games have: compounds, cylinders and large flat hulls."""

import math
import random

from parts import Json, between, bin_around, box, cloud, dynamic, hull, rounded, scene, sheet


def legs(x: float, z: float, length: float) -> list[Json]:
    """Four, below the origin."""
    return [box([0.03, length / 2, 0.03], offset=[i * x, -length / 2, k * z])
            for i in (-1, 1) for k in (-1, 1)]


TABLE = [box([0.6, 0.03, 0.4], offset=[0, 0.03, 0])] + legs(0.54, 0.34, 0.7)
CHAIR = [box([0.23, 0.03, 0.23], offset=[0, 0.03, 0]),
         box([0.23, 0.22, 0.03], offset=[0, 0.28, -0.2])] + legs(0.2, 0.2, 0.42)
BOOKCASE = ([box([0.03, 0.75, 0.18], offset=[x, 0, 0]) for x in (-0.43, 0.43)]
            + [box([0.4, 0.03, 0.18], offset=[0, y, 0]) for y in (-0.72, -0.24, 0.24, 0.72)]
            + [box([0.46, 0.75, 0.03], offset=[0, 0, -0.21])])


def furniture(rng: random.Random, scale: float) -> Json:
    """No piece reaches 1.05 m from its origin, so five in a pile are under 10.5 m high."""
    side = max(1, round(14 * math.sqrt(scale)))
    half = side * 1.1 + 0.5
    pieces = cloud(rng, side, 5, 2.2, 1.2, [{}])
    for i, piece in enumerate(pieces):
        del piece["collider"]
        piece["colliders"] = (TABLE, CHAIR, BOOKCASE)[i % 3]
    inside = [between(-half, half), between(0, 10.5), between(-half, half)]
    return scene("Tables, chairs and bookcases fall into a bin.", 300, bin_around(half) + pieces,
                 {"body": "b*", "position": inside})


def barrels(rng: random.Random, scale: float) -> Json:
    """No centre can be lower than the half height of a wheel."""
    side = max(1, round(14 * math.sqrt(scale)))
    half = side * 0.7 + 0.5
    kinds = [{"shape": "cylinder", "radius": radius, "half_height": half_height}
             for radius, half_height in ((0.35, 0.45), (0.5, 0.15), (0.2, 0.55))]
    inside = [between(-half, half), between(0.13, 9), between(-half, half)]
    return scene("Barrels, wheels and logs fall into a bin.", 300,
                 bin_around(half) + cloud(rng, side, 10, 1.4, 1, kinds),
                 {"body": "b*", "position": inside})


def slabs(rng: random.Random, scale: float) -> Json:
    """Each covers 100 triangles or so. The ground is within 0.3 m of level, and they are 0.3 m
    thick, so the centres of a pile of two end between -0.15 and 0.75 m."""
    side = max(1, round(12 * math.sqrt(scale)))
    cells = 14 * side + 16

    def ground(row: int, column: int) -> list[float]:
        x, z = (column - cells / 2) / 2, (row - cells / 2) / 2
        return [x, 0.3 * math.sin(0.6 * x) * math.cos(0.5 * z), z]

    def flagstone() -> Json:
        turns = [(k + rng.uniform(-0.3, 0.3)) * math.pi / 4 for k in range(8)]
        return hull([[2.2 * math.cos(a), y, 2.2 * math.sin(a)]
                     for y in (-0.15, 0.15) for a in turns])

    kinds = [flagstone() for _ in range(5)]
    bodies = [{"name": "terrain", "collider": sheet(cells, cells, ground)}]
    for i in range(2 * side * side):
        x, z = (7 * (n - (side - 1) / 2) for n in (i % side, i // side % side))
        bodies.append(dynamic(f"b{i}", [x, 1 + i // (side * side), z], kinds[i % len(kinds)],
                              velocity=rounded(rng.uniform(2, 3), 0, rng.uniform(1, 2)),
                              angular_velocity=rounded(0, rng.uniform(-2, 2), 0)))
    return scene("Large flagstones land on a mesh and slide.", 300, bodies,
                 {"body": "b*", "position": [None, between(-0.17, 0.8), None]})
