"""Lists of launches of the ready-made kernels, made once for each set of layouts."""

import math
import weakref
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

from . import _core
from ._binning import Binning
from ._compile import compile
from ._device import Device
from ._kernels import SCATTERED, Kernel, Operand
from ._layouts import Layout, Shape, merge_axes
from ._types import get_signless, make_scalar

_MOST_PLANS = 4096
_MOST_THREADS = 256
# The workgroups along x that every device of an API takes. Intel's GPUs count threads in 32 bits.
_MOST_GROUPS = {"cuda": (1 << 31) - 1, "level-zero": (1 << 24) - 1, "vulkan": (1 << 16) - 1}


class Use(NamedTuple):
    """An operand of a launch: the name of one of the call's arguments, and how it is viewed."""

    slot: str
    layout: Layout | None = None
    """None for a scalar."""


class Launch(NamedTuple):
    program: _core.Program
    grid: Shape
    block: Shape
    operands: tuple[tuple[str, tuple[int, Shape, Shape] | None], ...]
    """Each slot, with the arguments of `as_strided` unless it is passed as it is."""


class Plan:
    """What one call runs. It is filled in once, and does not refer to its `Device`."""

    def __init__(self) -> None:
        self.launches: list[Launch] = []
        self.temporaries: dict[str, Layout] = {}
        self.constants: dict[str, _core.Argument] = {}


class _Library:
    """What is kept for one device. Programs stay loaded, since a CUDA graph may hold them."""

    def __init__(self) -> None:
        self.programs: dict[Kernel | Binning, _core.Program] = {}
        self.plans: dict[Hashable, Plan] = {}


_libraries: weakref.WeakKeyDictionary[Device, _Library] = weakref.WeakKeyDictionary()


class Planner:
    """Adds launches to a plan."""

    def __init__(self, device: Device, library: _Library) -> None:
        self.plan = Plan()
        self._device = device
        self._programs = library.programs
        self._given: dict[str, Layout] = {}

    def argument(self, slot: str, layout: tuple[str, Shape, Shape]) -> Layout:
        self._given[slot] = Layout(*layout)
        return self._given[slot]

    def temporary(self, slot: str, type: str, shape: Shape) -> Layout:
        self.plan.temporaries[slot] = self.argument(slot, Layout.dense(type, shape))
        return self._given[slot]

    def scalar(self, slot: str, type: str) -> Use:
        self._given[slot] = Layout(type, (), ())
        return Use(slot)

    def constant(self, value: float, type: str) -> Use:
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
        kernel: Kernel | Binning,
        grid: Shape,
        block: Shape,
        views: list[tuple[str, Layout | None]],
    ) -> None:
        if kernel not in self._programs:
            device, source = self._device, kernel.get_source()
            bundle = compile(source, device, reassociate=True, reproducible=kernel.reproducible)
            self._programs.setdefault(kernel, device.load(bundle)._handle)
        operands = tuple(
            (slot, (0, *layout[1:]) if layout and layout != self._given[slot] else None)
            for slot, layout in views
        )
        self.plan.launches.append(Launch(self._programs[kernel], grid, block, operands))


def get_plan(device: Device, *request: Any) -> Plan:
    """Gives the plan that `request[0](planner, *request[1:])` makes."""
    library = _libraries.get(device) or _libraries.setdefault(device, _Library())
    plan = library.plans.get(request)
    if plan is None:
        planner = Planner(device, library)
        make: Callable[..., None] = request[0]
        make(planner, *request[1:])
        if len(library.plans) >= _MOST_PLANS:
            library.plans.clear()
        plan = library.plans[request] = planner.plan
    return plan


def launch_all(plan: Plan, views: Mapping[str, _core.Argument], stream: int | None) -> None:
    for program, grid, block, operands in plan.launches:
        arguments = [views[slot].as_strided(*how) if how else views[slot] for slot, how in operands]
        program.launch("", tuple(arguments), grid, block, stream, False, 0)
