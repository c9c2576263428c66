"""physsim import: what a model becomes."""

import json
import math
import struct

import pytest
from gltf import BODIES, HALVES, SQUARE, WEDGE, WEDGE_FACES, Model

ROOT_HALF = math.sqrt(0.5)
QUARTER_ABOUT_Y = [0, ROOT_HALF, 0, ROOT_HALF]
QUARTER_ABOUT_Z = [0, 0, ROOT_HALF, ROOT_HALF]
EIGHTH_ABOUT_Z = [0, 0, math.sin(math.pi / 8), math.cos(math.pi / 8)]
ASKEW = {"inertiaOrientation": EIGHTH_ABOUT_Z}


@pytest.fixture
def model():
    return Model()


@pytest.fixture
def convert(physsim, model):
    """Imports the model, which must draw exactly the given warnings."""

    def run(*warnings):
        physsim.write("model.gltf", model.gltf())
        lines = physsim("import", "model.gltf", "-o", "out.json").stderr.splitlines()
        assert len(lines) == len(warnings), lines
        for warning in warnings:
            assert any(warning in line and ": warning: " in line for line in lines), lines
        return json.loads(physsim.read("out.json"))

    return run


def holds(physsim, scene, *expect, **keys):
    physsim.log({**scene, "expect": list(expect), **keys}, "--paranoid")


def ray_finds(physsim, scene, origin, direction, distance):
    ray = {"do": "raycast", "name": "ray", "origin": origin, "direction": direction}
    holds(physsim, scene, {"query": "ray", "distance": distance}, script=[ray], frames=1)


def triangles(scene):
    mesh = scene["bodies"][0]["collider"]
    return [[tuple(mesh["vertices"][i]) for i in corners] for corners in mesh["triangles"]]


def corners(points, indices):
    return [[points[indices[at + i]] for i in range(3)] for at in range(0, len(indices), 3)]


# ---- Meshes


def test_every_container_gives_the_same_static_mesh(physsim, model, convert):
    model.node("floor", mesh=model.mesh())
    scene = convert()
    assert triangles(scene) == corners(SQUARE, HALVES) and "type" not in scene["bodies"][0]
    physsim.write("a/model.glb", model.glb())
    physsim.write("a/model.gltf", model.gltf("d%C3%A9cor/my%20data.bin"))
    physsim.write("a/décor/my data.bin", model.data)
    for name in ("a/model.glb", "a/model.gltf"):
        assert json.loads(physsim("import", name).stdout)["bodies"] == scene["bodies"]


@pytest.mark.parametrize(
    "mode, expected", [(4, [0, 1, 2]), (5, [0, 1, 2, 1, 3, 2]), (6, [0, 1, 2, 0, 2, 3])]
)
@pytest.mark.parametrize("code", [None, "B", "H", "I"])
def test_lists_strips_and_fans(model, convert, mode, expected, code):
    points = SQUARE[:3] if mode == 4 else SQUARE
    if code:
        backwards = model.accessor(range(len(points))[::-1], code)
        model.node(mesh=model.mesh(points[::-1], backwards, mode=mode))
    else:
        model.node(mesh=model.mesh(points, None, mode=mode))
    assert triangles(convert()) == corners(points, expected)


@pytest.mark.parametrize(
    "code, extreme, normalized",
    [("b", -128, -1), ("B", 51, 0.2), ("h", -32767, -1), ("H", 65535, 1)],
)
@pytest.mark.parametrize("normalize", [False, True])
def test_component_types_and_strides(model, convert, code, extreme, normalized, normalize):
    points = [tuple(extreme * x for x in point) for point in SQUARE]
    model.node(mesh=model.mesh(model.accessor(points, code, 16, normalized=normalize)))
    size = normalized if normalize else extreme
    assert triangles(convert()) == corners([tuple(size * x for x in p) for p in SQUARE], HALVES)


