"""Scenes in every form in which people save them, and scenes with faults."""

import json
import re

import pytest
from driver import ball, box, drop, floor, sphere

SCENE = drop(description="Ünïcode ✓ 😀", frames=70, log={"hash": 10})
TEXT = json.dumps(SCENE, indent=2, ensure_ascii=False)


def restyled(style) -> str:
    keys = re.sub(r'"(\w+)":', lambda key: f'"{style(key[1])}":', TEXT)
    return re.sub(r'"(sphere|box|dynamic)"', lambda word: f'"{style(word[1])}"', keys)


def camel(word: str) -> str:
    return re.sub(r"_(\w)", lambda letter: letter[1].upper(), word)


FORMS = {
    "marked": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16-be": ("\ufeff" + TEXT).encode("utf-16-be"),
    "utf-16-unmarked": TEXT.encode("utf-16-le"),
    "utf-32": TEXT.encode("utf-32"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", " // é\r"),
    "escaped": json.dumps(SCENE, separators=(",", ":")),
    "comments": "/* a\n * b */" + TEXT.replace("\n", ' // "x" ]\n').replace(": ", ":/**/") + "//",
    "trailing-commas": re.sub(r"\n( *[]}])", r", /* last */\n\1", TEXT),
    "camel": restyled(camel),
    "pascal": restyled(lambda word: word.title().replace("_", "")).replace("true", "True"),
    "shouted": restyled(lambda word: word.upper().replace("_", "-")),
    "sorted": json.dumps(SCENE, sort_keys=True),
    "reals": TEXT.replace(": 70", ": 7.0e1").replace("0.25", "25E-2"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_scene_gives_the_same_log_however_it_is_saved(physsim, form):
    physsim.write("plain.json", TEXT)
    physsim.write("saved.json", FORMS[form])
    plain = physsim("run", "plain.json").stdout.splitlines()[1:]
    assert any("trigger_enter gate ball" in line for line in plain)
    assert physsim("run", "saved.json").stdout.splitlines()[1:] == plain


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_message_counts_lines_and_characters(physsim, newline, encoding):
    lines = ['{"bodies": [{}, /* two', 'lines */ {"name": "é"},']
    lines.append('/* ü */ {"note": "😀", "collider": {"raduis": 1, "shape": "sphere"}}]}')
    physsim.write("scene.json", newline.join(lines).encode(encoding))
    done = physsim("run", "scene.json", status=2)
    column = lines[2].index('"raduis"') + 1
    message = 'bodies[2].collider.raduis: unknown key; did you mean "radius"?'
    assert (done.stdout, done.stderr) == ("", f"scene.json:3:{column}: {message}\n")


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "1:1: the file is empty"),
        ("[]", "1:1: expected an object, not an array"),
        ("{}", '1:1: missing key "bodies"'),
        ('{"bodies": []} x', "1:16: expected the end of the file"),
        ('{"bodies": [', "1:13: expected a value, but the file ends"),
        ('{"bodies": [{} {}]}', "1:16: expected ',' or ']'"),
        ('{"bodies": [,]}', "1:13: expected a value"),
        ("{'bodies': []}", "1:2: expected a key in double quotes"),
        ('{"bodies": [] /* ', "1:15: this comment is never closed"),
        ('{"note": "a\nb"}', "1:10: this string is not closed"),
        ('{"note": "a\\u0000"}', "1:12: a string cannot hold"),
        ('{"note": "\\ud800"}', "1:11: this escape is half"),
        ('{"note": "C:\\models"}', "1:13: unknown escape"),
        (b'{"note": "caf\xe9"}', "1:14: this is not UTF-8"),
        ('{"bodies": []}'.encode("utf-16")[:-1], "1:14: this UTF-16"),
        ('{"frames": 01}', "1:12: a number cannot have leading zeros"),
        ('{"frames": -Infinity}', "1:12: a number must be finite"),
        ('{"frames": NaN}', "1:12: a number must be finite"),
        ('{"bodies": [{"mass": 1e999}]}', "1:22: bodies[0].mass: the number is too large"),
        ('{"bodies": [], "frames": 1, "frames": 1}', "1:29: frames: repeated key"),
        ('{"bodies": [], "frames": 1, "Frames": 1}', "1:29: Frames: repeated key"),
        ('{"bodies": [], "a\\"\\n": 1}', '1:16: a"\\n: unknown key'),
        ('{"bodies": ' + "[" * 64, "1:75: nesting passes the limit of 64"),
    ],
)
def test_bad_text_is_refused_at_its_place(physsim, text, message):
    physsim.write("scene.json", text)
    lines = physsim("validate", "scene.json", status=2).stderr.splitlines()
    assert len(lines) == 1 and lines[0].startswith(f"scene.json:{message}")


def with_body(**keys):
    return {"bodies": [keys]}


