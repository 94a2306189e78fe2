"""Runs atomic-check, and reads its verdicts."""

import os
import subprocess
from typing import NamedTuple

from devices import COMPLAINT, DRIVERS, IS_THOROUGH, find_device
from launch import find_tool

SWEEP = () if IS_THOROUGH else ("--quick",)


class Verdict(NamedTuple):
    status: str
    text: str
    variants: str


def check(*arguments, driver=None, environment=None, under=None):
    """Gives each case's verdict by its name. The exit status must agree with them.

    `under` is one of the GPUs of idle_gpus.py.
    """
    command = [find_tool("atomic-check")]
    if under:
        command, environment = under.get_command("atomic-check"), under.environment
    if driver:
        arguments = ("--device", find_device(driver), *arguments)
        environment = {**DRIVERS[driver].environment, **(environment or {})}
    done = subprocess.run(
        [*command, "--verbose", *arguments],
        capture_output=True,
        text=True,
        env={**os.environ, **(environment or {})},
        timeout=1800,
    )
    assert not COMPLAINT.search(done.stderr), done.stderr
    rows = [line.split("\t") for line in done.stdout.splitlines() if "\t" in line]
    verdicts = {name: Verdict(*fields) for name, *fields in rows}
    assert verdicts, done.stderr
    assert done.returncode == any(v.status in ("wrong", "failed") for v in verdicts.values())
    return verdicts


def assert_all(verdicts, status, missing_features=()):
    """A case may be refused instead, at its line and for one of the features."""

    def is_excused(verdict):
        return verdict.status == "refused" and any(f in verdict.text for f in missing_features)

    assert not {n: v for n, v in verdicts.items() if v.status != status and not is_excused(v)}
    assert sum(verdict.status == status for verdict in verdicts.values()) > len(verdicts) / 2