@pytest.mark.parametrize("over_zeros", [False, True])
def test_sparse_accessors(model, convert, over_zeros):
    sparse = {
        "count": 2,
        "indices": {"bufferView": model.view(bytes([1, 2])), "componentType": 5121},
        "values": {"bufferView": model.view(struct.pack("<6f", 5, 0, 0, 0, 7, 0))},
    }
    positions = model.accessor([(1, 1, 1)] * 3, "f", sparse=sparse)
    if over_zeros:
        del model.json["accessors"][positions]["bufferView"]
    model.node(mesh=model.mesh(positions, None))
    assert triangles(convert()) == [[(0, 0, 0) if over_zeros else (1, 1, 1), (5, 0, 0), (0, 7, 0)]]


def test_morph_weights_apply(model, convert):
    mesh = model.mesh(targets=[{"POSITION": model.accessor([(0, 4, 0)] * 4, "f")}])
    model.node(mesh=mesh, weights=[0.5])
    assert triangles(convert()) == corners([(x, 2, z) for x, _, z in SQUARE], HALVES)


def test_a_geometry_node_brings_its_children_but_not_its_own_place(physsim, model, convert):
    lid = model.node(mesh=model.mesh(), translation=[0, 2, 0])
    source = model.node(mesh=model.mesh(), translation=[50, 50, 50], children=[lid])
    user = model.node(collider={"geometry": {"node": source, "convexHull": True}}, scale=[1, 3, 1])
    model.json["scenes"] = [{"nodes": [user]}]
    scene = convert("nodes[1]: its own transform is left out")
    assert scene["bodies"][0]["collider"]["shape"] == "hull"
    ray_finds(physsim, scene, [0.5, 10, 0.5], [0, -1, 0], 4)


def test_a_flat_hull_becomes_a_mesh(model, convert):
    model.node(mesh=model.mesh(), collider={"geometry": {"node": 0, "convexHull": True}})
    assert triangles(convert("flat")) == corners(SQUARE, HALVES)


# ---- Transforms and shapes


@pytest.mark.parametrize(
    "parent",
    [
        {"translation": [10, 0, 0], "rotation": QUARTER_ABOUT_Z, "scale": [2, -3, 1]},
        {"matrix": [0, 2, 0, 0, 3, 0, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]},
    ],
)
def test_a_mirrored_hierarchy(physsim, model, convert, parent):
    child = model.node(mesh=model.mesh(WEDGE, WEDGE_FACES), translation=[0, 1, 0])
    model.node(children=[child], **parent)
    # The wedge is at (13, 0, 0), and reaches 3 along x, 2 along y and 1 along z.
    ray_finds(physsim, convert(), [20, 0.5, 0.25], [-1, 0, 0], 20 - 14.5)


def test_a_sheared_box_becomes_an_exact_hull(physsim, model, convert):
    child = model.node(collider=model.shape(), rotation=EIGHTH_ABOUT_Z)
    model.node(children=[child], scale=[4, 1, 1])
    ray_finds(physsim, convert(), [10, 0.2, 0], [-1, 0, 0], 10 - 4 * (ROOT_HALF - 0.2))


@pytest.mark.parametrize(
    "kind, sizes, scale, expected",
    [
        ("box", {"size": [1, 2, 4]}, [1, -2, 3], {"half_extents": [0.5, 2, 6]}),
        ("sphere", {}, [-2, 2, 2], {"radius": 1}),
        ("capsule", {"height": 1}, [2, 2, 2], {"radius": 0.5, "half_height": 1}),
        ("cylinder", {}, [2, 8, -2], {"radius": 0.5, "half_height": 2}),
    ],
)
def test_implicit_shapes(model, convert, kind, sizes, scale, expected):
    model.node("it", collider=model.shape(kind, **sizes), scale=scale)
    assert convert()["bodies"] == [{"name": "it", "collider": {"shape": kind, **expected}}]


@pytest.mark.parametrize(
    "kind, bottom, top, scale, height, reach",
    [
        ("cylinder", 1, 0, [1, -1, 1], 0.5, 0.25),
        ("cylinder", 0, 1, [2, 4, 2], 2, 1.5),
        ("capsule", 1, 0.5, [2, 2, 2], -3, math.sqrt(3)),
        ("capsule", 0.5, 3, [1, 1, 1], 1, 3),
    ],
)
def test_tapered_shapes(physsim, model, convert, kind, bottom, top, scale, height, reach):
    sizes = {"height": 2, "radiusBottom": bottom, "radiusTop": top}
    model.node(collider=model.shape(kind, **sizes), scale=scale)
    scene = convert()
    assert scene["bodies"][0]["collider"]["shape"] == kind
    ray_finds(physsim, scene, [5, height, 0], [-1, 0, 0], 5 - reach)


