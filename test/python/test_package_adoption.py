"""A device in another library's Level Zero context. adopting.py has the checks."""

from pathlib import Path

import pytest


@pytest.mark.parametrize("shared", ["nothing", "queue", "immediate-list"])
def test_memory_of_an_adopted_context_is_used_in_place(start_python, monkeypatch, shared):
    monkeypatch.setenv("GPUATOMIC_VALIDATE", "1")
    script = Path(__file__).with_name("adopting.py").read_text()
    assert start_python(f"import sys; sys.argv.append({shared!r})\n{script}").wait() == 0
