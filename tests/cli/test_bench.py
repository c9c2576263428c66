"""`physsim bench`."""

import json

import pytest
from driver import drop

RAYS = {
    "frame": {"from": 1, "to": 3},
    "do": "raycast",
    "origin": [5, 1, 5],
    "direction": [0, -1, 0],
    "grid": {"count": [10, 1, 1], "step": [1, 0, 0]},
}


def test_figures_as_json(physsim):
    physsim.write("a.json", drop(script=[RAYS]))
    physsim.write("b.json", drop(frames=0))
    first, second = json.loads(physsim("bench", "a.json", "b.json", "--json", "--runs", 2).stdout)
    counts = {"steps": 120, "bodies": 3, "touching": 1, "queries": 30, "hits": 30}
    assert first.items() >= {"scene": "a.json", **counts}.items()
    assert first["peak_contacts"] >= 1
    assert first["seconds_per_step"] == pytest.approx(sum(first["phases"].values()))
    assert 0 < 120 * first["seconds_per_step"] < first["run_seconds"]
    assert 0 < first["peak_world_bytes"] and 0 < first["peak_memory_bytes"]
    assert first["seconds_per_query"] > 0
    assert second["seconds_per_step"] == second["seconds_per_query"] == 0
    assert json.loads(physsim("bench", "a.json", "--format", "jsonl").stdout).keys() == first.keys()


def test_the_serial_share_and_the_worst_spike(physsim):
    crowd = {"name": "b", "type": "dynamic", "collider": {"shape": "sphere", "radius": 0.5},
             "grid": {"count": [30, 1, 30], "step": [2, 0, 2]}}
    physsim.write("a.json", {"frames": 12, "bodies": [crowd]})
    one, two = (json.loads(physsim("bench", "a.json", "--json", "--threads", threads).stdout)[0]
                for threads in (1, 2))
    assert one["serial_share"] == 1 and 0 < two["serial_share"] < 1
    # The slowest step that counts is no faster than its neighbours.
    assert one["spike"] >= 1 and 2 <= one["spike_frame"] <= 12
    table = physsim("bench", "a.json", "--threads", 2).stdout
    assert "serial" in table and "worst spike" in table


def test_the_first_step_is_no_spike_and_no_neighbour(physsim):
    physsim.write("a.json", drop())
    two, three = (json.loads(physsim("bench", "a.json", "--json", "--frames", frames).stdout)[0]
                  for frames in (2, 3))
    assert two["spike"] == 0 and three["spike_frame"] in (2, 3)


def test_figures_as_a_table(physsim):
    physsim.write("a.json", drop(script=[RAYS]))
    table = physsim("bench", "a.json", "--frames", 10, "--threads", 1).stdout
    assert table.startswith("a.json: 10 steps, 1 thread")
    assert all(word in table for word in ("solve", "a query", "contacts", "peak memory"))


def test_a_wrong_or_bad_scene_fails_but_the_rest_are_measured(physsim):
    physsim.write("wrong.json", drop(expect=[{"body": "ball", "speed": 9}]))
    assert "expect[0]" in physsim("bench", "wrong.json", status=1).stderr
    done = physsim("bench", "missing.json", "wrong.json", "--json", status=3)
    assert [figures["scene"] for figures in json.loads(done.stdout)] == ["wrong.json"]
