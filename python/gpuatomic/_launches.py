"""Lists of launches of the ready-made kernels, made once for each set of layouts."""

import math
import operator
import weakref
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple, Protocol

from . import _core
from ._compile import compile
from ._device import Device
from ._kernels import SCATTERED, Kernel, Operand
from ._layouts import Layout, Shape, merge_axes
from ._types import get_real_type, get_signless, make_scalar

MOST_PLANS = 4096
_MOST_THREADS = 256
# The workgroups along x that every device of an API takes. Intel's GPUs count threads in 32 bits.
_MOST_GROUPS = {"cuda": (1 << 31) - 1, "level-zero": (1 << 24) - 1, "vulkan": (1 << 16) - 1}


class Recipe(Hashable, Protocol):
    """Everything that selects a kernel. Recipes of two classes must never be equal."""

    @property
    def reproducible(self) -> bool: ...

    def get_source(self) -> str: ...


class Use(NamedTuple):
    """An operand of a launch: the name of one of the call's arguments, and how it is viewed."""

    slot: str
    layout: Layout | None = None
    """None for a scalar."""


_Selector = Callable[[Mapping[str, _core.Argument]], tuple[_core.Argument, ...]]
"""Makes a launch's arguments from those of the call."""


class Launch(NamedTuple):
    program: _core.Program
    grid: Shape
    block: Shape
    select: _Selector


def _make_selector(views: list[tuple[str, Layout | None]]) -> _Selector:
    """A slot with no layout is passed as it is. Every kernel has two arguments or more."""
    if not any(layout for _, layout in views):
        return operator.itemgetter(*(slot for slot, _ in views))
    return lambda slots: tuple(
        slots[slot].as_strided(0, layout.shape, layout.strides) if layout else slots[slot]
        for slot, layout in views
    )


class Plan:
    """What one call runs. It is filled in once, and does not refer to its `Device`."""

    def __init__(self) -> None:
        self.launches: list[Launch] = []
        self.temporaries: list[tuple[str, Layout]] = []
        self.constants: dict[str, _core.Argument] = {}


class _Library:
    """What is kept for one device. Programs stay loaded, since a CUDA graph may hold them."""

    def __init__(self) -> None:
        self.programs: dict[Recipe, _core.Program] = {}
        self.plans: dict[Hashable, Plan] = {}


_libraries: weakref.WeakKeyDictionary[Device, _Library] = weakref.WeakKeyDictionary()


class PlanBuilder:
    """Adds launches to a plan."""

    def __init__(self, device: Device, library: _Library) -> None:
        self.plan = Plan()
        self._device = device
        self._programs = library.programs
        self._given: dict[str, Layout] = {}

    @property
    def cache_bytes(self) -> int:
        """The size of the device's last-level cache, or 0 if it is not known."""
        return int(self._device.target.get("cache_bytes", 0))

    def argument(self, slot: str, layout: tuple[str, Shape, Shape]) -> Layout:
        self._given[slot] = Layout(*layout)
        return self._given[slot]

    def temporary(self, slot: str, type: str, shape: Shape) -> Layout:
        self.plan.temporaries.append((slot, self.argument(slot, Layout.dense(type, shape))))
        return self._given[slot]

    def scalar(self, slot: str, type: str) -> Use:
        self._given[slot] = Layout(type, (), ())
        return Use(slot)

    def constant(self, value: float, type: str) -> Use:
        """A launch takes no scalar as wide as a complex<f64>, so a complex one is its real part."""
        type = get_real_type(type)
        slot = f"{value} : {type}"
        self.plan.constants[slot] = make_scalar(value, get_signless(type))
        return self.scalar(slot, type)

    def fill(self, slot: str, value: float) -> None:
        layout = self._given[slot]
        self.run("copy", out=Use(slot, layout), values=self.constant(value, layout.type))

    def run(
        self, action: str, dim: int | None = None, reproducible: bool = False, **uses: Use
    ) -> None:
        """Adds a `Kernel`. The layouts have one shape, but for the scattered ones along `dim`."""
        arrays = {name: use.layout for name, use in uses.items() if use.layout}
        threads = math.prod(arrays["index" if dim is not None else next(iter(arrays))].shape)
        if threads == 0:
            return
        merged, dim = merge_axes(list(arrays.values()), dim)
        arrays = dict(zip(arrays, merged, strict=True))

        operands: list[Operand] = []
        views: list[tuple[str, Layout | None]] = []
        for name, (slot, _) in uses.items():
            if name not in arrays:
                operands.append(Operand(name, self._given[slot].type, None, True))
                views.append((slot, None))
                continue
            needs_dim = name == "index" or name in SCATTERED
            axes = tuple(
                axis
                for axis, stride in enumerate(arrays[name].strides)
                if stride or not operands or (axis == dim and needs_dim)
            )
            layout = arrays[name].select(axes)
            operands.append(Operand(name, layout.type, axes, layout.is_dense))
            views.append((slot, layout))

        grid, block = self.cover(threads)
        kernel = Kernel(action, dim, tuple(operands), reproducible, grid[1] > 1)
        self.add(kernel, grid, block, views + [("stray", None)] * kernel.reports_strays)

    def cover(self, threads: int) -> tuple[Shape, Shape]:
        """Gives a grid and a block with at least so many threads."""
        block = min(_MOST_THREADS, self._device.target["max_workgroup_size"])
        groups = -(-threads // block)
        rows = -(-groups // _MOST_GROUPS[self._device.target["api"]])
        return (-(-groups // rows), rows, 1), (block, 1, 1)

    def add(
        self,
        kernel: Recipe,
        grid: Shape,
        block: Shape,
        views: list[tuple[str, Layout | None]],
    ) -> None:
        if kernel not in self._programs:
            device, source = self._device, kernel.get_source()
            bundle = compile(source, device, reassociate=True, reproducible=kernel.reproducible)
            self._programs.setdefault(kernel, device.load(bundle)._handle)
        select = _make_selector(
            [(slot, None if own == self._given.get(slot) else own) for slot, own in views]
        )
        self.plan.launches.append(Launch(self._programs[kernel], grid, block, select))


def get_plan(device: Device, make: Callable[..., None], request: tuple[Any, ...]) -> Plan:
    """Gives the plan that `make(builder, *request)` makes."""
    library = _libraries.get(device) or _libraries.setdefault(device, _Library())
    plan = library.plans.get((make, request))
    if plan is None:
        builder = PlanBuilder(device, library)
        make(builder, *request)
        if len(library.plans) >= MOST_PLANS:
            library.plans.clear()
        plan = library.plans[make, request] = builder.plan
    return plan
