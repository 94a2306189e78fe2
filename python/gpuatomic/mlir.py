"""Builders of the dialect's ops and attributes, for any MLIR 22 bindings.

Operands are `ir.Value`s. The bindings need not know the dialect, and so check nothing: give the
module's text to `gpuatomic.compile`, which does.
"""

import json
from collections.abc import Mapping
from typing import Any

from ._mlir_build import find_bindings
from ._mlir_ops import compare_exchange, fence, load, modify, store, update

__all__ = ["compare_exchange", "fence", "load", "modify", "store", "target", "update"]


def target(description: str | Mapping[str, Any]) -> Any:
    """Gives the `#gpuatomic.target` of a preset's name, or of a `Device.target`."""
    ir = find_bindings()
    text = description if isinstance(description, str) else json.dumps(description)
    return ir.Attribute.parse(f"#gpuatomic.target<{ir.StringAttr.get(text)}>")
