"""A device in another library's Level Zero context. adopting.py has the checks."""

from pathlib import Path

import pytest


@pytest.mark.parametrize("shared", ["nothing", "queue", "immediate-list"])
def test_memory_of_an_adopted_context_is_used_in_place(start_python, monkeypatch, shared):
    monkeypatch.setenv("GPUATOMIC_VALIDATE", "1")
    script = f"import sys; sys.argv.append({shared!r}); import adopting"
    assert start_python(script, cwd=Path(__file__).parent).wait() == 0