def with_collider(collider, **keys):
    return with_body(collider=collider, **keys)


def with_lists(**lists):
    cart = {"name": "cart", "colliders": [sphere(name="wheel"), sphere()]}
    return {"bodies": [floor(), ball("ball"), ball("crate", grid=grid(3)), cart], **lists}


def with_entry(**keys):
    return with_lists(script=[keys])


def with_expect(**keys):
    return with_lists(expect=[keys])


def with_joint(**keys):
    return with_lists(joints=[{"type": "hinge", "a": "ball", **keys}])


def grid(x, y=1, z=1, step=1):
    return {"count": [x, y, z], "step": [step, 0, 0]}


def mesh(triangles=((0, 1, 2),), **keys):
    vertices = [[0, 0, 0], [1, 0, 0], [0, 0, 1]]
    return {"shape": "mesh", "vertices": vertices, "triangles": triangles, **keys}


FIELD = {"shape": "heightfield", "heights": [[0, 0], [0, 0]]}
FLAT = {"shape": "hull", "points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]}
RAY = {"do": "raycast", "direction": [0, -1, 0]}
LAND = {"do": "attach", "body": "ball", "collider": FIELD, "frame": 9}
FREE = {"do": "set", "body": "floor", "type": "dynamic"}
ROPE = {"do": "join", "joint": {"name": "rope", "type": "distance", "a": "ball"}}
MANY = {**RAY, "grid": grid(1000, 1000, 6)}

FAULTS = [
    ({"bodies": [], "version": 2}, "version: this physsim reads version 1"),
    ({"bodies": [], "frames": 10_000_001}, "frames: 10000001 passes the limit"),
    ({"bodies": [], "frames": "99", "script": [{**RAY, "frame": 70}]}, "frames: expected a number"),
    ({"bodies": [], "frames": 1.5}, "frames: must be a whole number"),
    ({"bodies": [], "world": {"substeps": 65}}, "world.substeps: 65 passes the limit of 64"),
    ({"bodies": [], "world": {"hz": 0.5}}, "world.hz: must be at least 1"),
    ({"bodies": [], "world": {"hz": 10_001}}, "world.hz: 10001 passes the limit"),
    ({"bodies": [], "log": {"stay": 1}}, "log.stay: expected true or false"),
    (with_body(type="dinamic"), 'type: unknown body type "dinamic"; did you mean "dynamic"?'),
    (with_body(position=[0, 0]), "position: expected 3 numbers, not 2"),
    (with_body(position=[0, None, 0]), "position[1]: expected a number, not null"),
    (with_body(position=[0, -1.1e6, 0]), "position[1]: -1100000 passes the limit"),
    (with_body(rotation=[0, 0, 0, 0]), "rotation: a quaternion cannot be zero"),
    (with_body(rotation={"axis": [0, 0, 0], "degrees": 1}), "rotation.axis: an axis cannot"),
    (with_body(mass=1, Density=1), 'Density: cannot have both "mass" and "density"'),
    (with_body(mass=0), "mass: must be positive"),
    (with_body(mass=1e-21), "mass: must be at least 1e-20"),
    (with_body(linear_damping=2e30), "linear_damping: 2e30 passes the limit"),
    (with_collider(sphere(1e-60)), "radius: must be positive, but is so small"),
    (with_body(collider=sphere(), colliders=[]), "colliders: cannot have both"),
    (with_body(name="a*"), 'name: a name cannot hold "*"'),
    (with_body(name="$a"), "name: a name cannot begin"),
    (with_body(name="a\tb"), "name: a name cannot hold a control character"),
    (with_body(grid=grid(0)), "grid.count[0]: must be at least 1"),
    (with_body(grid=grid(3, step=6e5)), "grid: the last copy passes the limit"),
    (with_body(grid=grid(2**22, 2**21, 2**21)), "pass the limit of 2 million bodies"),
    ({"bodies": [{"grid": grid(1000, 2000)}, {}]}, "bodies[1]: the scene passes the limit of 2"),
    ({"bodies": [{"name": "body-1"}, {}]}, 'bodies[1].name: the name "body-1" clashes'),
    ({"bodies": [{"name": "a-2"}, {"name": "a", "grid": grid(3)}]}, "a copy of bodies[1]"),
    (with_body(colliders=[sphere(name="1"), sphere()]), 'the name "1" of collider 0 clashes'),
    (with_collider(sphere(0)), "collider.radius: must be positive, not 0"),
    (with_collider(box(1, 1, 1, radius=1)), "collider.radius: unknown key here"),
    (with_collider({"shape": "capsule", "radius": 1}), 'collider: missing key "half_height"'),
    (with_collider(sphere(layer=2**32)), "layer: 4294967296 passes the limit"),
    (with_collider(sphere(mask="0x100000000")), "mask: must fit in 32 bits"),
    (with_collider(sphere(mask="ff")), "mask: expected a number or"),
    (with_collider(sphere(restitution=1.5)), "restitution: 1.5 passes the limit of 1"),
    (with_collider(FLAT), "points: the hull is flat"),
    (with_collider(mesh([[0, 1, 3]])), "triangles[0][2]: index 3 is out of range"),
    (with_collider(mesh([[0, 1, 1]])), "triangles: no triangle has any area"),
    (with_collider(mesh(scale=[1, 0, 1])), "scale: a scale cannot be zero"),
    (with_collider(mesh(scale=2e6)), "scale: the shape passes the limit"),
    (with_collider(mesh(), density=1), "collider: an open mesh has no volume"),
    (with_collider(FIELD, type="dynamic"), "shape: a heightfield cannot be dynamic"),
    (with_collider({**FIELD, "heights": [[0, 0], [0]]}), "heights[1]: expected 2 numbers"),
    (with_collider({**FIELD, "heights": [[0] * 4000] + [[]] * 2600}), "20 million triangles"),
    (with_joint(a="bal"), 'joints[0].a: no body is named "bal"; did you mean "ball"?'),
    (with_joint(b="crate-3"), 'joints[0].b: no body is named "crate-3"'),
    (with_joint(b="ball"), "joints[0].b: a joint needs two different bodies"),
    (with_joint(limits=[1, 0]), "limits: min is over max"),
    (with_joint(cone=10), "cone: unknown key here; it belongs to a ball joint"),
    (with_entry(**RAY, frame=61), "script[0].frame: frame 61 is past the last frame, 60"),
    (with_entry(**RAY, frame={"to": 61}), "script[0].frame.to: frame 61 is past"),
    (with_entry(**RAY, frame={"from": 5, "to": 4}), '"from" is after "to"'),
    (with_entry(**RAY, frame=1, on="trigger_enter"), 'cannot have both "frame" and "on"'),
    (with_entry(**RAY, ignore=["ghost"]), 'ignore[0]: no body is named "ghost"'),
    (with_entry(**RAY, relative_to="$self"), 'relative_to: "$self" stands only for'),
    (with_entry(do="log"), 'do: "log" writes an event, so it needs "on"'),
    (with_entry(do="sett", body="ball"), 'did you mean "set"?'),
    (with_entry(do="set", bdy="ball", mass=2), 'bdy: unknown key; did you mean "body"?'),
    (with_entry(do="remove"), 'missing key "body", "collider" or "joint"'),
    (with_entry(do="remove", body="crate"), 'did you mean "crate-0"?'),
    (with_entry(do="remove", collider="cart.0"), 'no body or collider is named "cart.0"'),
    (with_entry(do="walk", body="ball", velocity=[1, 0, 0]), "only a kinematic body can walk"),
    (with_entry(**LAND), "script[0].collider: a heightfield cannot be dynamic"),
    (with_lists(script=[LAND, {**FREE, "type": "kinematic"}]), "[0].collider: a heightfield"),
    (with_lists(script=[FREE, {**LAND, "body": "floor"}]), "[1].collider: a heightfield"),
    (with_lists(script=[{"do": "spawn", "body": ball("ball")}, {**LAND, "body": "ball#2"}]),
     "script[1].collider: a heightfield cannot be dynamic"),
    ({"bodies": [ball("ball", density=2)], "script": [{**LAND, "collider": mesh()}]},
     "script[0].collider: an open mesh has no volume"),
    (with_lists(script=[ROPE, {"do": "set", "joint": "rope", "limits": [-2, -1]}]),
     "script[1].limits: a distance joint's limits are lengths"),
    (with_entry(do="spawn", frame=50, body={"collider": FLAT}), "body.collider.points: the hull"),
    (with_entry(do="overlap", shape="heightfield"), 'unknown convex shape "heightfield"'),
    (with_lists(script=[{**MANY, "frame": 9}, {**MANY, "frame": {"every": 3}}]), "frame 9 passes"),
    (with_expect(body="crate"), 'no body is named "crate"; did you mean "crate-*"?'),
    (with_expect(body="crate-*7"), 'expect[0].body: no body fits "crate-*7"'),
    (with_expect(body="ball#2"), 'no body is named "ball#2"'),
    (with_expect(query="down"), 'no query is named "down"'),
    (with_expect(event="trigger_enter", between=["ball", "cart.whel"]), 'mean "cart.wheel"?'),
    (with_expect(body="ball", speed={"min": 2, "max": 1}), "speed: min is over max"),
    (with_expect(body="ball", position=[0, 0]), "position: expected 3 checks, not 2"),
    (with_expect(speed=1), 'missing key "event", "body", "query", "joint", "callback" or "wheels"'),
]  # fmt: skip


@pytest.mark.parametrize("scene, message", FAULTS, ids=[message for _, message in FAULTS])
def test_one_fault_gives_one_message_before_the_first_step(physsim, scene, message):
    physsim.write("scene.json", scene)
    done = physsim("run", "scene.json", status=2)
    assert done.stdout == ""
    assert re.fullmatch(r"scene\.json:\d+:\d+: [^\n]*\n", done.stderr) and message in done.stderr


@pytest.mark.parametrize(
    "change, collider",
    [({"type": "static", "mass": 1}, FIELD), ({"mass": 1}, mesh()), ({}, mesh(trigger=True))],
)
def test_a_body_can_be_made_fit_for_what_is_attached(physsim, change, collider):
    script = [{**LAND, "collider": collider}, {"do": "set", "body": "ball", **change}]
    physsim.log({"bodies": [ball("ball", density=2)], "script": script})


def test_names_may_come_from_grids_spawns_and_colliders(physsim):
    spawn = {"name": "pair", "grid": grid(2), "colliders": [sphere(name="a"), sphere()]}
    names = ["crate-2", "c*-*1", "cart.wheel", "cart.1", "*.w*", "pair-1#12.a", "pair*#3*", "*"]
    scene = with_lists(
        script=[{"do": "remove", "body": "pair-0#2", "frame": 9}, {"do": "spawn", "body": spawn}],
        expect=[{"event": "collision_enter", "between": ["ball", name]} for name in names],
    )
    scene["bodies"] += [{"name": "crate"}, {"name": "crate-3"}, {"name": "crate-01"}]
    physsim.write("scene.json", scene)
    physsim("validate", "scene.json")


def test_a_number_may_have_any_number_of_digits(physsim):
    exact = "0.000010000000000000000818030539140313095458623138256371021270751953125"
    body = f'{{"mass": {exact}, "gravity_scale": -25{"0" * 90}e-91}}'
    physsim.write("scene.json", f'{{"bodies": [{body}]}}')
    packed = json.loads(physsim("pack", "scene.json").stdout)
    assert packed["bodies"] == [{"mass": 1e-5, "gravity_scale": -2.5}]


def test_queries_on_different_frames_do_not_add_up(physsim):
    windows = [{"every": 2}, {"from": 1, "every": 2}]
    physsim.write("scene.json", with_lists(script=[{**MANY, "frame": when} for when in windows]))
    physsim("validate", "scene.json")


def test_validate_reports_every_fault_of_every_scene_in_file_order(physsim):
    bodies = [{"collider": FLAT}, {"mass": -1, "colour": 1}]
    physsim.write("set/a.json", {"expect": [{"body": "x"}], "bodies": bodies, "frames": -1})
    physsim.write("set/deep/b.json", drop())
    physsim.write("set/deep/c.json", "{")
    *faults, summary = physsim("validate", "set", status=2).stderr.splitlines()
    places = [line.split(": ")[1] for line in faults[:-1]]
    assert places == [
        "expect[0].body",
        "bodies[0].collider.points",
        "bodies[1].mass",
        "bodies[1].colour",
        "frames",
    ]
    assert faults[-1].startswith("set/deep/c.json:1:2: ") and summary == "1 valid, 2 faulty"


def test_validate_tells_an_unreadable_scene_from_a_faulty_one(physsim):
    assert "absent.json" in physsim("validate", "absent.json", status=3).stderr
    assert physsim("validate", "-", input="{}", status=2).stderr.startswith("<stdin>:1:1: ")


def test_endless_faults_are_cut_short(physsim):
    physsim.write("scene.json", {"bodies": [0] * 5000})
    lines = physsim("validate", "scene.json", status=2).stderr.splitlines()
    assert len(lines) == 1000 and "too many faults" in lines[-1]


def test_the_grids_of_a_long_list_are_counted_before_it_is_read(physsim):
    bodies = [{"note": "}"}] * 150_000 + [{"GRID": grid(1000, 1850)}]
    physsim.write("scene.json", json.dumps({"bodies": bodies}))
    physsim("validate", "scene.json")
    physsim.write("scene.json", json.dumps({"bodies": [*bodies, {}]}))
    assert ":1:12: bodies: the scene passes" in physsim("validate", "scene.json", status=2).stderr


def test_the_size_of_a_file_and_its_number_of_values_are_limited(physsim):
    with physsim.write("large.json", "").open("wb") as sparse:
        sparse.truncate((256 << 20) + 1)
    assert "limit of 256 MiB" in physsim("validate", "large.json", status=2).stderr
    many = physsim.write("many.json", b"[" + b"0," * 30_000_000 + b"0]")
    assert "limit of 30 million" in physsim("validate", many, status=2).stderr
    physsim.write("many.json", b"{" + b'"a":[{"b":0}],' * 1_000_001 + b"}")
    assert ":1:14000002: an object passes" in physsim("validate", many, status=2).stderr
    many.unlink()
