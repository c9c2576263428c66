"""Mesh files, `pack` and `schema`."""

import copy
import json
import os
import shutil

import jsonschema
import pytest
from driver import ROOT, floor

SEEDS = ROOT / "tests" / "fuzz"
EVERYTHING = json.loads((SEEDS / "scene" / "everything.json").read_text())
GAME = json.loads((SEEDS / "scene" / "game.json").read_text())


def using(file, shape="mesh", **keys):
    body = {"name": "model", "collider": {"shape": shape, "file": file, **keys}}
    return {"frames": 1, "bodies": [body]}


@pytest.fixture
def models(physsim):
    for folder in ("obj", "stl"):
        shutil.copytree(SEEDS / folder, physsim.folder / "level" / folder)
    return physsim


def test_a_concave_face_keeps_its_notch(models):
    scene = using("level/obj/prism.obj", scale=2)
    down = {"do": "raycast", "direction": [0, -1, 0]}
    scene["script"] = [
        {**down, "name": "arm", "origin": [3, 5, 1]},
        {**down, "name": "notch", "origin": [2.5, 5, 2.5]},
    ]
    scene["expect"] = [{"query": "arm", "distance": 3}, {"query": "notch", "count": 0}]
    models.log(scene)


FACET = "facet normal 0 1 0\nouter loop\nvertex 0 1 0\nvertex 2 1 0\nvertex 0 1 2\n"
MICRONS = [[0, 1e6, 0], [2e6, 1e6, 0], [0, 1e6, 2e6], [0, -3e6, 0]]
MICRONS_OBJ = "".join("v %d %d %d\n" % tuple(point) for point in MICRONS) + "f 1 2 3\n"


@pytest.mark.parametrize(
    "name, content, keys",
    [
        ("a.stl", f"solid a\n color 0.8 0.8 0.8\n{FACET}endloop\nendfacet\nendsolid a\n", {}),
        ("a.stl", f"solid a\n{FACET}end loop\nend facet\nend solid a\n", {}),
        ("a.stl", f"solid a\n{FACET}endloop\nendfacet\n", {}),
        ("a.obj", MICRONS_OBJ, {"scale": 1e-6}),
        ("a.obj", MICRONS_OBJ, {"scale": 1e-6, "shape": "hull"}),
        ("", "", {"scale": 1e-6, "shape": "hull", "points": MICRONS}),
    ],
)
def test_what_exporters_write_gives_the_same_surface(physsim, name, content, keys):
    scene = using(name, **keys)
    if name:
        physsim.write(name, content)
    else:
        del scene["bodies"][0]["collider"]["file"]
    ray = {"do": "raycast", "name": "ray", "origin": [1.5, 5, 0.25], "direction": [0, -1, 0]}
    before = physsim.log({**scene, "script": [ray], "expect": [{"query": "ray", "distance": 4}]})
    assert physsim.log(json.loads(physsim("pack", "scene.json").stdout)) == before


CUBE_FACES = [[0, 1, 3], [0, 3, 2], [4, 6, 7], [4, 7, 5], [0, 4, 5], [0, 5, 1]]
CUBE_FACES += [[2, 3, 7], [2, 7, 6], [0, 2, 6], [0, 6, 4], [1, 5, 7], [1, 7, 3]]


@pytest.mark.parametrize("cubes, repeats", [(1, 1), (2, 0)])
def test_a_repeated_face_or_a_shared_wall_leaves_a_mesh_closed(physsim, cubes, repeats):
    vertices = [[x, y, z] for x in range(cubes + 1) for y in (0, 1) for z in (0, 1)]
    inside_out = [[4 + corner for corner in reversed(face)] for face in CUBE_FACES]
    faces = CUBE_FACES + inside_out * (cubes - 1)
    mesh = {"shape": "mesh", "vertices": vertices, "triangles": faces + faces[:repeats]}
    body = {"name": "it", "type": "dynamic", "density": 5, "gravity_scale": 0, "collider": mesh}
    push = {"do": "impulse", "body": "it", "value": [10, 0, 0]}
    weighs = {"body": "it", "velocity": [10 / (5 * cubes), 0, 0]}
    physsim.log({"frames": 1, "bodies": [body], "script": [push], "expect": [weighs]})


def test_the_limit_on_lengths_applies_once_a_mesh_is_scaled(physsim):
    physsim.write("a.obj", MICRONS_OBJ)
    for shape in ("mesh", "hull"):
        physsim.write("scene.json", using("a.obj", shape, scale=0.5))
        assert "passes the limit of 1000000" in physsim("validate", "scene.json", status=2).stderr


def test_a_packed_scene_needs_no_files_and_gives_the_same_log(models):
    files = [("mesh", "obj/prism.obj"), ("hull", "obj\\prism.obj"), ("mesh", "stl/corner.stl")]
    files.append(("hull", "stl/corner_binary.stl"))
    bodies = [
        {
            "type": "dynamic",
            "density": 3,
            "position": [4 * index, 1 / 3, 0],
            "rotation": {"axis": [1, 2, 3], "degrees": 20},
            "collider": {"shape": shape, "file": file, "scale": [0.7, 1, -1.1]},
        }
        for index, (shape, file) in enumerate(files)
    ]
    models.write("level/scene.json", {"bodies": [floor(), *bodies], "log": {"hash": 1}})
    before = models("run", "level/scene.json", "--format", "jsonl").stdout
    models("pack", "level/scene.json", "-o", "scene.json")
    shutil.rmtree(models.folder / "level")
    assert "collision_enter" in before
    assert models("run", "scene.json", "--format", "jsonl").stdout == before
    assert models("pack", "scene.json").stdout == models.read("scene.json")


