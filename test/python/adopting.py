"""Plays a library with a Level Zero context of its own, which the package then adopts.

It is a program, since the loader takes its driver once in a process.
"""

import ctypes
import sys
from ctypes import byref, c_size_t, c_uint32

import gpuatomic
import numpy as np
import pytest
from level_zero_host import HOST_MEMORY, QUEUE, call, context, create, describe, device, own

SOURCE = """gpu.module @m { gpu.func @add(%cells: memref<?xi32>) kernel {
  %i = gpu.global_id x
  %one = arith.constant 1 : i32
  %old = gpuatomic.modify addi %one, %cells[%i] : i32, memref<?xi32>
  gpu.return
} }"""


class Tensor:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__

    def __dlpack_device__(self):
        return 14, 0


memory = create("zeMemAllocHost", context, describe(HOST_MEMORY), c_size_t(16), c_size_t(16))
cells = np.ctypeslib.as_array(ctypes.cast(memory, ctypes.POINTER(ctypes.c_int32)), [4])
cells[:] = 7

handles = {}
if sys.argv[1] == "queue":
    handles["queue"] = create("zeCommandQueueCreate", context, device, describe(QUEUE)).value
if sys.argv[1] == "immediate-list":
    # The CPU driver holds this fill back, so only a launch that follows it gives 8.
    cells[:] = 0
    pending = create("zeCommandListCreateImmediate", context, device, describe(QUEUE))
    fill = [memory, byref(c_uint32(7)), c_size_t(4), c_size_t(16), None, 0, None]
    call("zeCommandListAppendMemoryFill", pending, *fill)
    assert not cells.any()
    handles["immediate_list"] = pending.value

adopted = gpuatomic.Device.adopt_level_zero(context.value, device.value, **handles)
assert adopted.target == own.target
program = adopted.load(gpuatomic.compile(SOURCE, adopted))
assert program.launch(Tensor(cells), grid=1, block=3, timed=True).milliseconds > 0
assert cells.tolist() == [8, 8, 8, 7]
assert adopted.upload(cells).numpy().tolist() == [8, 8, 8, 7]

with pytest.raises(gpuatomic.Error, match="not that of a device"):
    gpuatomic.Device.adopt_level_zero(context.value, context.value)
with pytest.raises(gpuatomic.Error, match="both a context and a device"):
    gpuatomic.Device.adopt_level_zero(0, device.value)

# The handles are still the caller's.
del program, adopted
call("zeMemFree", context, memory)
call("zeContextDestroy", context)
