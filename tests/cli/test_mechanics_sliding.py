"""Seams, gaps, friction and rolling, over shapes, sizes and speeds."""

import math

import pytest
from driver import box, floor, sphere
from physics import CORNERS, CUBE_TRIANGLES, always, dynamic, heading, shape, static, within

pytestmark = pytest.mark.usefixtures("release")
G = 9.81
ABOUT_X = {"axis": [1, 0, 0], "degrees": 90}
ABOUT_Z = {"axis": [0, 0, 1], "degrees": 90}
DECKS = ["boxes", "hulls", "meshes", "one mesh", "compound", "kinematic", "dynamic", "sheets",
         "heightfields", "mixed"]


def cylinder(radius, half_height, **keys):
    return {"shape": "cylinder", "radius": radius, "half_height": half_height, **keys}


def deck(kind, gap, count=16):
    """Planks 0.5 m by 4 m from x = -1 on, whose tops are at y = 0."""
    half = [0.25, 0.1, 2]
    places = [[-0.75 + i * (0.5 + gap), -0.1, 0] for i in range(count)]
    planks = {
        "boxes": box(*half),
        "hulls": {"shape": "hull", "points": CORNERS, "scale": half},
        "meshes": {"shape": "mesh", "vertices": CORNERS, "triangles": CUBE_TRIANGLES,
                   "scale": half},
        "sheets": {"shape": "mesh", "triangles": [[0, 1, 3], [0, 3, 2]], "scale": half,
                   "vertices": [corner for corner in CORNERS if corner[1] > 0]},
        "heightfields": {"shape": "heightfield", "heights": [[0, 0], [0, 0]], "cell": [0.5, 4],
                         "offset": [-0.25, 0.1, -2]},
    }
    if kind == "one mesh":
        return [static("deck", [0, 0, 0], {
            "shape": "mesh",
            "vertices": [[p + c * h for p, c, h in zip(place, corner, half)]
                         for place in places for corner in CORNERS],
            "triangles": [[8 * i + index for index in triangle]
                          for i in range(count) for triangle in CUBE_TRIANGLES]})]
    if kind == "compound":
        return [{"name": "deck", "colliders": [box(*half, offset=place) for place in places]}]
    cycle = list(planks.values()) if kind == "mixed" else [planks.get(kind, planks["boxes"])]
    keys = {"kinematic": {"type": "kinematic"}, "dynamic": {"type": "dynamic", "mass": 20}}
    ground = [static("ground", [0, -0.7, 0], box(50, 0.5, 50))] * (kind == "dynamic")
    return ground + [static(f"plank{i}", place, cycle[i % len(cycle)], **keys.get(kind, {}))
                     for i, place in enumerate(places)]


def rider(kind, velocity):
    """A frictionless body whose centre is 0.2 m over its base."""
    colliders = {
        "log": [{"shape": "capsule", "radius": 0.2, "half_height": 0.3, "rotation": ABOUT_Z}],
        "drum": [cylinder(0.2, 0.3, rotation=ABOUT_Z)],
        "turned": [box(0.3, 0.2, 0.3, rotation={"axis": [0, 1, 0], "degrees": 30})],
        "sledge": [box(0.3, 0.2, 0.03, offset=[0, 0, z]) for z in (-0.25, 0.25)],
    }.get(kind) or [shape(kind, 0.2)]
    return {"name": "rider", "type": "dynamic", "position": [0, 0.2, 0.3], "velocity": velocity,
            "lock_rotation": kind == "capsule",
            "colliders": [collider | {"friction": 0} for collider in colliders]}


def glides(physsim, bodies, kind, speed, degrees=0):
    """Every contact force is upright, so the rider keeps its velocity (1%) and its height."""
    velocity = heading(degrees, speed)
    physsim.log({"frames": min(180, int(300 / speed)), "bodies": bodies + [rider(kind, velocity)],
                 "expect": [
        always("rider", 3, velocity=[velocity[0], None, velocity[2]], tolerance=0.01 * speed),
        always("rider", 3, position=[None, 0.2, None], tolerance=0.003, grounded=True)]})


