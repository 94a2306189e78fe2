"""Written by python/generate_builders.py. Edit include/gpuatomic/IR/*.td instead."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from ._mlir_build import build, spell_enum, spell_fastmath, spell_unit

Kind = Literal[
    "addi",
    "subi",
    "muli",
    "andi",
    "ori",
    "xori",
    "nandi",
    "mins",
    "minu",
    "maxs",
    "maxu",
    "inc_wrap",
    "dec_wrap",
    "subu_cond",
    "subu_sat",
    "addf",
    "subf",
    "mulf",
    "minimumf",
    "maximumf",
    "minnumf",
    "maxnumf",
    "assign",
]
Order = Literal["relaxed", "acquire", "release", "acq_rel", "seq_cst"]
Scope = Literal["subgroup", "workgroup", "cluster", "device", "system"]
Space = Literal["global", "workgroup", "private", "generic", "cluster"]
Subnormals = Literal["may_flush", "preserve"]
View = Literal["element", "bits", "word", "real", "imag"]


def compare_exchange(
    expected: Any,
    desired: Any,
    base: Any,
    indices: Sequence[Any] = (),
    *,
    scope: Scope | None = None,
    order: Order | None = None,
    space: Space | None = None,
    view: View | None = None,
    aligned: bool = False,
    failure: Order | None = None,
    loc: Any = None,
    ip: Any = None,
) -> Any:
    """Stores a value if the location holds an expected one."""
    return build(
        "compare_exchange",
        [expected, desired, base, *indices],
        [expected.type, "i1"],
        {
            "scope": spell_enum("scope", Scope, scope),
            "order": spell_enum("order", Order, order),
            "space": spell_enum("space", Space, space),
            "view": spell_enum("view", View, view),
            "aligned": spell_unit(aligned),
            "failure": spell_enum("order", Order, failure),
        },
        loc,
        ip,
    )


def load(
    result: Any,
    base: Any,
    indices: Sequence[Any] = (),
    *,
    scope: Scope | None = None,
    order: Order | None = None,
    space: Space | None = None,
    view: View | None = None,
    aligned: bool = False,
    loc: Any = None,
    ip: Any = None,
) -> Any:
    """Reads a location atomically."""
    return build(
        "load",
        [base, *indices],
        [result],
        {
            "scope": spell_enum("scope", Scope, scope),
            "order": spell_enum("order", Order, order),
            "space": spell_enum("space", Space, space),
            "view": spell_enum("view", View, view),
            "aligned": spell_unit(aligned),
        },
        loc,
        ip,
    )


def modify(
    kind: Kind,
    value: Any,
    base: Any,
    indices: Sequence[Any] = (),
    *,
    scope: Scope | None = None,
    order: Order | None = None,
    space: Space | None = None,
    view: View | None = None,
    aligned: bool = False,
    fastmath: str | None = None,
    subnormals: Subnormals | None = None,
    reproducible: bool = False,
    loc: Any = None,
    ip: Any = None,
) -> Any:
    """Combines a value into a location, and gives the old value."""
    return build(
        "modify",
        [value, base, *indices],
        [value.type],
        {
            "kind": spell_enum("kind", Kind, kind),
            "scope": spell_enum("scope", Scope, scope),
            "order": spell_enum("order", Order, order),
            "space": spell_enum("space", Space, space),
            "view": spell_enum("view", View, view),
            "aligned": spell_unit(aligned),
            "fastmath": spell_fastmath(fastmath),
            "subnormals": spell_enum("subnormals", Subnormals, subnormals),
            "reproducible": spell_unit(reproducible),
        },
        loc,
        ip,
    )


def store(
    value: Any,
    base: Any,
    indices: Sequence[Any] = (),
    *,
    scope: Scope | None = None,
    order: Order | None = None,
    space: Space | None = None,
    view: View | None = None,
    aligned: bool = False,
    loc: Any = None,
    ip: Any = None,
) -> Any:
    """Writes a location atomically."""
    return build(
        "store",
        [value, base, *indices],
        [],
        {
            "scope": spell_enum("scope", Scope, scope),
            "order": spell_enum("order", Order, order),
            "space": spell_enum("space", Space, space),
            "view": spell_enum("view", View, view),
            "aligned": spell_unit(aligned),
        },
        loc,
        ip,
    )


def update(
    result: Any,
    base: Any,
    indices: Sequence[Any] = (),
    *,
    scope: Scope | None = None,
    order: Order | None = None,
    space: Space | None = None,
    view: View | None = None,
    aligned: bool = False,
    reproducible: bool = False,
    body: Callable[[Any], Any],
    loc: Any = None,
    ip: Any = None,
) -> Any:
    """Applies any function to a location, and gives the old value."""
    return build(
        "update",
        [base, *indices],
        [result],
        {
            "scope": spell_enum("scope", Scope, scope),
            "order": spell_enum("order", Order, order),
            "space": spell_enum("space", Space, space),
            "view": spell_enum("view", View, view),
            "aligned": spell_unit(aligned),
            "reproducible": spell_unit(reproducible),
        },
        loc,
        ip,
        body,
    )


def fence(
    *, scope: Scope | None = None, order: Order | None = None, loc: Any = None, ip: Any = None
) -> Any:
    """Orders the accesses around it, in every memory."""
    return build(
        "fence",
        [],
        [],
        {"scope": spell_enum("scope", Scope, scope), "order": spell_enum("order", Order, order)},
        loc,
        ip,
    )
