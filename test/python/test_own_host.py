"""The C calls for a host that launches by itself. launching.py has the checks."""

from pathlib import Path


def test_a_host_launches_the_steps_of_an_exact_sum(start_python, monkeypatch):
    monkeypatch.setenv("GPUATOMIC_VALIDATE", "1")
    assert start_python("import launching", cwd=Path(__file__).parent).wait() == 0