@pytest.mark.parametrize("kind", ["sphere", "capsule", "box", "cylinder", "hull", "mesh", "drum"])
@pytest.mark.parametrize("planks", DECKS)
def test_flush_planks_have_no_seam(physsim, planks, kind):
    glides(physsim, deck(planks, 0), kind, 5, degrees=8)


@pytest.mark.parametrize("speed", [4.35, 4.5, 4.8, 5.4, 5.8])
def test_a_mesh_that_meets_the_side_of_a_flush_mesh_still_rides_onto_it(physsim, speed):
    glides(physsim, deck("mixed", 0), "mesh", speed, degrees=8)


@pytest.mark.parametrize("kind", ["box", "cylinder", "turned", "mesh", "log", "drum", "sledge"])
@pytest.mark.parametrize("gap, speed", [(0.005, 3), (0.04, 0.5), (0.02, 15)])
@pytest.mark.parametrize("planks", DECKS)
def test_a_gap_that_is_spanned_is_not_felt(physsim, planks, gap, speed, kind):
    glides(physsim, deck(planks, gap), kind, speed)


@pytest.mark.parametrize("kind", ["box", "cylinder", "sphere"])
@pytest.mark.parametrize("height", [0.01, 0.05])
def test_a_real_step_is_felt(physsim, kind, height):
    """A flat face stops dead. A ball keeps cos^2 of its speed along x as it rides up the edge."""
    kept = (1 - height / 0.2) ** 2 if kind == "sphere" else 0
    kerb = static("kerb", [2, height - 0.1, 0], box(1, 0.1, 2))
    physsim.log({"frames": 30, "bodies": [floor(), kerb, rider(kind, [3, 0, 0]) | {
        "lock_rotation": True}], "expect": [
        {"body": "rider", "take": "min", "velocity": [3 * kept, None, None], "tolerance": 0.15}]})


@pytest.mark.parametrize("planks", DECKS)
@pytest.mark.parametrize("collider", [sphere(0.2), cylinder(0.2, 0.1, rotation=ABOUT_X)],
                         ids=["ball", "wheel"])
def test_rolling_over_seams_loses_nothing(physsim, planks, collider):
    physsim.log({"frames": 100, "bodies": deck(planks, 0) + [
        dynamic("wheel", [0, 0.2, 0.3], collider, velocity=[3, 0, 0], angular_velocity=[0, 0, -15]),
    ], "expect": [always("wheel", 5, velocity=[3, 0, 0], tolerance=0.03)]})


@pytest.mark.parametrize("ground", ["floor", "boxes", "one mesh", "heightfields"])
@pytest.mark.parametrize("kind, half, friction, speed", [
    ("box", 0.25, 0.95, 8), ("box", 0.03, 0.8, 4), ("hull", 0.3, 0.9, 8),
    ("cylinder", 0.25, 0.9, 8), ("mesh", 0.25, 0.7, 6), ("box", 0.5, 0.2, 3)])
def test_a_rough_slide_stays_flat_and_stops_on_time(physsim, ground, kind, half, friction, speed):
    """Friction is under width / height, so it cannot tip, and stops after v^2 / (2 mu g)."""
    distance = speed ** 2 / (2 * friction * G)
    bodies = [floor()] if ground == "floor" else deck(ground, 0)
    physsim.log({"frames": 120, "bodies": bodies + [dynamic(
        "crate", [0, half, 0], shape(kind, half, friction=friction ** 2 / 0.5),
        velocity=heading(10, speed))], "expect": [
        always("crate", 3, position=[None, half, None]),
        {"body": "crate", "position": heading(10, distance, half), "tolerance": 0.02 * distance}]})


@pytest.mark.parametrize("count, half, speed", [
    (5, 0.5, 0.06), (15, 0.1, 0.3), (25, 0.5, 1), (10, 0.25, 10), (3, 0.5, 0.02)])
