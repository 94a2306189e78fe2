"""A mistake gets a message that names it, exit status 1, and no change to the user's files."""

import hashlib
import io
import os
import resource
from pathlib import Path

import numpy as np
import pytest

LAUNCH = "--kernel add --grid 1 --block 1"
ARGUMENTS = "--arg 1xi32=0 --arg 1xi32=1"
SMALL_MEMORY = {resource.RLIMIT_AS: 128 << 20, resource.RLIMIT_CPU: 5}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--arg 1xi32=0", "expected 2 arguments (memref<1xi32>, memref<?xi32>), but got 1"),
        ("--arg 1xi32=0 --arg 1xf32=0", "argument 1: wrong element type: expected memref<?xi32>"),
        ("--arg 2xi32=0 --arg 1xi32=0", "argument 0: wrong shape: expected memref<1xi32>"),
        ("--arg 1xi32=0 --arg i32=0", "but got a scalar i32"),
        ("--arg 1xi32=0 --arg %0+1:1xi32", "outside the allocation of argument 0"),
        ("--arg 1xi32=0 --arg 200000000000xi32=0", "cannot allocate 745.1 GiB"),
        (f"{ARGUMENTS} --block 100000", "past the device's limit"),
        (f"{ARGUMENTS} --grid 2000000000,2000000000", "2^42 threads"),
        (f"{ARGUMENTS} --kernel ad", "did you mean 'add'?"),
        (f"{ARGUMENTS} --device level-zero:9", "there is no device 'level-zero:9'"),
        (f"{ARGUMENTS} --device vulkan", "compiled for a level-zero device"),
    ],
)
def test_mistakes_that_need_the_device(run, kernel, words, message):
    assert message in run.fails(*kernel("add"), words)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--arg 4xi32=1,2", "the shape has 4 elements, but 2 values are given"),
        ("--arg 4xi33=0", "did you mean 'i32'?"),
        ("--arg 4xi32", "expected a form such as"),
        ("--arg i8=256", "'256' is out of range for i8"),
        ("--arg i32=1.5", "'1.5' is not an integer"),
        ("--arg f16=70000", "out of range for f16"),
        ("--arg f32=1e", "'1e' is not a number"),
        ("--arg 2xf32=1,", "'' is not a number"),
        ("--arg 4294967296x4294967296xi8=0", "larger than the limit of 1 TiB"),
        ("--arg y.npy", "did you mean '@y.npy'?"),
        ("--arg @y.npy", "cannot read 'y.npy': No such file"),
        ("--arg @a.npy @b.npy", "each argument needs its own --arg"),
        ("--grid 2x2", "--grid: expected X, X,Y or X,Y,Z"),
        ("--block 1,1,1,1", "--block: expected X, X,Y or X,Y,Z"),
        ("--repeat 0", "--repeat must be from 1"),
        (f"{ARGUMENTS} --print 2", "there is no argument 2"),
        (f"{ARGUMENTS} --save out.npy", "expected K=PATH"),
        (f"{ARGUMENTS} --save 0=no/out.npy", "cannot write 'no/out.npy'"),
        (f"{ARGUMENTS} --save 0=a.npy --save 1=a.npy", "saved to the same path"),
        ("--device vulcan", "did you mean 'vulkan'?"),
        ("--reproducible", "--reproducible applies to source files"),
        ("--gird 1", "Did you mean '--grid'?"),
    ],
)
def test_mistakes_are_found_quickly_in_little_memory(run, bundle, words, message):
    assert message in run.fails(bundle, LAUNCH, words, limits=SMALL_MEMORY)


def test_missing_things_are_named(run, source, bundle, cpu):
    assert "cannot read 'sum.mlir': No such file" in run.fails("sum.mlir", LAUNCH)
    assert "--block X[,Y,Z] is required" in run.fails(bundle, "--grid 1")
    assert "no cuda device" in run.fails(
        bundle, LAUNCH, "--device cuda", env={"CUDA_VISIBLE_DEVICES": ""}
    )
    assert "set GPUATOMIC_COMPILER" in run.fails(
        source, cpu, LAUNCH, env={"GPUATOMIC_COMPILER": "missing"}
    )


def test_a_compile_error_keeps_its_place(run, source, cpu, tmp_path):
    (tmp_path / "bad.mlir").write_text(source.read_text().replace("modify addi", "modify addf"))
    assert "bad.mlir:9:" in run.fails("bad.mlir", cpu, LAUNCH, ARGUMENTS)


