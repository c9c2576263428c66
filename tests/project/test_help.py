"""The man page and the shells' completions cover every command and option that --help names."""

import os
import re
import shlex

import pytest
from workspace import PHYSSIM, run

COMMANDS = re.findall(r"^ +([a-z]+)  ", run(PHYSSIM, "--help"), re.M)


def long_options(command):
    lines = re.findall(r"^ {1,8}(-.*?)(?:  |$)", run(PHYSSIM, command, "--help"), re.M)
    return set(re.findall(r"--[a-z][a-z-]*", " ".join(lines)))


def completions(prefix, shell, *words):
    """What the shell offers for the last of the words after `physsim`."""
    line = ["physsim", *words]
    if shell == "bash":
        script = (f"source {prefix}/share/bash-completion/completions/physsim; "
                  f"COMP_WORDS=({shlex.join(line)}) COMP_CWORD={len(words)}; "
                  f"_physsim physsim {shlex.join([line[-1], line[-2]])}; "
                  "printf '%s\\n' \"${COMPREPLY[@]}\"")
    elif shell == "zsh":
        script = (f"fpath=({prefix}/share/zsh/vendor-completions); autoload _physsim; "
                  "_describe() { print -rl -- ${(P)2} }; "
                  f"words=({shlex.join(line)}) CURRENT={len(line)}; _physsim")
    else:
        script = (f"source {prefix}/share/fish/vendor_completions.d/physsim.fish; "
                  f"complete --do-complete {shlex.quote(' '.join(line))}")
    bare = ["--no-config"] if shell == "fish" else []
    offered = run(shell, *bare, "-c", script, PATH=f"{prefix}/bin:{os.environ['PATH']}")
    return {re.split("[:\t]", entry)[0] for entry in offered.splitlines() if entry}


def test_the_help_is_understood():
    assert {"run", "check", "diff", "validate"} <= set(COMMANDS)
    assert {"--format", "--threads", "--hash"} <= long_options("run")


def test_the_man_page_has_each_command_with_its_options(prefix):
    page = prefix / "share/man/man1/physsim.1"
    assert run("sh", "-c", f"groff -man -Tascii -ww -z {page} 2>&1") == ""
    text = run("groff", "-man", "-Tascii", "-P-cbou", "-rLL=200n", page)
    parts = re.split(r"^   physsim ([a-z]+)\b", text.split("EXIT STATUS")[0], flags=re.M)
    sections = dict(zip(parts[1::2], parts[2::2]))
    assert list(sections) == COMMANDS
    for command, section in sections.items():
        assert long_options(command) <= set(re.findall(r"--[a-z][a-z-]*", section)), command


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_offers_each_command_and_option(prefix, shell):
    assert completions(prefix, shell, "") == set(COMMANDS)
    for command in COMMANDS:
        offered = completions(prefix, shell, command, "--")
        assert {word for word in offered if word.startswith("--")} == long_options(command)


def test_bash_offers_choices_and_leaves_files_to_the_shell(prefix):
    assert completions(prefix, "bash", "run", "--format", "") == {"text", "jsonl", "csv"}
    assert completions(prefix, "bash", "run", "--format", "text", "") == set()