def test_a_column_on_ice_keeps_its_momentum(physsim, count, half, speed):
    velocity = heading(30, speed)
    physsim.log({"frames": 120, "bodies": [
        floor() | {"collider": box(50, 0.5, 50, friction=0)},
        dynamic("cube", [0, half, 0], shape("box", half), velocity=velocity,
                grid={"count": [1, count, 1], "step": [0, 2 * half, 0]}),
    ], "expect": [{"body": f"cube-{count // 2}", "velocity": [velocity[0], None, velocity[2]],
                   "tolerance": 0.1 * speed}]})


@pytest.mark.parametrize("kind", ["box", "cylinder", "hull"])
@pytest.mark.parametrize("spin, radius, half", [(1, 2, 0.2), (3, 0.4, 0.05), (0.5, 8, 0.5),
                                                (-2, 1.2, 0.1)])
def test_a_load_rides_a_turntable(physsim, kind, spin, radius, half):
    """w^2 r is under mu g, so the load goes round with the table."""
    physsim.log({"frames": 1200, "bodies": [
        static("table", [0, -0.1, 0], cylinder(10, 0.1, friction=0.8), type="kinematic",
               angular_velocity=[0, spin, 0]),
        dynamic("load", [radius, half, 0], shape(kind, half, friction=0.8),
                velocity=[0, 0, -spin * radius], angular_velocity=[0, spin, 0]),
    ], "expect": [{"body": "load", "position": heading(-math.degrees(20 * spin), radius, half),
                   "tolerance": 0.05}]})


def spinning_slide(points, speed, spin, friction):
    """How far a face slides, with Coulomb friction at evenly pressed points."""
    gyration = sum(x * x + z * z for x, z in points) / len(points)
    distance, step = 0, 0.005
    while speed > 0.02:
        slips = [(speed + spin * z, -spin * x, x, z) for x, z in points]
        pull = friction * G * step / len(points)
        speed -= pull * sum(u / math.hypot(u, w) for u, w, _, _ in slips)
        spin -= pull * sum((u * z - w * x) / math.hypot(u, w) for u, w, x, z in slips) / gyration
        distance += speed * step
    return distance


@pytest.mark.parametrize("kind, radius, speed, spin", [
    ("disc", 0.3, 2, 10), ("disc", 0.3, 1, -40), ("disc", 0.04, 1, 100), ("disc", 1, 3, 8),
    ("tile", 0.3, 2, 30), ("tile", 0.1, 2, 40)])
def test_sliding_and_spinning_share_their_friction(physsim, kind, radius, speed, spin):
    marks = [(i + 0.5) / 8 - 1 for i in range(16)]
    points = [(x * radius, z * radius) for x in marks for z in marks
              if kind == "tile" or math.hypot(x, z) < 1]
    distance = spinning_slide(points, speed, spin, 0.5)
    half = radius / 15
    collider = cylinder(radius, half) if kind == "disc" else box(radius, half, radius)
    physsim.log({"frames": 300, "bodies": [floor(), dynamic(
        "puck", [0, half, 0], collider, velocity=[speed, 0, 0], angular_velocity=[0, spin, 0])],
        "expect": [{"body": "puck", "position": [distance, half, 0],
                    "tolerance": 0.25 * distance}]})


@pytest.mark.parametrize("radius, width, speed, side", [
    (0.35, 0.12, 10, 2), (0.35, 0.12, 60, -2), (0.1, 0.05, 20, 3), (1, 0.3, 40, 2)])
@pytest.mark.parametrize("degrees", [0, 35])
def test_a_fast_wheel_holds_its_line(physsim, radius, width, speed, side, degrees):
    """The side load is within its grip and too little to tip it."""
    axle = heading(degrees + 90, 1)
    physsim.log({"frames": 180, "world": {"gravity": heading(degrees + 90, side, -G)}, "bodies": [
        static("road", [0, -0.5, 0], box(500, 0.5, 500, friction=1)),
        dynamic("wheel", [0, radius, 0], cylinder(radius, width, friction=1, rotation=ABOUT_X),
                rotation={"axis": [0, 1, 0], "degrees": -degrees}, mass=20,
                velocity=heading(degrees, speed),
                angular_velocity=[-speed / radius * part for part in axle]),
    ], "expect": [{"body": "wheel", "position": heading(degrees, 3 * speed, radius),
                   "tolerance": 0.05 + 0.003 * speed}]})


