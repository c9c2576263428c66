"""CSV, joints in the log, and the format that an output's extension chooses."""

import csv
import io
import json

import pytest
from driver import ball, drop, of_type, weightless

# 2 kg hang from a rope, a wheel turns at 1 rad/s for a second, and a cart rolls 3 m.
JOINTED = {
    "bodies": [
        ball("lamp", mass=2, can_sleep=False),
        ball("wheel", x=5, angular_velocity=[0, 1, 0]),
        ball("cart", y=9, velocity=[3, 0, 0]),
    ],
    "joints": [
        {"name": "rope", "type": "distance", "a": "lamp", "anchor_b": [0, 2, 0]},
        {"name": "axle", "type": "hinge", "a": "wheel"},
        {"name": "rail", "type": "slider", "a": "cart", "axis": [1, 0, 0]},
    ],
}


def test_joints_are_listed_on_request(physsim):
    assert not of_type(physsim.log(JOINTED), "joint")
    rope, axle, rail = of_type(physsim.log(JOINTED, "--joints"), "joint")
    assert rope["force"] == pytest.approx([0, 2 * 9.81, 0], abs=0.05)
    assert (axle["joint"], axle["angle"]) == ("axle", pytest.approx(57.296, abs=0.05))
    assert (rail["frame"], rail["travel"]) == (60, pytest.approx(3, abs=0.001))


def test_a_scene_chooses_joints_and_a_golden_holds_them(physsim):
    script = [{"frame": 40, "do": "remove", "joint": "rope"}]
    scene = {**JOINTED, "script": script, "log": {"joints": ["r*", "rail"], "states": 30}}
    listed = [(record["frame"], record["joint"]) for record in of_type(physsim.log(scene), "joint")]
    assert listed == [(0, "rope"), (0, "rail"), (30, "rope"), (30, "rail"), (60, "rail")]
    physsim("check", "scene.json", "--update")
    physsim("run", "scene.json", "-o", "out.jsonl")
    physsim("diff", "scene.log", "out.jsonl")
    physsim.write("scene.log", physsim.read("scene.log").replace("travel=0.0000", "travel=0.5000"))
    assert "travel differs by 0.5" in physsim("check", "scene.json", status=1).stderr


@pytest.mark.parametrize(
    "arguments, start",
    [
        ("-o a.csv", "frame,type,"), ("-o A.CSV", "frame,type,"), ("-o a.jsonl", "{"),
        ("-o a.ndjson", "{"), ("-o a.json", "{"), ("-o a.log", "#"), ("-o csv", "#"),
        ("--format text -o a.csv", "#"), ("--format csv -o a.jsonl", "frame,type,"),
    ],
)
def test_the_format_follows_the_extension(physsim, arguments, start):
    physsim("run", physsim.write("scene.json", drop(frames=1)), *arguments.split())
    assert physsim.read(arguments.split()[-1]).startswith(start)


def cells(record):
    """A record of JSON Lines as the rows that it should give."""
    hits = record.get("hits")
    for hit in hits if isinstance(hits, list) and hits else [{}]:
        row = {}
        for key, value in {**record, **hit}.items():
            if key == "hits" and isinstance(value, list):
                row[key] = len(value)
            elif isinstance(value, list):
                row.update(zip((f"{key}_{axis}" for axis in "xyzw"), value))
            else:
                row[key] = "0x" + value if key == "hash" else value
        yield row


def test_csv_holds_all_that_json_lines_do(physsim):
    ray = {"do": "raycast", "origin": [0, 9, 0], "all": True}
    scene = drop(
        joints=[{"name": "rope", "type": "ball", "a": "ball", "break_force": 1}],
        script=[
            {**ray, "direction": [0, -1, 0]},
            {**ray, "direction": [0, 1, 0]},
            {"do": "overlap", "shape": "sphere", "radius": 1, "position": [0, 0, 0]},
            {"on": "trigger_enter", "do": "log"},
        ],
        log={"states": 50, "hash": 50, "stay": True, "joints": ["*"]},
    )
    wanted = [row for record in physsim.log(scene)[1:] for row in cells(record)]
    table = physsim("run", "scene.json", "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(table), strict=True))
    assert len(rows) == len(wanted) and len({row["type"] for row in rows}) >= 13
    for row, record in zip(rows, wanted):
        assert None not in row and None not in row.values()
        given = {key: cell if isinstance(record[key], str) else json.loads(cell)
                 for key, cell in row.items() if cell}
        assert given == record
    physsim.write("a.csv", table)
    assert "CSV log cannot be read back" in physsim("diff", "a.csv", "a.csv", status=2).stderr


def test_names_stay_text(physsim):
    plain = ['a,"b"', "007", "é 漢", "x=1", "a;b"]
    formulas = ["=1+1", "+1", "-2", "@SUM(A1)", " =1", "'quoted"]
    bodies = [ball(name, x=2 * i) for i, name in enumerate(plain + formulas)]
    physsim("run", physsim.write("scene.json", weightless(*bodies)), "-o", "a.csv")
    table = physsim.read("a.csv")
    names = [row["body"] for row in csv.DictReader(io.StringIO(table)) if row["type"] == "state"]
    assert names == plain + ["'" + name for name in formulas] and ',"007",' in table
