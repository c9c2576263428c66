"""Heavy on light, stacks and idle neighbours, over shapes, masses and the size of the island."""

import math

import pytest
from driver import box, floor, of_type, sphere
from physics import always, dynamic, events, heading, shape, sheet, static, within

pytestmark = pytest.mark.usefixtures("release")
G = 9.81
GROUNDS = {"box": floor(), "mesh": static("floor", [0, 0, 0], sheet(50)),
           "kinematic": floor() | {"type": "kinematic", "velocity": [1e-6, 0, 0]}}


def pile(kind, half, layers, mass, lift=0, **keys):
    light = [dynamic(f"light{i}", [0, (2 * i + 1) * half, 0], shape(kind, half))
             for i in range(layers)]
    return light + [dynamic("heavy", [0, (2 * layers + 1) * half + lift, 0],
                            box(0.9 * half, half, 0.9 * half), mass=mass, **keys)]


@pytest.mark.parametrize("mass", [10, 100, 1000])
@pytest.mark.parametrize("layers", [1, 2, 3])
@pytest.mark.parametrize("kind, half, speed, ground, order", [
    ("box", 0.5, 20, "box", 1), ("box", 0.125, 5, "mesh", -1), ("cylinder", 0.25, 10, "box", -1),
    ("hull", 0.25, 2, "kinematic", 1)])
def test_a_heavy_landing_neither_sinks_nor_rebounds(physsim, mass, layers, kind, half, speed,
                                                    ground, order):
    """Each contact may yield by 7% of a half width."""
    rest = (2 * layers + 1) * half
    bodies = [GROUNDS[ground]] + pile(kind, half, layers, mass, 0.23, velocity=[0, -speed, 0])
    physsim.log({"frames": 90, "bodies": bodies[::order], "expect": [
        always("heavy", position=[None, {"min": rest - 0.07 * (layers + 1) * half}, None]),
        always("heavy", 15, position=[None, {"max": rest + 0.02}, None],
               velocity=[None, {"max": 0.3}, None]),
        {"body": "heavy", "position": [0, rest, 0], "tolerance": 0.1 * half}]})


@pytest.mark.parametrize("mass", [10, 100, 1000])
@pytest.mark.parametrize("layers", [1, 2, 3])
@pytest.mark.parametrize("kind, half", [("box", 0.125), ("cylinder", 0.5), ("hull", 0.05)])
def test_a_heavy_load_rests_on_light_ones(physsim, mass, layers, kind, half):
    """Each contact may yield by 2.5 mm."""
    physsim.log({"frames": 240, "bodies": [floor()] + pile(kind, half, layers, mass), "expect": [
        {"body": "heavy", "position": [0, (2 * layers + 1) * half, 0],
         "tolerance": 0.0025 * (layers + 1), "asleep": True}]})


@pytest.mark.parametrize("count, gap", [(3, 0), (40, 0.005), (150, 0)])
@pytest.mark.parametrize("mass, layers", [(30, 1), (100, 2)])
def test_an_idle_row_changes_no_landing(physsim, count, gap, mass, layers):
    def heights(*idle):
        bodies = [GROUNDS["box"], *idle] + pile("box", 0.25, layers, mass, 0.3, velocity=[0, -8, 0])
        log = physsim.log({"bodies": bodies, "log": {"states": 1, "bodies": ["heavy"]}})
        return [state["position"][1] for state in of_type(log, "state")]

    row = dynamic("idle", [0.375 + gap, 0.125, 0], shape("box", 0.125),
                  grid={"count": [count, 1, 1], "step": [0.25 + gap, 0, 0]})
    assert heights(row) == pytest.approx(heights(), abs=0.005)


@pytest.mark.parametrize("plank, crate, height", [(2, 200, 2), (20, 2000, 1), (20, 50, 8),
                                                  (5, 500, 0.3)])
def test_a_landing_spares_a_rolling_ball(physsim, plank, crate, height):
    physsim.log({"frames": 100, "bodies": [
        floor(), dynamic("plank", [0, 0.1, 0], box(4, 0.1, 1), mass=plank),
        dynamic("ball", [-3, 0.3, 0.7], sphere(0.1), velocity=[2, 0, 0],
                angular_velocity=[0, 0, -20], mass=0.45),
        dynamic("crate", [1, 0.5 + height, -0.3], shape("box", 0.3), mass=crate),
    ], "expect": [always("ball", velocity=[2, None, 0], tolerance=0.1),
                  always("ball", position=[None, 0.3, None], tolerance=0.02)]})