@pytest.mark.parametrize("kind", ["box", "cylinder", "hull", "mesh"])
@pytest.mark.parametrize("ratio", [0.97, 1.03])
def test_a_slope_holds_up_to_its_friction_angle(physsim, kind, ratio):
    angle = math.atan(0.5 * ratio)
    travel = max(0, G * (math.sin(angle) - 0.5 * math.cos(angle))) * 5 ** 2 / 2
    physsim.log({"frames": 300, "world": {"gravity": heading(40, G * math.sin(angle),
                                                             -G * math.cos(angle))},
                 "bodies": [floor(), dynamic("crate", [0, 0.2, 0], shape(kind, 0.2))],
                 "expect": [{"body": "crate", "position": heading(40, travel, 0.2),
                             "tolerance": 0.005 + 0.05 * travel}]})


@pytest.mark.parametrize("kind", ["sphere", "capsule", "cylinder"])
@pytest.mark.parametrize("degrees", [50, 65, 80])
@pytest.mark.parametrize("walls", ["boxes", "mesh"])
def test_a_body_in_a_v_is_grounded(physsim, kind, degrees, walls):
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    sides = [static(f"side{s}", [s * (2 * cosine + 0.1 * sine), 2 * sine - 0.1 * cosine, 0],
                    box(2, 0.1, 2), rotation={"axis": [0, 0, 1], "degrees": s * degrees})
             for s in (-1, 1)]
    if walls == "mesh":
        sides = [static("sides", [0, 0, 0], {
            "shape": "mesh", "triangles": [[0, 1, 3], [0, 3, 2], [2, 3, 5], [2, 5, 4]],
            "vertices": [[4 * s * cosine, 4 * abs(s) * sine, z] for s in (-1, 0, 1)
                         for z in (-2, 2)]})]
    collider = sphere(0.3) if kind == "sphere" else cylinder(0.3, 0.3, rotation=ABOUT_X, shape=kind)
    physsim.log({"frames": 120, "bodies": sides + [
        dynamic("body", [0, 0.3 / cosine + 0.05, 0], collider),
    ], "expect": [always("body", 30, grounded=True, position=[0, 0.3 / cosine, 0], tolerance=0.01),
                  {"body": "body", "asleep": True}]})


@pytest.mark.parametrize("kind", ["sphere", "box"])
def test_falling_between_upright_walls_is_not_grounded(physsim, kind):
    walls = [static(f"wall{x}", [x, 0, 0], box(0.1, 20, 2, friction=0)) for x in (-0.4, 0.4)]
    physsim.log({"bodies": walls + [dynamic("body", [0, 0, 0], shape(kind, 0.3))], "expect": [
        always("body", grounded=False), {"body": "body", "speed": within(9.7, 9.9)}]})


@pytest.mark.parametrize("speed, aside", [(2, 0.1), (6, 0.3)])
def test_a_crate_slides_straight_along_a_seam(physsim, speed, aside):
    """Both floors are alike, so by symmetry it should not turn at all."""
    floors = [static(f"f{z}", [0, -0.5, z], box(20, 0.5, 5)) for z in (-5, 5)]
    physsim.log({"frames": 120, "bodies": floors + [
        dynamic("crate", [0, 0.2, aside], box(0.4, 0.2, 0.4), velocity=[speed, 0, 0]),
    ], "expect": [{"body": "crate", "rotation": [0, 0, 0, 1], "tolerance": 0.002},
                  {"body": "crate", "position": [speed ** 2 / G, 0.2, aside], "tolerance": 0.03}]})