def test_packing_keeps_every_key(physsim):
    physsim.write("scene.json", EVERYTHING)
    packed = json.loads(physsim("pack", "scene.json").stdout)
    wanted = copy.deepcopy(EVERYTHING)
    del wanted["$schema"], wanted["version"], wanted["joints"][2]["b"]
    del wanted["expect"][0]["impulse"]
    wanted["script"][2]["name"] = "query-2"
    wanted["bodies"][3]["rotation"] = pytest.approx([0, 0.258819045, 0, 0.965925826])
    assert packed == wanted


def test_packing_keeps_every_key_for_games(physsim, schema):
    physsim.write("scene.json", GAME)
    assert json.loads(physsim("pack", "scene.json").stdout) == GAME
    schema.validate(GAME)


def test_pack_harms_neither_its_input_nor_an_older_output(physsim):
    physsim.write("bad.json", "{}")
    physsim.write("good.json", '{"bodies": []} // mine')
    physsim("pack", "bad.json", "-o", "good.json", status=2)
    physsim("pack", "good.json", "-o", "good.json", status=2)
    physsim("pack", "good.json", "-o", "absent/out.json", status=3)
    assert physsim.files() == ["bad.json", "good.json"]
    assert physsim.read("good.json").endswith("// mine")


def test_a_file_must_lie_under_an_allowed_folder(models):
    work = models.folder / "lev"  # A prefix of "level", but not its parent.
    models.write("lev/dots.json", using("../level/obj/prism.obj"))
    models.write("lev/link.json", using("link.obj"))
    (work / "link.obj").symlink_to(models.folder / "level/obj/prism.obj")
    for name in ("dots.json", "link.json"):
        assert "--root" in models("validate", name, cwd=work, status=2).stderr
        models("validate", name, "--root", "../level", cwd=work)
        models("validate", work / name)


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("absent.obj", None, 'cannot read "absent.obj": No such file'),
        ("pipe.obj", os.mkfifo, "is not a regular file"),
        ("folder.stl", os.mkdir, "is not a regular file"),
        ("model.fbx", "x", "neither an .obj nor an .stl"),
        ("points.obj", "v 0 0 0\n", "points.obj: there are no faces"),
        ("index.OBJ", "v 0 0 0\nf 1 1 2\n", "index.OBJ:2:7: index 2 is out of range"),
    ],
)
def test_a_bad_file_is_a_fault_of_the_scene(physsim, name, content, message):
    if callable(content):
        content(physsim.folder / name)
    elif content:
        physsim.write(name, content)
    physsim.write("scene.json", using(name))
    stderr = physsim("validate", "scene.json", status=2).stderr
    assert ": bodies[0].collider.file: " in stderr and message in stderr


@pytest.fixture
def schema(physsim):
    text = json.loads(physsim("schema").stdout)
    jsonschema.Draft7Validator.check_schema(text)
    return jsonschema.Draft7Validator(text)


def test_the_schema_and_the_reader_accept_every_bundled_scene(physsim, schema):
    for path in [SEEDS / "scene" / "everything.json", *(ROOT / "scenes").rglob("*.json")]:
        physsim("validate", path, "--root", ROOT)
        schema.validate(json.loads(path.read_text()))


def damaged(value):
    """Copies of a value, each with one part of the wrong type, or with one unknown key."""
    yield 7 if isinstance(value, str) else "$ wrong"
    if isinstance(value, dict):
        yield {**value, "colour": 1}
        for key, member in value.items():
            yield from ({**value, key: bad} for bad in damaged(member))
    elif isinstance(value, list) and value:
        yield from ([bad, *value[1:]] for bad in damaged(value[0]))


@pytest.mark.parametrize("part", ["world", "log", "bodies", "joints", "script", "expect"])
@pytest.mark.parametrize("scene", [EVERYTHING, GAME], ids=["everything", "game"])
def test_the_schema_and_the_reader_refuse_the_same_damage(physsim, schema, scene, part):
    whole = scene[part]
    cases = [(bad, bad) for bad in damaged(whole)]
    if isinstance(whole, list):
        cases = [
            ([bad], [*whole[:index], bad, *whole[index + 1:]])
            for index, item in enumerate(whole)
            for bad in damaged(item)
        ]
    # A mask may be a string or a number, so 7 does it no damage.
    cases = [case for case in cases if '"mask": 7' not in json.dumps(case[0])]
    for alone, _ in cases[:: len(cases) // 30 + 1]:  # The validator is slow.
        assert not schema.is_valid({"bodies": [], part: alone}), alone
    for number, (_, in_place) in enumerate(cases):
        physsim.write(f"set/{number}.json", json.dumps({**scene, part: in_place}))
    summary = physsim("validate", "set", status=2).stderr.splitlines()[-1]
    assert summary == f"0 valid, {len(cases)} faulty"