@pytest.mark.parametrize("mass", [1, 50, 1000])
@pytest.mark.parametrize("prop", ["slab", "legs", "rollers", "balls"])
def test_a_wide_load_rests_on_light_props(physsim, mass, prop):
    grid = {"slab": [1, 1, 1], "rollers": [2, 1, 1]}.get(prop, [2, 1, 2])
    collider = {"slab": box(1, 0.1, 1), "legs": box(0.05, 0.1, 0.05), "balls": sphere(0.1),
                "rollers": {"shape": "cylinder", "radius": 0.1, "half_height": 0.8,
                            "rotation": {"axis": [1, 0, 0], "degrees": 90}}}[prop]
    physsim.log({"frames": 180, "bodies": [
        floor(), dynamic("prop", [0.6 - 0.6 * grid[0], 0.1, 0.6 - 0.6 * grid[2]], collider,
                         grid={"count": grid, "step": [1.2, 0, 1.2]}),
        dynamic("load", [0.1, 0.5, 0.05], box(0.8, 0.3, 0.8), mass=mass),
    ], "expect": [{"body": "load", "position": [0.1, 0.5, 0.05], "tolerance": 0.005,
                   "asleep": True}]})


@pytest.mark.parametrize("mass, count", [(1, 10), (100, 1), (100, 5), (1000, 2)])
@pytest.mark.parametrize("speed", [2, 15])
def test_a_heavy_ram_takes_light_crates_along(physsim, mass, count, speed):
    """With no friction or restitution they all end at one speed, and none is inside another."""
    shared = speed * mass / (mass + count)
    cube = shape("box", 0.25, friction=0)
    physsim.log({"bodies": [
        floor(), dynamic("ram", [-0.6, 0.25, 0], cube, mass=mass, velocity=[speed, 0, 0]),
        dynamic("crate", [0, 0.25, 0], cube, grid={"count": [count, 1, 1], "step": [0.5, 0, 0]}),
    ], "expect": [always("crate-0", relative_to="ram", position=[{"min": 0.43}, None, None])] + [
        {"body": name, "velocity": [shared, 0, 0], "tolerance": 0.02 * speed}
        for name in ("ram", "crate-*")]})


@pytest.mark.parametrize("mass, speed", [(20, 3), (500, 10)])
@pytest.mark.parametrize("count", [1, 4])
def test_a_heavy_ram_stops_at_crates_against_a_wall(physsim, mass, speed, count):
    cube = shape("box", 0.25, friction=0)
    physsim.log({"bodies": [
        floor(), dynamic("ram", [-0.6, 0.25, 0], cube, mass=mass, velocity=[speed, 0, 0]),
        dynamic("crate", [0, 0.25, 0], cube, grid={"count": [count, 1, 1], "step": [0.5, 0, 0]}),
        static("wall", [0.5 * count + 0.25, 1, 0], box(0.5, 1, 2)),
    ], "expect": [always("ram", position=[{"max": -0.43}, None, None]),
                  always("ram", 15, speed={"max": 0.3})]})


@pytest.mark.parametrize("kind, half, count, stagger", [
    ("box", 0.5, 20, 0.02), ("box", 0.05, 12, 0.1), ("cylinder", 0.25, 10, 0.05),
    ("hull", 0.25, 15, 0.05), ("mesh", 0.25, 6, 0.1)])
@pytest.mark.parametrize("gap", [0, 0.02])
def test_an_untidy_column_settles(physsim, kind, half, count, stagger, gap):
    cubes = [dynamic(f"c{i}", heading(137 * i, stagger * half, (2 * i + 1) * half + gap * i * half),
                     shape(kind, half), rotation={"axis": [0, 1, 0], "degrees": 7 * i})
             for i in range(count)]
    physsim.log({"frames": 600, "bodies": [floor()] + cubes, "expect": [
        {"body": cubes[-1]["name"], "position": [0, (2 * count - 1) * half, 0], "asleep": True,
         "tolerance": 0.04 * count * half}]})


@pytest.mark.parametrize("count", [2, 4, 8])
@pytest.mark.parametrize("share", [0.9, 1.1])
def test_an_overhang_stands_up_to_its_harmonic_limit(physsim, count, share):
    """The nth book from the top can reach 1 / 2n of its length past what it lies on."""
    books = [dynamic(f"book{n}", [sum(0.5 * share / k for k in range(n, count + 1)) - 0.5,
                                  0.1 * (count - n) + 0.05, 0], box(0.5, 0.05, 0.3))
             for n in range(count, 0, -1)]
    physsim.log({"frames": 180, "bodies": [static("table", [-2, -0.5, 0], box(2, 0.5, 2))] + books,
                 "expect": [{"body": "book1", "tolerance": 0.02, "position": books[-1]["position"]
                             if share < 1 else [None, {"max": -0.5}, None]}]})


@pytest.mark.parametrize("count, mass, rise", [(1, 1, 8), (5, 1, 3), (2, 100, 3), (5, 1, -3)])
def test_a_stack_rides_a_lift(physsim, count, mass, rise):
    bodies = [floor() | {"type": "kinematic"}] + pile("box", 0.25, count, mass)
    physsim.log({"frames": 120, "bodies": [body | {"velocity": [1, rise, 0]} for body in bodies],
                 "expect": [events("collision_exit", "*", "*", 0), always(
                     "heavy", relative_to="floor", position=[0, 0.5 * count + 0.75, 0],
                     tolerance=0.01)]})


