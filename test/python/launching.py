"""Plays a host that launches by itself: it takes the steps from C, and gives them to Level Zero."""

import ctypes
from ctypes import POINTER, byref, c_bool, c_char_p, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

import gpuatomic
import numpy as np
import pytest
from level_zero_host import HOST_MEMORY, QUEUE, call, context, create, describe, device, own

SOURCE = """target triple = "spirv64-unknown-unknown"
declare spir_func i64 @_Z13get_global_idj(i32) memory(none)
define spir_kernel void @add(ptr addrspace(1) %sums, ptr addrspace(1) %values, i64 %cells) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %key = urem i64 %i, %cells
  %from = getelementptr float, ptr addrspace(1) %values, i64 %i
  %value = load float, ptr addrspace(1) %from
  %cell = getelementptr float, ptr addrspace(1) %sums, i64 %key
  %old = atomicrmw fadd ptr addrspace(1) %cell, float %value syncscope("device") monotonic
  ret void
}"""
LIST, MODULE, KERNEL = 0xF, 0x1B, 0x1D
I64, F32 = 4, 7


def struct(**fields):
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


Argument = struct(
    is_view=c_bool,
    type=c_int32,
    bits=c_uint64,
    rank=c_size_t,
    sizes=POINTER(c_uint64),
    strides=c_void_p,
    begin=c_uint64,
    end=c_uint64,
)
Options = struct(
    grid=c_uint64 * 3,
    block=c_uint64 * 3,
    shared_bytes=c_uint64,
    units=c_uint64,
    memory_limit=c_uint32,
    scratch_limit=c_uint64,
)
Step = struct(
    entry=c_char_p,
    grid=c_uint32 * 3,
    block=c_uint32 * 3,
    shared_bytes=c_uint64,
    count=c_size_t,
    arguments=POINTER(struct(value=c_uint64, bytes=c_uint32, is_local=c_bool)),
)
Module = struct(
    kind=c_uint32, next=c_void_p, format=c_uint32, size=c_size_t, code=c_void_p, rest=c_void_p * 2
)
Kernel = struct(kind=c_uint32, next=c_void_p, flags=c_uint32, name=c_char_p)

library = ctypes.CDLL(Path(gpuatomic.__file__).parents[2] / "lib" / "libGPUAtomicC.so")


def get(name, type, *arguments):
    function = getattr(library, f"gpuatomic{name}")
    function.restype = type
    return function(*arguments)


def check(name, *arguments):
    if error := get(name, c_void_p, *arguments):
        raise RuntimeError(get("ErrorGetMessage", c_char_p, c_void_p(error)).decode())


def allocate(size):
    memory = create("zeMemAllocHost", context, describe(HOST_MEMORY), c_size_t(size), c_size_t(16))
    return np.ctypeslib.as_array(ctypes.cast(memory, POINTER(ctypes.c_float)), [size // 4])


def view(array):
    start = array.ctypes.data
    sizes = (c_uint64 * 1)(array.size)
    return Argument(True, F32, start, 1, sizes, None, start, start + array.nbytes)


def dispatch(step):
    kernel = create("zeKernelCreate", module, byref(Kernel(KERNEL, name=step.entry)))
    call("zeKernelSetGroupSize", kernel, *step.block)
    for position, argument in enumerate(step.arguments[: step.count]):
        value = c_uint64(argument.value)
        call("zeKernelSetArgumentValue", kernel, position, c_size_t(argument.bytes), byref(value))
    commands = create("zeCommandListCreate", context, device, describe(LIST))
    call("zeCommandListAppendLaunchKernel", commands, kernel, step.grid, None, 0, None)
    call("zeCommandListClose", commands)
    call("zeCommandQueueExecuteCommandLists", queue, 1, byref(commands), None)
    call("zeCommandQueueSynchronize", queue, c_uint64(-1))


def launch(sums, values, cells, scratch_limit):
    """Gives the entry point of each step."""
    arguments = (Argument * 3)(view(sums), view(values), Argument(False, I64, cells))
    options, plan = Options((3, 1, 1), (100, 1, 1), 0, 2, 1 << 15, scratch_limit), c_void_p()
    check("PlanCreate", bundle, b"", arguments, c_size_t(3), byref(options), byref(plan))
    scratch = allocate(get("PlanGetScratchBytes", c_uint64, plan))
    scratch[:] = np.nan
    steps, count = POINTER(Step)(), c_size_t()
    with pytest.raises(RuntimeError, match="needs scratch"):
        check("PlanGetSteps", plan, c_uint64(0), byref(steps), byref(count))
    check("PlanGetSteps", plan, c_uint64(scratch.ctypes.data), byref(steps), byref(count))
    for step in steps[: count.value]:
        if step.entry:
            dispatch(step)
        else:
            scratch[:] = 0
    check("PlanCheck", plan, int(scratch.view(np.uint32)[0]))
    clean = scratch.view(np.uint8)[get("PlanGetDirtyBytes", c_uint64, plan) :]
    assert clean.size > scratch.nbytes // 2 and not clean.any()
    entries = [step.entry for step in steps[: count.value]]
    get("PlanDestroy", None, plan)
    return entries


data, bundle, size = (
    bytes(gpuatomic.compile(SOURCE, own, reproducible=True)),
    c_void_p(),
    c_size_t(),
)
check("BundleParse", data, c_size_t(len(data)), byref(bundle))
code = get("BundleGetCode", c_void_p, bundle, byref(size))
module = c_void_p()
description = Module(MODULE, size=size.value, code=code)
call("zeModuleCreate", context, device, byref(description), byref(module), None)
queue = create("zeCommandQueueCreate", context, device, describe(QUEUE))

sums, values = allocate(400), allocate(1200)
sums[:], values[:] = 0.5, np.r_[[2.0**100] * 100, np.arange(100), [-(2.0**100)] * 100]
assert launch(sums, values, 100, 1 << 20) == [None, b"add_exact", b"add_round0"]
assert np.array_equal(sums, np.arange(100) + 0.5)
assert launch(sums, values, 100, 5000) == [None, b"add_exact", b"add_round0"] * 2
assert np.array_equal(sums, 2 * np.arange(100) + 0.5)

with pytest.raises(RuntimeError, match="addend of an exact sum is outside"):
    launch(sums, values, 101, 1 << 20)
with pytest.raises(RuntimeError, match="share its allocation"):
    launch(sums, sums, 100, 1 << 20)
assert np.array_equal(sums, 2 * np.arange(100) + 0.5)
