"""What the page draws and says of shapes that change, surfaces, wheels, joints and hits."""

import math

import pytest
from driver import ball, box, floor, of_type, sphere, weightless
from test_view_page import chromium, picture, pixel, reopen, show, state_of

__all__ = ["chromium", "show"]  # Fixtures.

ABOVE = "camera=0,12,0.001&target=0,0,0"
AHEAD = "camera=0,0,12&target=0,0,0"

FIELD_OF_VIEW = math.radians(38)


def look(page, frame, camera=ABOVE, more=""):
    page.evaluate(f'location.hash = "#frame={frame}&{camera}{more}"')
    page.wait_for(f'document.getElementById("frame").value === "{frame}"')


def is_drawn(page, right, up):
    """Whether anything covers a point of the plane through the origin that faces the camera."""
    view = page.boxes("#view")[0]
    metres = 24 * math.tan(FIELD_OF_VIEW / 2)
    across = right / metres * view["height"] / view["width"]
    return pixel(page, 0.5 + across, 0.5 - up / metres) is not None


def test_tapered_shapes_have_their_outlines(show):
    cone = {"shape": "cylinder", "radius": 1, "radius_top": 0, "half_height": 1}
    pear = {"shape": "capsule", "radius": 0.3, "radius_top": 1, "half_height": 1}
    change = {"frame": 1, "do": "set", "collider": "it", "geometry": pear}
    page = show(weightless({"name": "it", "collider": cone}, script=[change]))
    places = [(0.8, -0.9), (0.8, 0.9), (0, 1.8), (0, -1.2), (0, -1.5)]
    look(page, 0, AHEAD)
    assert [is_drawn(page, *place) for place in places] == [True, False, False, False, False]
    look(page, 1, AHEAD)
    assert [is_drawn(page, *place) for place in places] == [False, True, True, True, False]


def test_a_heightfield_has_each_frames_holes(show):
    heights = [[None if (row, column) == (3, 1) else 0 for column in range(7)] for row in range(7)]
    field = {"shape": "heightfield", "heights": heights}

    def patch(frame, column, height):
        change = {"row": 3, "column": column, "heights": [[height]]}
        return {"frame": frame, "do": "set", "collider": "land", "patch": change}

    # Edits in one frame free their meshes at once, so later ones may have the same addresses.
    script = [patch(1, 5, None), patch(2, 1, 0), patch(2, 3, None), patch(2, 5, 0), patch(3, 3, 0)]
    page = show(
        weightless({"name": "land", "position": [-3, 0, -3], "collider": field}, script=script)
    )
    for frame, holes in (3, []), (0, [-2]), (2, [0]), (1, [-2, 2]), (3, []):
        look(page, frame)
        assert [x for x in (-2, 0, 2) if not is_drawn(page, x + 0.4, 0.3)] == holes


def test_an_edit_costs_the_page_only_what_it_changes(physsim):
    heights = [[math.sin(row * column) for column in range(60)] for row in range(60)]
    land = {"name": "land", "collider": {"shape": "heightfield", "heights": heights}}
    sizes = []
    for frames in 1, 41:
        digs = [
            {"frame": i, "do": "set", "collider": "land"}
            | {"patch": {"row": i, "column": i, "heights": [[-1]]}}
            for i in range(frames)
        ]
        physsim.write("scene.json", weightless(land, frames=frames, script=digs))
        sizes.append(len(physsim("view", "scene.json", "-o", "-").stdout))
    assert sizes[1] - sizes[0] < 40 * 300


def test_a_disabled_body_is_see_through_and_listed(show):
    script = [{"frame": i, "do": "set", "body": "ball", "enabled": i == 2} for i in (1, 2)]
    page = show(weightless(ball("ball"), script=script))
    assert page.texts(".event .kind") == ["disable", "enable"]
    look(page, 1, AHEAD)
    assert 0 < pixel(page, 0.51, 0.49)[3] < 200
    page.click("#view")
    assert state_of(page)["state"] == "dynamic, disabled"
    look(page, 2, AHEAD)
    assert pixel(page, 0.51, 0.49)[3] == 255


