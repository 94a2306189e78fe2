"""Builds the dialect's ops as unregistered ones, in whichever MLIR bindings are in use."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_args


def find_bindings() -> Any:
    """Gives the `ir` module whose context is current. Projects ship it under names of their own."""
    for name in [name for name in sys.modules if name.endswith(".ir")]:
        ir = sys.modules[name]
        context = vars(ir).get("Context")
        if "InsertionPoint" in vars(ir) and context and context.current:
            if not context.current.is_registered_operation("gpuatomic.modify"):
                context.current.allow_unregistered_dialects = True
            return ir
    raise RuntimeError("no MLIR context is current; build inside `with ir.Context():`")


def spell_enum(mnemonic: str, cases: Any, value: str | None) -> str | None:
    if value is not None and value not in get_args(cases):
        raise ValueError(f"{mnemonic} must be one of {', '.join(get_args(cases))}, not {value!r}")
    return value and f"#gpuatomic<{mnemonic} {value}>"


def spell_unit(is_set: bool) -> str | None:
    return "unit" if is_set else None


def spell_fastmath(flags: str | None) -> str | None:
    return flags and f"#arith.fastmath<{flags}>"


def build(
    name: str,
    operands: Sequence[Any],
    results: Sequence[Any],
    attributes: Mapping[str, str | None],
    loc: Any,
    ip: Any,
    body: Callable[[Any], Any] | None = None,
) -> Any:
    """Gives the op's one result, a tuple of several, or else the op."""
    ir = find_bindings()
    op = ir.Operation.create(
        f"gpuatomic.{name}",
        results=[ir.Type.parse(it) if isinstance(it, str) else it for it in results],
        operands=operands,
        attributes={key: ir.Attribute.parse(text) for key, text in attributes.items() if text},
        regions=1 if body else 0,
        loc=loc,
        ip=ip,
    )
    if body:
        with op.location, ir.InsertionPoint(block := op.regions[0].blocks.append(*results)):
            ir.Operation.create("gpuatomic.yield", operands=[body(block.arguments[0])])
    return op.result if len(results) == 1 else tuple(op.results) or op