@pytest.mark.parametrize("count", [1, 40, 600])
@pytest.mark.parametrize("action", ["roll", "slide", "bounce", "swing", "topple"])
def test_crates_elsewhere_on_a_deck_change_nothing(physsim, count, action):
    body = {
        "roll": dynamic("body", [-4, 0.3, -2], sphere(0.1), velocity=[2, 0, 0]),
        "slide": dynamic("body", [-4, 0.3, -2], shape("box", 0.1), velocity=[5, 0, 0]),
        "bounce": dynamic("body", [-4, 0.8, -2], sphere(0.1, restitution=0.8)),
        "swing": dynamic("body", [-3, 2, -2], sphere(0.1), mass=20),
        "topple": dynamic("body", [-4, 0.7, -2], box(0.05, 0.5, 0.2), angular_velocity=[0, 0, 3]),
    }[action]
    rod = {"type": "distance", "a": "body", "b": "deck", "anchor_b": [-4, 2, -2]}

    def path(*idle):
        log = physsim.log({"log": {"states": 5, "bodies": ["body"]}, "bodies": [
            floor(), dynamic("deck", [0, 0.1, 0], box(8, 0.1, 8), mass=500), *idle, body,
        ], "joints": [rod] * (action == "swing")})
        return [part for state in of_type(log, "state") for part in state["position"]]

    side = math.ceil(math.sqrt(count))
    crates = dynamic("crate", [0, 0.3, 0], shape("box", 0.1),
                     grid={"count": [side, 1, side], "step": [0.3, 0, 0.3]})
    assert path(crates) == pytest.approx(path(), abs=0.01)


@pytest.mark.parametrize("count", [3, 4, 6])
def test_a_stack_of_tables_comes_to_rest_without_sleep(physsim, count):
    parts = [box(0.6, 0.025, 0.4, offset=[0, 0.725, 0])] + [
        box(0.03, 0.35, 0.03, offset=[x, 0.35, z]) for x in (-0.5, 0.5) for z in (-0.3, 0.3)]
    places = [[0.01 * (i % 2), 0.75 * i, 0] for i in range(count)]
    physsim.log({"frames": 480, "world": {"sleep": False}, "bodies": [floor()] + [
        {"name": f"t{i}", "type": "dynamic", "position": place, "colliders": parts, "mass": 10}
        for i, place in enumerate(places)
    ], "expect": [always(f"t{count - 1}", 420, speed=within(0, 0.001)),
                  {"body": f"t{count - 1}", "position": places[-1], "tolerance": 0.005}]})


@pytest.mark.parametrize("count, half", [(3, 1), (5, 0.05), (8, 0.25)])
@pytest.mark.parametrize("share", [0.8, 1.1])
def test_a_column_on_a_slope_stands_while_its_weight_is_over_its_foot(physsim, count, half, share):
    """That is until the slope's tangent is 1 / count."""
    angle, top = math.atan(share / count), half * (2 * count - 1)
    gravity = [9.81 * math.sin(angle), -9.81 * math.cos(angle), 0]
    physsim.log({"frames": 400, "world": {"gravity": gravity}, "bodies": [
        static("ground", [0, -1, 0], box(20, 1, 20, friction=1)),
        *[dynamic(f"c{i}", [0, half * (2 * i + 1), 0], box(half, half, half, friction=1))
          for i in range(count)],
    ], "expect": [{"body": f"c{count - 1}", "position": [
        None, {"min": 0.99 * top} if share < 1 else {"max": 0.7 * top}, None]}]})


@pytest.mark.parametrize("stones, thickness", [(9, 0.15), (15, 0.125), (25, 0.2), (15, 0.08)])
def test_an_arch_stands_if_it_is_thick_enough(physsim, stones, thickness):
    """A semicircle needs 0.1075 of its radius (Milankovitch 1907). This one's is 2 m."""
    def stone(i):
        points = [[r * math.cos(angle), r * math.sin(angle), z]
                  for r in (2 - thickness, 2 + thickness) for z in (-0.3, 0.3)
                  for angle in (math.pi * i / stones, math.pi * (i + 1) / stones)]
        return dynamic(f"s{i}", [0, 0, 0], {"shape": "hull", "points": points, "friction": 1})

    keystone = {"body": f"s{stones // 2}"}
    physsim.log({"frames": 600, "bodies": [
        static("ground", [0, -1, 0], box(20, 1, 20, friction=1)), *map(stone, range(stones)),
    ], "expect": [keystone | {"position": [0, 0, 0], "tolerance": 0.04} if thickness > 0.1075 else
                  keystone | {"position": [None, {"max": -0.5}, None]}]})
