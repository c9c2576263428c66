"""`diff` between two engines: what only one logs, slack in time, and outcomes alone."""

import json

import pytest

UP = {"normal": [0, 1, 0], "penetration": 0.1}


def event(kind, frame, a="floor", b="ball", **keys):
    return {"type": kind, "frame": frame, "a": a, "b": b, **keys}


def land(frame, **keys):
    return event("collision_enter", frame, **{**UP, **keys})


def state(frame, y=0, body="ball", **keys):
    return {"type": "state", "frame": frame, "body": body, "position": [0, y, 0], **keys}


def ray(frame, *names, distance=1):
    hits = [{"collider": name, "distance": distance} for name in names]
    return {"type": "raycast", "frame": frame, "name": "ray", "hits": hits}


def end(**keys):
    return {"type": "end", "frame": 9, **keys}


def diff(physsim, ours, theirs, arguments, status, engines=(2, "other")):
    """The order of the two logs must make no difference to the status."""
    for name, engine, records in zip("ab", engines, (ours, theirs)):
        lines = [{"type": "header", "log": 1, "engine": engine}, *records]
        physsim.write(name, "".join(json.dumps(line) + "\n" for line in lines))
    physsim("diff", "b", "a", *arguments.split(), status=status)
    return physsim("diff", "a", "b", *arguments.split(), status=status)


@pytest.mark.parametrize(
    "ours, theirs, skipped",
    [
        ([land(3, impulse=8)], [land(3)], "impulse"),
        ([land(3), event("collision_stay", 4)], [land(3)], "stays"),
        ([land(3), state(9)], [state(9)], "events"),
        ([land(3), event("touching", 9, stays=6)], [land(3)], "touching pairs"),
        ([state(0), state(9, grounded=True)], [state(9)], "grounded, the states of some frames"),
        ([state(9), state(9, body="wall")], [state(9)], "the states of some bodies"),
        ([ray(0, "a"), state(9)], [state(9)], "queries"),
        ([state(9), {"type": "hash", "frame": 9, "hash": "ab"}], [state(9)], ""),
        ([state(9, asleep=True)], [state(9, asleep=False)], ""),
        ([land(3), land(3, b="box")], [land(3, b="box"), land(3)], ""),
        ([land(3)], [land(3, a="ball", b="floor", normal=[0, -1, 0])], ""),
    ],
)
def test_what_only_one_engine_logs_is_skipped_and_named(physsim, ours, theirs, skipped):
    done = diff(physsim, ours, theirs, "", 0)
    assert done.stderr == (skipped and f"note: skipped, since only one log has them: {skipped}\n")
    diff(physsim, ours, theirs, "", 1, engines=(2, 3))
    diff(physsim, ours, theirs, "--shared", 0, engines=(2, 3))


@pytest.mark.parametrize(
    "ours, theirs, message",
    [
        ([event("trigger_enter", 1), land(3)], [land(3)], "trigger_enter ball floor is missing"),
        ([land(3), end(events=1)], [end(events=0)], "1 event lost"),
        ([land(3)], [land(3, b="box")], "1 event gained"),
        ([state(9)], [state(9, 0.2)], "position differs by 0.2"),
        ([state(0), state(9), state(9, body="b")], [state(0), state(9, body="b")], "is missing"),
        ([ray(0, "a")], [ray(0)], "hits was 1, is 0"),
        ([ray(0, "a")], [ray(0, "b")], "collider was a, is b"),
    ],
)
@pytest.mark.parametrize("mode", ["", "--slack 5", "--outcomes"])
def test_what_no_mode_forgives(physsim, ours, theirs, message, mode):
    assert message in diff(physsim, ours, theirs, f"{mode} --tolerance 0.1", 1).stdout


def test_slack(physsim):
    ours = [land(3), event("collision_exit", 4, stays=0), land(5), end(events=7)]
    theirs = [land(4, penetration=0.3), event("collision_exit", 6, stays=1), land(7), end(events=5)]
    diff(physsim, ours, theirs, "--slack 2", 0)
    assert "from frame 4 to 6" in diff(physsim, ours, theirs, "--slack 1", 1).stdout
    diff(physsim, ours, theirs[:2] + theirs[3:], "--slack 9", 1)
    diff(physsim, [land(3)], [land(4, normal=[1, 0, 0])], "--slack 2 --tolerance 0.1", 1)


def test_outcomes(physsim):
    ours = [ray(0, "a"), state(0), land(3), state(9, velocity=[0, 0, 0]), end(events=7)]
    theirs = [
        ray(0, "a", distance=5), state(0, 4), land(1), event("collision_exit", 2), land(8),
        state(9, 0.005, velocity=[1, 0, 0]), end(events=3),
    ]
    diff(physsim, ours, theirs, "--outcomes", 0)
    diff(physsim, ours, theirs, "--outcomes --tolerance 0.001", 1)
    diff(physsim, ours, theirs, "--slack 9 --tolerance 0.1", 1)


def test_logs_with_nothing_in_common_do_not_match(physsim):
    assert "nothing to compare" in diff(physsim, [land(3), end()], [state(9), end()], "", 2).stderr


def test_a_run_that_stopped_does_not_match(physsim):
    ours = [state(0), state(9), end()]
    assert "end is missing" in diff(physsim, ours, ours[:1], "--slack 9", 1).stdout
