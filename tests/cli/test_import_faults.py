"""physsim import: models that are refused."""

import json
import math
import os

import pytest
from gltf import BODIES, SQUARE, Model


@pytest.fixture
def model():
    """A square mesh on node 0, and a dynamic box on node 1."""
    made = Model()
    made.node("floor", mesh=made.mesh(), collider={"geometry": {"node": 0}})
    made.node("crate", motion={}, collider=made.shape())
    return made


def refusal(physsim, content):
    physsim.write("model.gltf", content)
    physsim.write("out.json", "earlier")
    files = physsim.files()
    message = physsim("import", "model.gltf", "-o", "out.json", status=2, timeout=20).stderr
    assert physsim.read("out.json") == "earlier" and physsim.files() == files
    assert message.startswith("model.gltf:") and message.count("\n") == 1
    return message


CRATE = f"nodes/1/extensions/{BODIES}"


@pytest.mark.parametrize(
    "path, value, message",
    [
        ("asset/version", "1.0", "asset.version: this is glTF 1.0, not 2"),
        ("asset/minVersion", "2.9", "asset.minVersion: the model needs glTF 2.9"),
        ("extensionsRequired", ["EXT_warp"], "[0]: the model needs the extension EXT_warp"),
        ("nodes", {}, "nodes: expected an array, not an object"),
        ("nodes/0/mesh", 7, '"floor".mesh: index 7 is out of range: there are 1 meshes'),
        ("nodes/0/mesh", -1, "-1 is not a whole number"),
        ("nodes/0/children", [0], 'nodes[0] "floor": this node is its own descendant'),
        ("nodes/0/children", [1, 1], "is a child of node 0 already"),
        ("nodes/0/rotation", [0, 0, 0, 0], "rotation: a quaternion cannot be zero"),
        ("nodes/0/scale", [1, 1], "scale: expected 3 numbers, not 2"),
        ("nodes/0/scale", [1e300, 1, 1], "scale[0]: this number is too large"),
        ("nodes/0/scale", [1e9, 1, 1], "its shape passes the limit"),
        ("nodes/0/translation", [1e9, 0, 0], "its position passes the limit"),
        ("nodes/0/matrix", [1] * 16, "matrix: its last row"),
        ("buffers/0/byteLength", 999, "byteLength: the buffer has only 60 of its 999 bytes"),
        ("buffers/0/uri", "data:;base64,AA!A", "character 3 of the data is not base64"),
        ("buffers/0/uri", "missing.bin", 'uri: cannot read "missing.bin"'),
        ("buffers/0/uri", "file:data.bin", "is a URL"),
        ("bufferViews/0/byteOffset", 2**32 - 1, "but its buffer has 60"),
        ("bufferViews/0/byteStride", 4, "do not fit a stride of 4"),
        ("accessors/0/count", 2**32 - 1, "accessors[0]: 4294967295 elements need"),
        ("accessors/0/count", 3, "primitives[0]: index 3 is out of range: there are 3 vertices"),
        ("accessors/0/componentType", 5124, "5124 is not a component type"),
        ("accessors/0/type", "VEC2", "POSITION: accessor 0 is not a VEC3"),
        ("accessors/1", {"componentType": 5125, "type": "SCALAR", "count": 3e9}, "50 million"),
        (f"{CRATE}/motion/mass", -1, 'nodes[1] "crate".motion.mass: -1 is negative'),
        (f"{CRATE}/collider/geometry", {}, "geometry: it needs exactly one of"),
        (f"{CRATE}/collider/physicsMaterial", 0, "index 0 is out of range"),
        (f"{CRATE}/joint", {"joint": 0}, 'joint: "connectedNode" is missing'),
        (f"{CRATE}/trigger", {"nodes": [0]}, "node 0 is not a descendant"),
        ("extensions/KHR_implicit_shapes/shapes/0/box/size", [1, 0, 1], "size[1]: 0 is not"),
    ],
)
def test_a_fault_is_named(physsim, model, path, value, message):
    content = owner = model.gltf()
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("/"))
    for step in steps:
        owner = owner[step]
    owner[last] = value
    assert message in refusal(physsim, content)


def test_a_fault_has_its_line_and_column(physsim):
    content = '{"asset": {"version": "2.0"},\n "scene": 4}'
    assert refusal(physsim, content).startswith("model.gltf:2:11: scene: index 4")


@pytest.mark.parametrize("number", [math.nan, math.inf])
def test_a_vertex_must_be_finite(physsim, number):
    model = Model()
    model.node(mesh=model.mesh(SQUARE[:3] + [(0, number, 0)]))
    assert "primitives[0]: vertex 3 is not finite" in refusal(physsim, model.gltf())


def test_a_binary_file_that_is_cut_short(physsim, model):
    whole = model.glb()
    for size in (6, 16, 100, len(whole) - 1):
        assert "cut short" in refusal(physsim, whole[:size])
    assert "runs past the end" in refusal(physsim, whole[:12] + b"\xff" * 4 + whole[16:])


@pytest.mark.parametrize("content", ["", "[]", "{}", "solid cube", "[" * 100000])
def test_files_that_are_not_gltf(physsim, content):
    refusal(physsim, content)


def test_buffers_come_only_from_allowed_folders(physsim, model):
    secret = physsim.write("private/data.bin", model.data)
    work = physsim.folder / "work"
    work.mkdir()
    (work / "link.bin").symlink_to(secret)
    for uri in ("../private/data.bin", "%2E%2E/private/data.bin", str(secret), "link.bin"):
        physsim.write("work/model.gltf", model.gltf(uri))
        assert "--root" in physsim("import", "model.gltf", cwd=work, status=2).stderr
        done = physsim("import", "model.gltf", "--root", secret.parent, cwd=work)
        assert len(json.loads(done.stdout)["bodies"]) == 2


def test_a_pipe_is_no_buffer(physsim, model):
    os.mkfifo(physsim.folder / "pipe")
    assert "not a regular file" in refusal(physsim, model.gltf("pipe"))


@pytest.mark.parametrize("output", ["model.gltf", "data.bin"])
def test_the_output_cannot_replace_an_input(physsim, model, output):
    physsim.write("model.gltf", model.gltf("data.bin"))
    physsim.write("data.bin", model.data)
    before = (physsim.folder / output).read_bytes()
    assert "would destroy" in physsim("import", "model.gltf", "-o", output, status=2).stderr
    assert (physsim.folder / output).read_bytes() == before


def test_a_missing_model(physsim):
    assert "cannot read nothing.glb" in physsim("import", "nothing.glb", status=3).stderr


def test_a_compressed_mesh_that_is_needed_is_refused(physsim, model):
    content = model.gltf()
    fallback = {"EXT_meshopt_compression": {"fallback": True}}
    content["buffers"] = [{"byteLength": len(model.data), "extensions": fallback}]
    assert "compressed with EXT_meshopt_compression" in refusal(physsim, content)

    draco = Model()
    positions = draco.add("accessors", {"componentType": 5126, "type": "VEC3", "count": 3})
    draco.node(mesh=draco.mesh(positions, None, extensions={"KHR_draco_mesh_compression": {}}))
    assert "compressed with KHR_draco_mesh_compression" in refusal(physsim, draco.gltf())
