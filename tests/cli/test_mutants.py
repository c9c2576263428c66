"""Every check in our own scenes can fail: each is changed to rule out what it allowed."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from driver import ROOT, drop

SELECTING = {"event", "between", "body", "query", "joint", "wheels", "callback", "self", "other",
             "frame", "nth", "take", "relative_to", "tolerance", "note", "known_failure"}
WHOLE = {"count", "first", "at"}


def step(number, whole):
    """Enough to reach another count, or another 32-bit float."""
    return 1 if whole else 1e-6 * abs(number) + 1e-30


def opposites(check, tolerance, whole):
    """Checks that admit nothing that this one does, and lie right beside it."""
    if isinstance(check, bool):
        yield not check
    elif isinstance(check, list):
        for i, part in enumerate(check):
            for other in opposites(part, tolerance, whole):
                yield [*check[:i], other, *check[i + 1:]]
    elif isinstance(check, dict):
        if "min" in check:
            yield {"max": check["min"] - step(check["min"], whole)}
        if "max" in check:
            yield {"min": check["max"] + step(check["max"], whole)}
    elif check is not None:
        gap = step(check, whole) + (0 if whole else 2.001 * tolerance)
        yield from (check - gap, check + gap)


def mutants(entry):
    for key in entry.keys() - SELECTING:
        if key == "hit":
            yield {**entry, key: None if entry[key] else "*"}
        else:
            others = opposites(entry[key], entry.get("tolerance", 0.001), key in WHOLE)
            for other in others:
                bound = other.get("max", 0) if isinstance(other, dict) else other
                if key not in WHOLE or bound >= 0:
                    yield {**entry, key: other}
    # An entry also says that there is something to select.
    if "event" in entry or "callback" in entry:
        if "count" not in entry:
            yield {**entry, "count": 0}
    elif "exists" not in entry and "query" not in entry:
        yield {**entry, "exists": False}


def survivors(physsim, scenes):
    """The mutants that hold. As known failures, `check` names just those."""
    expect = {}
    for i, (name, scene) in enumerate(scenes.items()):
        # What is known to fail has no need to be made to.
        entries = [entry for entry in scene["expect"] if "known_failure" not in {**scene, **entry}]
        for entry in entries:
            assert list(mutants(entry)), f"{name}: {entry} checks nothing"
        changed = [{**one, "known_failure": name} for entry in entries for one in mutants(entry)]
        expect[str(i)] = changed
        if changed:
            physsim.write(f"mutants/{i}.json", {**scene, "expect": changed})
    done = physsim("check", "mutants", status=None, timeout=600)
    held = re.findall(r"mutants/(\d+)\.json:[\d:]+ expect\[(\d+)\] holds now", done.stderr)
    assert done.returncode == bool(held), re.sub(r".*known to fail: .*\n", "", done.stderr)
    return [expect[file][int(index)] for file, index in held]


def test_no_mutant_of_our_own_expectations_holds(physsim, release):
    def pack(path):
        return json.loads(physsim("pack", path, cwd=ROOT).stdout)

    paths = physsim("check", "--list", cwd=ROOT).stdout.splitlines()
    with ThreadPoolExecutor(2) as pool:
        scenes = dict(zip(paths, pool.map(pack, paths)))
    assert len(scenes) > 100 and [path for path in paths if not scenes[path].get("expect")] == []
    assert survivors(physsim, scenes) == []


@pytest.mark.parametrize(
    "entry, lies",
    [
        ({"event": "collision_enter", "impulse": {"min": 1}}, False),
        ({"event": "joint_break", "count": {"max": 1}, "first": 5}, True),
        ({"body": "ball", "position": [0, 0.5, 0], "tolerance": 0.01, "grounded": True}, False),
    ],
)
def test_a_check_that_is_never_made_is_found(physsim, entry, lies):
    assert bool(survivors(physsim, {"scene": drop(expect=[entry])})) == lies
