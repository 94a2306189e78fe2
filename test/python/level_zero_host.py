"""A Level Zero context that is not the package's. Import it only in a process of its own."""

import ctypes
import os
from ctypes import byref, c_uint32, c_void_p

import gpuatomic

CONTEXT, QUEUE, HOST_MEMORY = 0xD, 0xE, 0x16

# This finds the loader and the CPU driver.
own = gpuatomic.Device("level-zero")
loader = ctypes.CDLL("libze_loader.so.1", os.RTLD_NOLOAD)


def call(name, *arguments):
    assert getattr(loader, name)(*arguments) == 0, name


def create(name, *arguments):
    handle = c_void_p()
    call(name, *arguments, byref(handle))
    return handle


def describe(kind):
    return (c_uint32 * 16)(kind)


driver = create("zeDriverGet", byref(c_uint32(1)))
device = create("zeDeviceGet", driver, byref(c_uint32(1)))
context = create("zeContextCreate", driver, describe(CONTEXT))