@pytest.mark.parametrize("kind, radius", [("sphere", 0.5), ("cylinder", 0.25), ("capsule", 0.25)])
def test_round_shapes_that_are_stretched_become_hulls(physsim, model, convert, kind, radius):
    model.node(collider=model.shape(kind), scale=[3, 1, 1])
    ray_finds(physsim, convert("becomes a convex hull"), [5, 0, 0], [-1, 0, 0], 5 - 3 * radius)


@pytest.mark.parametrize(
    "sizes, warnings",
    [({}, ["cut off"]), ({"sizeX": 4, "sizeZ": 4, "doubleSided": True}, [])],
)
def test_planes(physsim, model, convert, sizes, warnings):
    model.node(collider=model.shape("plane", **sizes), rotation=QUARTER_ABOUT_Z)
    ray_finds(physsim, convert(*warnings), [-3, 1.5, 1], [1, 0, 0], 3)


def test_a_one_sided_plane_blocks_only_from_its_front(physsim, model, convert):
    sheet = model.node(collider=model.shape("plane", sizeX=8, sizeZ=8), rotation=QUARTER_ABOUT_Z)
    model.node(children=[sheet], motion={"isKinematic": True}, rotation=QUARTER_ABOUT_Y)
    for name, side in ("front", 1), ("back", -1):
        motion = {"linearVelocity": [0, 0, -4 * side], "gravityFactor": 0}
        place = [2 * side, 0, 2 * side]
        model.node(name, motion=motion, collider=model.shape("sphere"), translation=place)
    stopped = {"body": "front", "position": [2, 0, 0.5], "tolerance": 0.01}
    holds(physsim, convert(), stopped, {"body": "back", "position": [-2, 0, 2]}, frames=60)


def test_a_hierarchy_of_any_depth(model, convert):
    model.node(collider=model.shape())
    for child in range(20000):
        model.node(children=[child], translation=[0.5, 0, 0])
    assert convert()["bodies"][0]["position"] == [10000, 0, 0]


# ---- Bodies


def test_a_compound_ends_at_the_next_motion(model, convert):
    wheel = model.node("wheel", collider=model.shape(), translation=[1, 0, 0])
    lamp = model.node("lamp", trigger=model.shape("sphere"))
    cargo = model.node("cargo", motion={}, collider=model.shape(), translation=[0, 0, 1])
    parts = {"children": [wheel, lamp, cargo], "scale": [2, 2, 2], "rotation": QUARTER_ABOUT_Y}
    model.node("cart", motion={"mass": 7}, **parts)
    loose, cart = convert()["bodies"]
    assert loose["position"] == pytest.approx([2, 0, 0]) and loose["density"] == 1000
    assert cart["mass"] == 7 and [c["name"] for c in cart["colliders"]] == ["wheel", "lamp"]
    assert cart["colliders"][0]["offset"] == [2, 0, 0]
    assert [c.get("trigger") for c in cart["colliders"]] == [None, True]


def test_a_static_compound_trigger_is_one_body(model, convert):
    parts = [model.node(trigger=model.shape(), translation=[x, 0, 0]) for x in (0, 1)]
    model.node("gate", children=parts, trigger={"nodes": parts})
    (gate,) = convert()["bodies"]
    assert gate["name"] == "gate" and [c["trigger"] for c in gate["colliders"]] == [True, True]


def test_velocities_are_in_the_nodes_space(model, convert):
    motion = {"linearVelocity": [0, 0, 2], "angularVelocity": [1, 0, 0], "gravityFactor": -1}
    model.node(children=[model.node(motion=motion)], rotation=QUARTER_ABOUT_Y, scale=[3, 3, 3])
    (body,) = convert()["bodies"]
    assert body["velocity"] == pytest.approx([2, 0, 0]) and body["gravity_scale"] == -1
    assert body["angular_velocity"] == pytest.approx([0, 0, -1])