def test_a_log_rolls_as_far_across_a_seam(physsim):
    """Rolling resistance c slows a solid cylinder by 2 c g / 3."""
    log = {"shape": "cylinder", "radius": 0.2, "half_height": 1, "rolling_resistance": 0.05,
           "rotation": {"axis": [1, 0, 0], "degrees": 90}}
    floors = [static(f"f{z}", [0, -0.5, z], box(20, 0.5, 5)) for z in (-5, 5)]
    physsim.log({"frames": 600, "bodies": floors + [
        dynamic("log", [0, 0.2, 0.3], log, velocity=[3, 0, 0], angular_velocity=[0, 0, -15]),
    ], "expect": [{"body": "log", "position": [9 / (4 / 3 * 0.05 * G), 0.2, 0.3],
                   "tolerance": 0.3}]})


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("table", ["hinged", "kinematic"])
@pytest.mark.parametrize("half, mass", [(0.3, 80), (0.05, 1)])
def test_a_load_keeps_its_place_on_a_turntable(physsim, order, table, half, mass):
    """It needs half of its friction, and nothing slows the table."""
    top = {"shape": "cylinder", "radius": 2, "half_height": 0.05, "friction": 1}
    disc = dynamic("disc", [0, -0.05, 0], top, mass=50, angular_velocity=[0, 2, 0])
    load = dynamic("load", [1.2, half / 2, 0], box(half, half / 2, half, friction=1), mass=mass,
                   velocity=[0, 0, -2.4], angular_velocity=[0, 2, 0])
    hinged = table == "hinged"
    physsim.log({"frames": 900, "joints": [{"type": "hinge", "a": "disc"}] * hinged,
                 "bodies": [disc if hinged else disc | {"type": "kinematic"}, load][::order],
                 "expect": [{"body": "disc", "angular_velocity": [0, 2, 0], "tolerance": 0.005},
                            {"body": "load", "speed": 2.4, "tolerance": 0.01}]})


@pytest.mark.parametrize("speed", [0.3, 1])
@pytest.mark.parametrize("rider", [
    {"shape": "cylinder", "radius": 0.5, "radius_top": 0, "half_height": 0.25},
    {"shape": "hull", "points": [[0, 0.25, 0]] + [[x, -0.25, z] for x in (-0.5, 0.5)
                                                  for z in (-0.5, 0.5)]}], ids=["cone", "pyramid"])
def test_the_bottom_of_a_closed_mesh_is_no_floor(physsim, speed, rider):
    """The rider meets the wall with its lowest edge alone."""
    wall = {"shape": "mesh", "vertices": CORNERS, "triangles": CUBE_TRIANGLES, "scale": [1, 1, 3]}
    physsim.log({"frames": 240, "bodies": [
        floor(), static("wall", [-2, 1, 0], wall),
        dynamic("rider", [0, 0.25, 0.2], rider | {"friction": 0}, velocity=[-speed, 0, 0]),
    ], "expect": [always("rider", position=[{"min": -0.52}, None, None])]})


@pytest.mark.parametrize("radius, segments", [(0.2, 48), (0.2, 200), (2, 150), (2, 400)])
@pytest.mark.parametrize("degrees", [15, 40])
@pytest.mark.parametrize("kind, friction", [("sphere", 0.8), ("sphere", 0), ("box", 0)])
def test_nothing_climbs_higher_in_a_half_pipe(physsim, radius, segments, degrees, kind, friction):
    turns = [math.pi * (i / segments - 0.5) for i in range(segments + 1)]
    pipe = {"shape": "mesh", "friction": friction, "vertices": [
        [radius * math.sin(a), -radius * math.cos(a), z] for a in turns for z in (-radius, radius)],
        "triangles": [t for i in range(0, 2 * segments, 2)
                      for t in ([i, i + 1, i + 2], [i + 1, i + 3, i + 2])]}
    size, angle = radius / 10, math.radians(degrees)
    arm = (radius if kind == "sphere" else math.sqrt(radius ** 2 - size ** 2)) - size
    fall = arm * (1 - math.cos(angle))
    physsim.log({"frames": 1200, "bodies": [static("pipe", [0, 0, 0], pipe), dynamic(
        "b", [arm * math.sin(angle), -arm * math.cos(angle), 0],
        shape(kind, size, friction=friction), rotation={"axis": [0, 0, 1], "degrees": degrees}),
    ], "expect": [always("b", position=[None, {"max": -arm + 1.03 * fall}, None]),
                  {"body": "b", "take": "min", "position": [{"max": -0.8 * arm * math.sin(angle)},
                                                            None, None]}]})
