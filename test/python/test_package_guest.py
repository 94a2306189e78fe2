"""The package in a process that does other things too. Each test has a process of its own."""

import gc
import textwrap
import weakref

import gpuatomic
import pytest


@pytest.fixture
def run(start_python):
    def run(code):
        process = start_python(textwrap.dedent(code))
        try:
            return process.wait(timeout=120)
        finally:
            process.kill()

    return run


@pytest.mark.parametrize("device", ["level-zero", "vulkan"])
def test_daemon_threads_may_be_at_work_when_the_program_ends(run, examples, device):
    code = f"""
        import threading, time, gpuatomic

        def count():
            gpuatomic.histogram([1] * 1000, 4, device="{device}")

        def translate():
            gpuatomic.compile("{examples}/sum.mlir", "sm_90", cache=False)

        def repeat(work):
            while True:
                work()

        count()
        for work in (count, count, translate):
            threading.Thread(target=repeat, args=[work], daemon=True).start()
        time.sleep(0.2)
        raise SystemExit(7)
    """
    assert run(code) == 7


@pytest.mark.parametrize("device", ["level-zero", "vulkan"])
def test_a_forked_child_works_unless_its_parent_used_a_device(run, examples, device):
    code = f"""
        import os, sys, gpuatomic

        def in_child(work):
            if (child := os.fork()) == 0:
                sys.exit(work())
            return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

        def count():
            try:
                return int(gpuatomic.histogram([1] * 5, 2, device="{device}")[1])
            except gpuatomic.Error as error:
                return 9 if "fork" in str(error) else 1

        def translate():
            return len(gpuatomic.compile("{examples}/sum.mlir", "sm_90", kernel="sum").kernels) + 2

        assert translate() == 3 and in_child(count) == 5
        kept = gpuatomic.Device("{device}").upload([1.0])
        assert [count(), in_child(count), in_child(translate), count()] == [5, 9, 3, 5]
    """
    assert run(code) == 0


def test_the_compiler_runs_where_sigchld_is_ignored(run, examples):
    code = f"""
        import signal, gpuatomic

        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        assert "sum" in gpuatomic.compile("{examples}/sum.mlir", "sm_90").kernels
        try:
            gpuatomic.compile("{examples}/sum.mlir", "intel-xe-lp")
        except gpuatomic.CompileError as error:
            raise SystemExit(7 if "needs f64" in str(error) else 1)
    """
    assert run(code) == 7


def test_the_default_device_loads_no_lavapipe_and_no_pytorch(run):
    code = """
        import sys, gpuatomic

        assert gpuatomic.histogram([1], bins=2).tolist() == [0, 1]
        assert gpuatomic.Device().is_gpu or "libvulkan_lvp" not in open("/proc/self/maps").read()
        assert "torch" not in sys.modules
    """
    assert run(code) == 0


def test_lavapipe_shares_no_variables_with_another_llvm(run, examples):
    """If they did, only an LLVM with assertions would abort, and PoCL's has none."""
    (other,) = (examples.parent / ".toolchain/pocl/lib").glob("libLLVM.so.*")
    code = f"""
        import ctypes, gpuatomic

        other = ctypes.CDLL("{other}")
        registry = "_ZN4llvm20RegisterRegAllocBaseINS_16RegisterRegAllocEE8RegistryE"
        before = ctypes.c_void_p.in_dll(other, registry).value
        assert gpuatomic.histogram([1], bins=2, device="vulkan").tolist() == [0, 1]
        assert ctypes.c_void_p.in_dll(other, registry).value == before
    """
    assert run(code) == 0


def test_no_cache_keeps_a_device_alive():
    device = gpuatomic.Device("vulkan")
    assert gpuatomic.histogram([1], 2, device=device).tolist() == [0, 1]
    libraries = len(gpuatomic._launches._libraries)
    reference = weakref.ref(device)
    gc.disable()
    try:
        del device
        assert reference() is None
        assert len(gpuatomic._launches._libraries) == libraries - 1
    finally:
        gc.enable()