@pytest.mark.parametrize(
    "motion, key, value, warnings",
    [
        ({"isKinematic": True}, "type", "kinematic", []),
        ({"mass": 0}, "type", "kinematic", []),
        ({"mass": 0, "inertiaDiagonal": [0, 0, 0]}, "type", "kinematic", []),
        ({"mass": 0, "inertiaDiagonal": [1, 1, 1]}, "lock_position", True, []),
        ({"inertiaDiagonal": [0, 0, 0]}, "lock_rotation", True, []),
        ({"inertiaDiagonal": [0, 1, 0]}, "lock_rotation", [True, False, True], []),
        ({"inertiaDiagonal": [0, 1, 2]}, "lock_rotation", [True, False, False], ["world's axis"]),
        ({"inertiaDiagonal": [0, 1, 2], **ASKEW}, "inertia", [3, 1, 2], ["the sum"]),
        ({"inertiaDiagonal": [0, 1, 0], **ASKEW}, "inertia", [1000, 1, 1000], ["a thousand"]),
        ({"inertiaDiagonal": [0, 1, 0], "angularVelocity": [1, 0, 0]}, "type", "dynamic", ["lost"]),
        ({"inertiaOrientation": QUARTER_ABOUT_Y}, "type", "dynamic", ["no inertiaDiagonal"]),
    ],
)
def test_mass_properties(model, convert, motion, key, value, warnings):
    model.node(motion=motion, collider=model.shape())
    assert convert(*warnings)["bodies"][0][key] == value


def test_a_torque_meets_the_inertia_along_its_turned_axes(physsim, model, convert):
    inertia = {"inertiaDiagonal": [2, 3, 4], "inertiaOrientation": QUARTER_ABOUT_Z}
    model.node("top", motion=inertia, collider=model.shape(), rotation=QUARTER_ABOUT_Y)
    twist = {"do": "torque", "body": "top", "value": [0, 60, 0]}
    spins = {"body": "top", "angular_velocity": [0, 1 / 2, 0]}
    holds(physsim, convert(), spins, script=[twist], frames=1)


def test_a_body_turns_about_its_centre_of_mass(physsim, model, convert):
    motion = {"centerOfMass": [0.5, 0, 0], "angularVelocity": [0, 0, math.pi], "gravityFactor": 0}
    model.node("top", motion=motion, collider=model.shape(), scale=[2, 2, 2])
    holds(physsim, convert(), {"body": "top", "position": [2, 0, 0], "tolerance": 0.01}, frames=60)


def test_an_open_mesh_takes_no_density(model, convert):
    model.node(mesh=model.mesh(), motion={}, collider={"geometry": {"node": 0}})
    assert "density" not in convert()["bodies"][0]


@pytest.mark.parametrize(
    "ours, theirs, combined",
    [
        ("average", "minimum", 0.5),
        ("minimum", "maximum", 0.2),
        ("multiply", "maximum", 0.8),
        ("multiply", None, 0.16),
    ],
)
def test_combine_modes(physsim, model, convert, ours, theirs, combined):
    def material(value, mode):
        modes = {"frictionCombine": mode, "restitutionCombine": mode} if mode else {}
        return model.material(dynamicFriction=value, restitution=value, **modes)

    ground = model.shape(size=[40, 1, 40]) | material(0.2, theirs)
    model.node(collider=ground, translation=[0, -0.5, 0])
    slab = model.shape(size=[1, 0.2, 1]) | material(0.8, ours)
    model.node("slab", motion={"linearVelocity": [9, 0, 0]}, collider=slab, translation=[0, 0.1, 0])
    falling = {"linearVelocity": [0, -5, 0], "gravityFactor": 0}
    ball = model.shape("sphere") | material(0.8, ours)
    model.node("ball", motion=falling, collider=ball, translation=[0, 1, 5])
    slides = {"body": "slab", "speed": 9 - 9.81 * combined / 2, "tolerance": 0.02}
    bounces = {"body": "ball", "velocity": [0, 5 * combined, 0], "tolerance": 0.02}
    holds(physsim, convert(), slides, bounces, frames=30)