def test_input_past_the_limit_is_refused(run, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(1 << 30)
    assert "limit of 256 MiB" in run.fails("huge", LAUNCH, limits=SMALL_MEMORY)
    assert "limit of 256 MiB" in run.fails("/dev/zero", LAUNCH)
    assert "out of host memory" in run.fails("/dev/zero", LAUNCH, limits=SMALL_MEMORY)


def saved(array, save=np.save):
    file = io.BytesIO()
    save(file, array)
    return file.getvalue()


BAD_NPY = {
    "not a .npy file": b"1,2,3\n",
    "zip archive": saved(np.zeros(2), np.savez),
    "cut short inside its header": saved(np.zeros(2))[:40],
    "it has 15 bytes of data, but its shape needs 16": saved(np.zeros(2))[:-1],
    "its shape needs 8000000000": saved(np.zeros(2)).replace(
        b"(2,), }" + b" " * 9, b"(1000000000,), }"
    ),
    "dtype '|O' is not supported": saved(np.array([None])),
    "structured dtype": saved(np.zeros(2, "i4,f4")),
    "version 4": saved(np.zeros(2)).replace(b"NUMPY\1", b"NUMPY\4"),
}


@pytest.mark.parametrize("message", BAD_NPY)
def test_bad_npy_files(run, bundle, tmp_path, message):
    (tmp_path / "y.npy").write_bytes(BAD_NPY[message])
    assert message in run.fails(bundle, LAUNCH, "--arg @y.npy", limits=SMALL_MEMORY)


def reseal(body):
    return body + hashlib.sha256(body).digest()


BAD_BUNDLES = {
    "cut short": lambda b: b[:-100],
    "checksum does not match": lambda b: b[:-40] + bytes([b[-40] ^ 1]) + b[-39:],
    "header is altered": lambda b: b.replace(b"\r\n", b"\n"),
    "newer than this release": lambda b: reseal(b[:8] + b"\2" + b[9:-32]),
    "'(grid 7)' asks for": lambda b: reseal(b[:-32].replace(b'"(grid 0)"', b'"(grid 7)"')),
}


@pytest.mark.parametrize("message", BAD_BUNDLES)
def test_bad_bundles_reach_no_device(run, bundle, tmp_path, message):
    (tmp_path / "bad.gab").write_bytes(BAD_BUNDLES[message](bundle.read_bytes()))
    errors = run.fails("bad.gab", LAUNCH, ARGUMENTS)
    assert message in errors
    assert "device:" not in errors


@pytest.fixture
def precious(tmp_path):
    """Gives the flags that save over a file, and afterwards checks that nothing was saved."""
    (tmp_path / "old.npy").write_bytes(b"precious")
    yield "--save 0=old.npy --save 1=new.npy"
    assert [path.name for path in tmp_path.iterdir()] == ["old.npy"]
    assert (tmp_path / "old.npy").read_bytes() == b"precious"


@pytest.mark.parametrize("failure", ["allocate:2", "build", "launch", "launch:3"])
def test_a_failing_driver_leaks_nothing(run, kernel, precious, failure):
    env = {"GPUATOMIC_CPU_FAIL": failure, "GPUATOMIC_CPU_LEAKS": "1"}
    errors = run.fails(*kernel("add"), ARGUMENTS, "--repeat 3", precious, env=env)
    assert "atomic-run: error:" in errors
    assert ": 0 objects leaked" in errors


def test_a_kernel_that_faults(run, kernel, precious):
    errors = run.fails(
        *kernel("poke"),
        f"--arg 1xi32=0 --arg index={2**60}",
        precious,
        limits={resource.RLIMIT_CORE: 0},
    )
    assert "while running kernel 'poke'" in errors


def test_a_save_that_fails_midway(run, kernel, precious):
    errors = run.fails(
        *kernel("add"),
        "--arg 1xi32=0 --arg 8000000xi32=1",
        precious,
        limits={resource.RLIMIT_FSIZE: 16 << 20},
    )
    assert "cannot write 'new.npy': File too large" in errors


def test_output_that_nobody_reads(run, kernel, precious):
    reader, writer = os.pipe()
    os.close(reader)
    errors = run.fails(*kernel("add"), ARGUMENTS, "--print 0", precious, stdout=writer)
    os.close(writer)
    assert "Broken pipe" in errors


def test_a_full_disk(run, cpu):
    with Path("/dev/full").open("wb") as full:
        assert "No space left" in run.fails(cpu, "--print-target", stdout=full)
