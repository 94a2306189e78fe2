"""The plugin, atomic-cc and the C call, in builds that know nothing else of the project."""

import ctypes
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
CUDA = ROOT / ".toolchain" / "cuda"
SYCL = ROOT / ".toolchain" / "sycl"
LAUNCHER = BUILD / "bin" / "atomic-cc"
PLUGIN = BUILD / "lib" / "GPUAtomicLLVMPlugin.so"
FOR_CUDA = [f"--cuda-path={CUDA}", "-Wno-unknown-cuda-version", "--cuda-device-only", "-S"]

MIXED = """
extern "C" __global__ void tally(int *c) { atomicAdd(c + blockIdx.x * 1024 + threadIdx.x, 1); }
extern "C" __global__ void strict(int *c) { __atomic_fetch_or(c, 1, __ATOMIC_SEQ_CST); }
extern "C" __global__ void most(unsigned *c) { atomicMax_block(c + threadIdx.x, threadIdx.x); }
extern "C" __global__ void publish(int *data, int *flag) {
  data[blockIdx.x] = 42;
  __atomic_store_n(flag + blockIdx.x, 1, __ATOMIC_RELEASE);
}"""


def run(*command, status=0, **environment):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | environment
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def split_kernels(ptx):
    return dict(re.findall(r"\.entry (\w+)(.*?)\n}", ptx, re.DOTALL))


@pytest.fixture
def mixed(tmp_path):
    (tmp_path / "mixed.cu").write_text(MIXED)
    return tmp_path / "mixed.cu"


@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_plugin_gives_each_atomic_its_own_meaning(mixed, level):
    command = ["clang-22", *FOR_CUDA, "--offload-arch=sm_80", level, f"-fpass-plugin={PLUGIN}"]
    done = run(*command, mixed, "-o", "-")
    assert done.stderr == ""
    assert "fence.sc.sys" in done.stdout and not re.search(r"sys\S*add", done.stdout)
    for wanted in r"relaxed\.gpu\S*add", r"acq_rel\.sys\S*or", r"cta\S*max\.u32", "st.release.sys":
        assert re.search(wanted, done.stdout), wanted


def test_plain_compiler_warns_once_and_the_flag_keeps_explicit_orders(mixed):
    ir = mixed.with_suffix(".ll")
    run("clang-22", *FOR_CUDA, "--offload-arch=sm_80", "-O2", "-g1", "-emit-llvm", mixed, "-o", ir)
    command = [BUILD / "bin" / "atomic-compile", ir, "--target=sm_80", "--emit=ptx", "-o", "-"]
    plain, flagged = run(*command), run(*command, "--cuda-atomics")
    assert re.fullmatch(r"\S*mixed.cu:2:\d+: warning: .*--cuda-atomics.*\n", plain.stderr)
    assert "fence.sc.sys" in split_kernels(plain.stdout)["tally"]
    assert flagged.stderr == "" and "fence" not in flagged.stdout
    assert "red.relaxed.gpu" in split_kernels(flagged.stdout)["tally"]
    assert "st.release.sys" in split_kernels(flagged.stdout)["publish"]


def test_host_code_is_untouched(tmp_path):
    (tmp_path / "host.c").write_text("int f(_Atomic int *p) { return ++*p; }")
    command = ["clang-22", "-O2", "-S", tmp_path / "host.c", "-o", "-"]
    plain = run(*command).stdout
    assert run(*command, f"-fpass-plugin={PLUGIN}").stdout == plain
    assert run(LAUNCHER, "--explain", *command).stdout == plain


def test_launcher_compiles_opencl_for_a_named_device():
    command = ["clang-22", "--target=spirv64", "-cl-std=CL2.0", "-O2", "-g1", "-S", "-emit-llvm"]
    command += [ROOT / "examples" / "llvm" / "particles.cl", "-o", "-"]
    assert "cmpxchg" in run(LAUNCHER, "--atomics", "none", *command).stdout
    refused = run(LAUNCHER, "--target", "intel-xe-lp", *command, status=1)
    assert re.search(r"particles.cl:14:\d+: error: addf on f64 needs f64", refused.stderr)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--reasociate", "clang-22"], "did you mean '--reassociate'"),
        (["--target"], "--target needs a value"),
        (["--reproducible", "clang-22"], "further launches"),
        ([], "expected a compiler"),
        (["no-such-compiler", "a.cu"], "cannot run 'no-such-compiler'"),
        (["clang-19", "a.cu"], "is neither clang 22 nor icpx"),
    ],
)
def test_launcher_refuses(words, message):
    assert message in run(LAUNCHER, *words, status=1).stderr