def test_filters(physsim, model, convert):
    ground = model.filter(collisionSystems=["ground", "level"])
    model.node(collider=model.shape(size=[40, 1, 40]) | ground)
    filters = {
        "rests-plain": {},
        "rests-asks": model.filter(collideWithSystems=["level", "ground", "water"]),
        "rests-shuns-part": model.filter(notCollideWithSystems=["level"]),
        "falls-asks-part": model.filter(collideWithSystems=["level"]),
        "rests-shuns": model.filter(notCollideWithSystems=["water"]),
        "falls-asks": model.filter(collideWithSystems=["water"]),
        "falls-shuns": model.filter(notCollideWithSystems=["ground", "level"]),
    }
    for x, (name, chosen) in enumerate(filters.items()):
        model.node(name, motion={}, collider=model.shape() | chosen, translation=[2 * x, 1, 0])
    falls = {"body": "falls-*", "position": [None, {"max": -1}, None]}
    holds(physsim, convert(), {"body": "rests-*", "grounded": True}, falls, frames=60)


def test_a_ground_in_two_systems_holds_bodies_that_it_asks_for(physsim, model, convert):
    both = model.filter(collisionSystems=["red", "blue"], collideWithSystems=["red", "blue"])
    model.node(collider=model.shape(size=[40, 1, 40]) | both)
    for height, name in enumerate(("red", "blue")):
        own = model.filter(collisionSystems=[name], collideWithSystems=[name])
        model.node(name, motion={}, collider=model.shape() | own, translation=[0, 1 + height, 0])
    rests = [{"body": name, "position": [0, 1, 0], "tolerance": 0.01} for name in ("red", "blue")]
    holds(physsim, convert(), *rests, frames=60)


def test_more_systems_than_layers(model, convert):
    for name in map(str, range(32)):
        own = model.filter(collisionSystems=[name], notCollideWithSystems=[name])
        model.node(collider=model.shape() | own)
    convert("collisionFilters[31]: no layer is left")


def test_dynamic_friction_has_its_own_default(model, convert):
    model.node(collider=model.shape() | model.material(staticFriction=0.05))
    assert convert("staticFriction")["bodies"][0]["collider"]["friction"] == 0.6


