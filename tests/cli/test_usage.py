"""The command line itself: help, version and bad usage."""

import re

import pytest
from driver import drop


def test_version_names_the_engine_revision_of_the_log(physsim):
    version = physsim("--version").stdout
    revision = physsim.log(drop())[0]["engine"]
    assert re.fullmatch(rf"physsim \d+\.\d+\.\d+ \(engine revision {revision}\)\n", version)


@pytest.mark.parametrize("command", ["run", "check", "diff", "bench"])
def test_each_command_has_help(physsim, command):
    assert f"\n  {command} " in physsim("--help").stdout
    page = physsim(command, "--help").stdout
    assert page.lower().startswith(f"usage: physsim {command} ")
    assert physsim("help", command).stdout == physsim(command, "-h").stdout == page


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("", "COMMAND"),
        ("chekc", 'did you mean "check"?'),
        ("a.json", 'did you mean "run a.json"?'),
        ("run", "expected SCENE"),
        ("run a.json b.json", 'unexpected argument "b.json"'),
        ("run a.json --frmes 3", 'did you mean "--frames"?'),
        ("run a.json --frame 3", 'unknown option "--frame"; did you mean "--frames"?'),
        ("run a.json --s", 'unknown option "--s"'),
        ("run a.json -x", 'unknown option "-x"'),
        ("run a.json -o", "--output must be followed by FILE"),
        ("run a.json --frames", "--frames must be followed by N"),
        ("run a.json --frames -1", 'not "-1"'),
        ("run a.json --frames 1x", 'not "1x"'),
        ("run a.json --frames 18446744073709551617", "from 0 to 10000000"),
        ("run a.json --threads 0", "from 1 to 64"),
        ("run a.json --format xml", "takes text|jsonl"),
        ("run a.json --stay=yes", "takes no value"),
        ("run a.json --save-at 3", "FRAME FILE"),
        ("check --tolerance nan", "not negative"),
        ("check --timeout -1", "not negative"),
        ("check --expected=", "empty"),
        ("check --shard 0/2", "I from 1 to N"),
        ("check --shard 3/2", "I from 1 to N"),
        ("check --shard 1", "I from 1 to N"),
        ("diff a.log", "expected A B"),
        ("diff - -", "only one"),
    ],
)
def test_bad_usage(physsim, arguments, message):
    done = physsim(*arguments.split(), status=2)
    assert message in done.stderr and done.stdout == ""


def test_options_take_their_usual_forms(physsim):
    physsim.write("-odd.json", drop())
    physsim("run", "--frames=2", "-oa.log", "--", "-odd.json")
    physsim("run", "./-odd.json", "--output", "b.log", "--frames", 2)
    assert physsim.read("a.log") == physsim.read("b.log")
    assert physsim.read("a.log").splitlines()[-1].startswith("2 end ")