def test_cmake_project_needs_only_the_launcher(tmp_path):
    run(
        *("cmake", "-G", "Ninja", "-S", ROOT / "examples" / "cuda-cmake", "-B", tmp_path),
        *("-DCMAKE_CXX_COMPILER=clang++-22", "-DCMAKE_CUDA_COMPILER=clang++-22"),
        f"-DCUDAToolkit_ROOT={CUDA}",
        f"-DCMAKE_CUDA_COMPILER_LAUNCHER={LAUNCHER};--reassociate;--assume-disjoint;--explain",
    )
    log = run("cmake", "--build", tmp_path).stdout
    for chip in "sm_80", "sm_90":
        assert re.search(f"addf f64.*a window in workgroup memory.*{chip}", log)
        assert re.search(f"addf f64.*the loop accumulates in a register.*{chip}", log)
        assert re.search(f"maxnumf f32.*a register holds it.*{chip}", log)
    if "cuda:0" not in run(BUILD / "bin" / "atomic-run", "--list-devices").stdout.split():
        pytest.skip("built, but running it needs an NVIDIA GPU")
    assert run(tmp_path / "tallies").stdout.count(": right") == 3


@pytest.mark.skipif(
    os.environ.get("GPUATOMIC_THOROUGH") != "1" or not SYCL.exists(),
    reason="needs icpx, which ./dev sycl fetches, and GPUATOMIC_THOROUGH=1",
)
@pytest.mark.parametrize("flags", [["--reassociate"], ["--atomics=none"]])
def test_sycl_program(tmp_path, flags):
    source, program = ROOT / "examples" / "sycl" / "tallies.cpp", tmp_path / "tallies"
    command = [SYCL / "bin" / "icpx", "-fsycl", "-O2", source, "-o", program]
    log = run(LAUNCHER, "--explain", *flags, *command).stderr
    for operation in "addi i32", "addf f32", "addf f64":
        assert re.search(f"{operation}, workgroup.*'Staged<", log)
        assert re.search(f"{operation}, global.*'Direct<", log)
    assert ("compare-exchange loop" in log) == (flags == ["--atomics=none"])
    driver = str(SYCL / "lib" / "libintelocl.so")
    done = run(program, LD_LIBRARY_PATH=str(SYCL / "lib"), OCL_ICD_FILENAMES=driver)
    assert done.stdout.count(": right") == 3


class Result(ctypes.Structure):
    _fields_ = (("module", ctypes.c_void_p), ("size", ctypes.c_size_t), ("log", ctypes.c_char_p))


@pytest.fixture(scope="module")
def transform():
    """Calls the library in this process, beside an LLVM of another version."""
    ctypes.CDLL("libLLVM-15.so.1")
    library = ctypes.CDLL(str(BUILD / "lib" / "libGPUAtomicLLVM.so"))
    library.gpuatomicTransformModule.restype = ctypes.POINTER(Result)

    def call(module, *flags):
        words = (ctypes.c_char_p * (len(flags) + 1))(*(flag.encode() for flag in flags))
        handle = library.gpuatomicTransformModule(module, ctypes.c_size_t(len(module)), words)
        result = handle.contents
        copied = result.module and ctypes.string_at(result.module, result.size), result.log.decode()
        library.gpuatomicTransformResultDestroy(handle)
        return copied

    return call


def read_caught_signals():
    return re.search(r"SigCgt:.*", Path("/proc/self/status").read_text())[0]


def test_call_works_on_several_threads_and_leaves_the_process_alone(transform):
    module = (ROOT / "examples" / "llvm" / "half-accumulate.nvptx.ll").read_bytes()
    chips = ["sm_60", "sm_70", "sm_90", "sm_120"] * 4
    with ThreadPoolExecutor(8) as pool:
        pool.submit(int).result()
        signals = read_caught_signals()
        results = list(pool.map(lambda chip: transform(module, "--target", chip), chips))
    assert results == results[:4] * 4 and all(log == "" for _, log in results)
    assert b"add.noftz.f16" in results[1][0] and b"cas.b32" in results[0][0]
    assert read_caught_signals() == signals


def test_call_keeps_the_form_of_its_input_and_reports_errors(transform, tmp_path):
    host = b'target triple = "x86_64-linux-gnu"\n@x = global i32 0\n'
    assert transform(host) == (host, "")
    source = ROOT / "examples" / "llvm" / "sum.spir.ll"
    run("llvm-as-22", source, "-o", tmp_path / "sum.bc")
    assert transform((tmp_path / "sum.bc").read_bytes())[0].startswith(b"BC")
    module, log = transform(b"define oops")
    assert module is None and log.startswith("<module>:1:8: error:")