def test_each_instance_is_placed_within_its_node(physsim, model, convert):
    mesh = model.mesh([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [0, 1, 2])
    attributes = {
        "TRANSLATION": model.accessor([(10, 0, 0), (20, 1, 0)], "f"),
        "ROTATION": model.accessor([(0, 0, 0, 1), (0, 1, 0, 0)], "f", type="VEC4"),
        "SCALE": model.accessor([(1, 1, 1), (4, 4, 4)], "f"),
    }
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    model.node(mesh=mesh, translation=[0, 2, 0], extensions=instancing)
    model.json["extensionsRequired"] = list(instancing)
    scene = convert()
    ray_finds(physsim, scene, [10.25, 5, 0.25], [0, -1, 0], 3)
    ray_finds(physsim, scene, [18.5, 5, -1.5], [0, -1, 0], 2)
    ray = {"do": "raycast", "name": "ray", "origin": [0.25, 5, 0.25], "direction": [0, -1, 0]}
    holds(physsim, scene, {"query": "ray", "count": 0}, script=[ray], frames=1)


def test_required_extensions_that_change_no_shape_are_left_out(model, convert):
    model.node(collider=model.shape())
    model.json["extensionsRequired"] = ["KHR_lights_punctual", "KHR_draco_mesh_compression"]
    assert len(convert("KHR_lights_punctual", "KHR_draco")["bodies"]) == 1


def test_escapes_that_a_scene_refuses_do_not_stop_a_model(model, convert):
    model.node("a\0b", collider=model.shape(), extras={"fbx": "Cube\0\1Model \ud800"})
    assert [body["name"] for body in convert()["bodies"]] == ["a\ufffdb"]


def test_names_are_made_valid_and_unique(model, convert):
    for name in ("a", "a-2", "a", "$x*\n", "", "é"):
        model.node(name, collider=model.shape())
    bodies = convert('named "a-3"', 'named "_x__"')["bodies"]
    assert [body["name"] for body in bodies] == ["a", "a-2", "a-3", "_x__", "node-4", "é"]


def test_what_is_left_out_is_named(model, convert):
    model.node("rock", collider=model.shape() | {"sticky": True})
    model.node("grass", mesh=model.mesh())
    model.node("hidden", collider=model.shape(), scale=[0, 0, 0])
    model.node("ring", collider=model.shape("torus"))
    model.node("wire", collider={"geometry": {"mesh": model.mesh(mode=1)}})
    model.node("spare", collider=model.shape())
    model.json |= {
        "scenes": [{"nodes": [0, 1, 2, 3, 4]}, {"name": "menu"}],
        "animations": [{"name": "wave"}],
        "skins": [{}],
        "cameras": [{}],
        "extensionsUsed": [BODIES, "EXT_other"],
    }
    named = "sticky grass hidden torus wire lines spare menu wave skins[0] cameras EXT_other"
    assert [body["name"] for body in convert(*named.split())["bodies"]] == ["rock"]


# ---- Joints


def limit(kind, axes, low=0, high=0):
    return {f"{kind}Axes": axes, "min": low, "max": high}


PINNED = limit("linear", [0, 1, 2])
UNTURNED = limit("angular", [0, 1, 2])
HINGE = [PINNED, limit("angular", [0, 1])]
SLIDER = [limit("linear", [1, 2]), UNTURNED]


def join(model, limits, drives=(), on_block=False, motion=None, **place):
    """Joins the world's origin and a weightless unit cube of mass 2. One of them has the joint."""
    index = model.add("physicsJoints", {"limits": limits, "drives": list(drives)}, BODIES)
    joint = {"joint": {"joint": index, "connectedNode": 0 if on_block else 1}}
    motion = {"mass": 2, "gravityFactor": 0, **(motion or {})}
    model.node("link", **({} if on_block else joint))
    model.node("block", motion=motion, collider=model.shape(), **place, **joint if on_block else {})


CONE = limit("angular", [1, 2], 0, math.pi / 4)
FREE = [{}, {}, {}]


@pytest.mark.parametrize(
    "limits, expected, warnings",
    [
        ([PINNED, UNTURNED], [{"type": "fixed"}], []),
        ([limit("linear", [axis]) for axis in range(3)], [{"type": "ball"}], []),
        (HINGE, [{"type": "hinge", "axis": [0, 0, 1]}], []),
        (SLIDER + [limit("linear", [0], -1, 2)], [{"type": "slider", "limits": [-1, 2]}], []),
        (SLIDER + [limit("linear", [0, 1, 2], 0, 2)], [{"type": "slider", "limits": [-2, 2]}], []),
        ([limit("linear", [0, 1, 2], 0, 3)], [{"type": "distance", "limits": [0, 3]}], []),
        ([PINNED, CONE, limit("angular", [0])], [{"cone": 45, "limits": [0, 0]}], []),
        (
            [PINNED, limit("angular", [1]), limit("angular", [2], -math.pi / 6, math.pi / 3)],
            [{"type": "generic", "angular": [{}, None, {"limits": [-30, 60]}]}],
            [],
        ),
        (
            [PINNED, CONE, limit("angular", [1], 0, math.pi / 6)],
            [{"cone": 45}, {"linear": FREE, "angular": [{}, {"limits": [0, 30]}, {}]}],
            [],
        ),
        (
            [limit("linear", [0, 1, 2], 0, 1), limit("angular", [0])],
            [{"linear": FREE, "angular": [None, {}, {}]}, {"name": "link-distance"}],
            [],
        ),
        ([], [{"linear": FREE, "angular": FREE}], []),
        ([CONE], [{"angular": [{}] + [{"limits": [-45, 45]}] * 2}], ["each of its axes"]),
        (SLIDER + [limit("linear", [0], 0, 1) | {"stiffness": 5}], [{}], ["the limit is hard"]),
        (SLIDER + [limit("linear", [1], 1, 2)], [{"type": "slider"}], ["contradicts"]),
    ],
)
def test_joint_types(model, convert, limits, expected, warnings):
    join(model, limits)
    joints = convert(*warnings)["joints"]
    assert len(joints) == len(expected)
    assert [{key: joint[key] for key in keys} for joint, keys in zip(joints, expected)] == expected


@pytest.mark.parametrize(
    "limits, velocity, spin",
    [
        ([limit("linear", [1, 2]), limit("angular", [1, 2])], [1, 0, 0], [3, 0, 0]),
        ([limit("linear", [1]), limit("angular", [0, 2])], [1, 0, 1], [0, 3, 0]),
        ([limit("linear", [1])], [1, 0, 1], [3, 3, 3]),
    ],
    ids=["cylindrical", "planar", "on a plane"],
)
def test_a_joint_leaves_what_it_does_not_limit(physsim, model, convert, limits, velocity, spin):
    join(model, limits, motion={"linearVelocity": [1, 1, 1], "angularVelocity": [3, 3, 3]})
    moves = {"position": velocity, "velocity": velocity, "angular_velocity": spin}
    holds(physsim, convert(), {"body": "block", "tolerance": 0.02, **moves}, frames=60)


def test_travel_is_measured_in_the_joint_nodes_frame(physsim, model, convert):
    # A rail that turns about z at the origin, and slides only along its own x.
    limits = [limit("linear", [1, 2]), limit("angular", [0, 1])]
    drive = {"type": "linear", "axis": 0, "positionTarget": -1, "stiffness": 200, "damping": 40}
    join(model, limits, [drive], on_block=True, rotation=QUARTER_ABOUT_Z)
    holds(physsim, convert(), {"body": "block", "position": [0, 1, 0], "tolerance": 0.01})


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("kind", ["linear", "angular"])
def test_a_mirror_turns_a_joints_axes_with_it(physsim, model, convert, kind, axis):
    others = [limit(kind, [i for i in range(3) if i != axis]), limit(kind, [axis], 0, 0.5)]
    drive = {"type": kind, "axis": axis, "velocityTarget": 2, "damping": 100}
    join(model, others + [UNTURNED if kind == "linear" else PINNED], [drive])
    model.node(children=[0, 1], scale=[1, 1, -1])
    mirrored = [(i == axis) * (-1 if i == 2 else 1) for i in range(3)]
    turn = [-x * math.sin(0.25) for x in mirrored] + [math.cos(0.25)]
    check = {"position": [x / 2 for x in mirrored]} if kind == "linear" else {"rotation": turn}
    holds(physsim, convert(), {"body": "block", "tolerance": 0.01, **check}, frames=30)


@pytest.mark.parametrize("on_block, end", [(False, 2), (True, 1)])
def test_a_sliders_limits_count_from_its_frames(physsim, model, convert, on_block, end):
    limits = SLIDER + [limit("linear", [0], -1, 2)]
    join(model, limits, (), on_block, {"linearVelocity": [3, 0, 0]}, translation=[0.5, 0, 0])
    check = {"body": "block", "position": [end, 0, 0], "tolerance": 0.01}
    holds(physsim, convert(), check, frames=60)


@pytest.mark.parametrize("on_block, end", [(False, 2), (True, 1)])
def test_a_hinges_limits_count_from_its_frames(physsim, model, convert, on_block, end):
    limits = HINGE + [limit("angular", [2], -1, 2)]
    join(model, limits, (), on_block, {"angularVelocity": [0, 0, 2]}, rotation=EIGHTH_ABOUT_Z)
    turn = [0, 0, math.sin(end / 2), math.cos(end / 2)]
    holds(physsim, convert(), {"body": "block", "rotation": turn, "tolerance": 0.01}, frames=60)


@pytest.mark.parametrize("others", [HINGE, HINGE[1:]], ids=["hinge", "generic"])
def test_a_joint_may_start_past_half_a_turn(physsim, model, convert, others):
    turn = [0, 0, math.sin(3.5 / 2), math.cos(3.5 / 2)]
    join(model, others + [limit("angular", [2], 3, 4)], rotation=turn)
    holds(physsim, convert(), {"body": "block", "frame": {"from": 0}, "rotation": turn}, frames=10)


@pytest.mark.parametrize("held", [0, 1])
def test_frames_that_start_apart_are_pulled_into_place(physsim, model, convert, held):
    limits = [limit("linear", [0], held, held), limit("linear", [1, 2]), limit("angular", [0, 1])]
    join(model, limits, translation=[held, 0.25, 0])
    scene = convert()
    assert scene["joints"][0]["type"] == "hinge"
    physsim.log({**scene, "frames": 30, "expect": [{"body": "block", "position": [held, 0, 0]}]})


def test_a_soft_lock_is_a_spring(physsim, model, convert):
    join(model, [PINNED | {"stiffness": 100, "damping": 30}], motion={"gravityFactor": 1})
    holds(physsim, convert(), {"body": "block", "position": [0, -2 * 9.81 / 100, 0]})


@pytest.mark.parametrize("on_block, speed", [(False, 3), (True, -3)])
def test_a_velocity_drive_gathers_speed(physsim, model, convert, on_block, speed):
    drive = {"type": "angular", "axis": 2, "velocityTarget": 3, "damping": 1}
    join(model, HINGE, [drive | {"mode": "acceleration"}], on_block)
    check = {"body": "block", "angular_velocity": [0, 0, speed * (1 - 1 / math.e)]}
    holds(physsim, convert(), check | {"tolerance": 0.01}, frames=60)


def test_a_drive_keeps_within_its_force(physsim, model, convert):
    drive = {"type": "linear", "axis": 0, "positionTarget": 9, "stiffness": 1e4, "maxForce": 3}
    join(model, SLIDER, [drive])
    holds(physsim, convert(), {"body": "block", "velocity": [3 / 2, 0, 0]}, frames=60)


def test_every_axis_takes_its_drives(physsim, model, convert):
    springs = [(0, 1, 300), (0, 5, 100), (1, -1, 400)]
    drives = [
        {"type": "linear", "axis": axis, "positionTarget": to, "stiffness": k, "damping": k / 5}
        for axis, to, k in springs
    ]
    spin = {"type": "angular", "axis": 2, "velocityTarget": 2, "damping": 5}
    join(model, [], drives + [spin])
    check = {"body": "block", "position": [2, -1, 0], "angular_velocity": [0, 0, 2]}
    holds(physsim, convert(), check | {"tolerance": 0.01})


@pytest.mark.parametrize("kind, inertia", [("linear", 2), ("angular", 1 / 3)])
@pytest.mark.parametrize("mode", ["force", "acceleration"])
def test_a_position_drive_swings_about_its_target(physsim, model, convert, kind, inertia, mode):
    stiffness = math.pi**2 * (inertia if mode == "force" else 1)  # A period of two seconds.
    limits, axis, value = (SLIDER, 0, "travel") if kind == "linear" else (HINGE, 2, "angle")
    drive = {"type": kind, "mode": mode, "axis": axis, "positionTarget": 0.5}
    join(model, limits, [drive | {"stiffness": stiffness}])
    unit = 1 if kind == "linear" else math.degrees(1)
    checks = [
        {"joint": "link", "frame": frame, value: unit * where, "tolerance": unit * 0.02}
        for frame, where in ((30, 0.5), (60, 1))
    ]
    holds(physsim, convert(), *checks, frames=60)


@pytest.mark.parametrize("kind", ["linear", "angular"])
@pytest.mark.parametrize("stiffness", [1e4, 1e6, 1e12])
def test_a_stiff_drive_rests_at_its_target(physsim, model, convert, kind, stiffness):
    limits, axis, value = (SLIDER, 0, "travel") if kind == "linear" else (HINGE, 2, "angle")
    drive = {"type": kind, "axis": axis, "positionTarget": 0.5, "stiffness": stiffness}
    join(model, limits, [drive | {"damping": stiffness / 10}])
    unit = 1 if kind == "linear" else math.degrees(1)
    check = {"joint": "link", value: unit * 0.5, "tolerance": unit * 0.005}
    holds(physsim, convert(), check, frames=120)


def test_a_drive_with_only_damping_is_a_damper(physsim, model, convert):
    drives = [{"type": "linear", "axis": axis, "damping": 2} for axis in (0, 1)]
    join(model, SLIDER, drives, motion={"linearVelocity": [1, 0, 0]})
    check = {"body": "block", "speed": 1 / math.e, "tolerance": 0.01}
    holds(physsim, convert(), check, frames=60)