def test_a_fluid_is_blue_and_directions_are_drawn(show):
    changes = [
        {"surface_velocity": [1, 0, 0]},
        {"surface_velocity": [0, 0, 1]},
        {"one_way": [0, 1, 0]},
        {"one_way": [1, 0, 0]},
        {"trigger": True},
        {"fluid": {"density": 1000}},
        {"fluid": {"density": 1000, "velocity": [1, 0, 0]}},
    ]
    script = [{"frame": i, "do": "set", "collider": "it", **c} for i, c in enumerate(changes, 1)]
    page = show(weightless({"name": "it", "collider": box(2, 1, 2)}, frames=7, script=script))
    pictures, colours = set(), []
    for _ in range(8):
        pictures.add(picture(page))
        colours.append(pixel(page, 0.55, 0.6))
        page.press("ArrowRight")
    assert len(pictures) == 8
    assert colours[5][1] > colours[5][2] and colours[6][2] > colours[6][1]


def test_wheels_are_drawn_and_read(show, physsim):
    wheels = [{"position": [x, -0.5, z], "radius": 0.5} for x in (-2, 2) for z in (-0.2, 0.2)]
    car = ball("car", y=1, mass=800, collider=box(1, 0.1, 0.5), vehicle={"wheels": wheels})
    scene = {"frames": 60, "bodies": [floor(), car], "log": {"wheels": ["car"]}}
    wheel = of_type(physsim.log(scene), "wheel")[-1]
    page = show(scene)
    reopen(page, physsim, "#frame=60&body=car")
    spin, compression, load = (float(state_of(page)["wheel 3"].split()[i]) for i in (0, 3, 5))
    assert spin == 0 and compression == pytest.approx(wheel["compression"], abs=1e-3)
    assert load == pytest.approx(800 * 9.81 / 4, rel=0.02)

    turned = {**car, "position": [0, 0, 0], "rotation": {"axis": [0, 0, 1], "degrees": 90}}
    page = show(weightless(turned, script=[{"frame": 2, "do": "remove", "body": "car"}]))
    look(page, 1, AHEAD)
    assert is_drawn(page, 0.8, 2) and is_drawn(page, 0.8, -2) and not is_drawn(page, 2, -0.5)
    look(page, 2, AHEAD)
    assert not is_drawn(page, 0.8, 2)


def test_generic_joints_gears_and_moved_frames_are_drawn(show):
    bodies = [ball(name, 2 * i - 2, collider=sphere(0.1)) for i, name in enumerate("abc")]
    joints = [{"name": f"{a}-axle", "type": "hinge", "a": a, "axis": [0, 0, 1]} for a in "ac"]
    gear = {"name": "teeth", "type": "gear", "joints": ["a-axle", "c-axle"], "ratio": -2}
    script = [
        {"frame": 1, "do": "join", "joint": {"name": "six", "type": "generic", "a": "b"}},
        {"frame": 2, "do": "set", "joint": "six", "linear": [None, {}, None]},
        {"frame": 3, "do": "set", "joint": "six", "angular": [None, None, {}]},
        {"frame": 4, "do": "set", "joint": "six", "frame_b": {"position": [0, 1, 0]}},
        {"frame": 5, "do": "join", "joint": gear},
    ]
    page = show(weightless(*bodies, frames=5, joints=joints, script=script))
    pictures = set()
    for frame in range(6):
        look(page, frame, AHEAD)
        pictures.add(picture(page))
    assert len(pictures) == 6
    look(page, 5, AHEAD, "&body=c")
    page.wait_for('document.getElementById("body-name").textContent === "c"')
    assert state_of(page)["gear"] == "teeth, ratio -2"


def test_the_inspector_gives_a_hits_speed_triangle_and_material(show):
    field = {"shape": "heightfield", "heights": [[0, 0], [0, 0]], "cell": [4, 4]}
    field |= {"materials": [{}, {}, {}], "triangle_materials": [0, 2]}
    ray = {"do": "raycast", "name": "ray", "origin": [1, 1, 3], "direction": [0, -1, 0]}
    scene = weightless(
        {"name": "land", "collider": field},
        ball("ball", 3, 0.6, 1, velocity=[0, -4, 0]),
        script=[ray, {"do": "point", "name": "within", "position": [3, 0.6, 1]}],
    )
    scene["world"]["hit_speed"] = 2
    page = show(scene)
    kinds = ["raycast", "point", "collision_enter", "collision_hit"]
    assert page.texts(".event .kind")[:4] == kinds
    page.click(".event .kind")
    assert state_of(page)["raycast"] == "ray\ntriangle 0, material 0"
    page.press("ArrowDown")
    assert page.text("#body-name") == "ball" and "raycast" not in state_of(page)
    state = state_of(page)
    assert state["enter"] == state["hit"] == "land at 4.000 m/s\ntriangle 1, material 2"
