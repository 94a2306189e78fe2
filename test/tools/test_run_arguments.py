"""Each form of argument reaches the kernel, and comes back, with the right bits."""

import re

import numpy as np
import pytest

SAVE_ALL = " ".join(f"--save {k}=out{k}.npy" for k in range(6))


def load_all(folder):
    return [np.load(folder / f"out{k}.npy") for k in range(6)]


def test_float_literals_round_to_their_type(run, kernel, tmp_path):
    done = run.succeeds(
        *kernel("keep"),
        "--arg 4xf16=0.1,-0,65504,0x1p-24 --arg 3xbf16=1,257,-inf",
        "--arg 4xf32=nan,0x7FC00001,1e-45,0x1.8p1 --arg 2x2xf64=1e100,0.1,1000000,-2.5",
        "--arg 3xcomplex<f32>=1-2i,(3,4),1e-3j --arg 2xcomplex128=5",
        SAVE_ALL,
        "--print 3 --print 4",
    )
    half, brain, single, double, complex64, complex128 = load_all(tmp_path)
    assert half.tobytes() == np.float16([0.1, -0.0, 65504, 2**-24]).tobytes()
    assert brain.dtype == np.uint16
    assert list(brain) == [0x3F80, 0x4380, 0xFF80]
    assert list(single.view(np.uint32)) == [0x7FC00000, 0x7FC00001, 1, 0x40400000]
    assert double.tolist() == [[1e100, 0.1], [1e6, -2.5]]
    assert complex64.tobytes() == np.complex64([1 - 2j, 3 + 4j, complex(0, 1e-3)]).tobytes()
    assert complex128.tolist() == [5, 5]
    assert done.stdout == "1e+100 0.1\n1000000.0 -2.5\n1.0-2.0j 3.0+4.0j 0.0+0.001j\n"


def test_integer_literals_take_either_sign(run, kernel):
    done = run.succeeds(
        *kernel("keep"),
        "--arg 3xi8=-128,255,0x7f --arg 2xu8=255,010 --arg 2xi1=true,0",
        "--arg 1xindex=-9223372036854775808 --arg 2x0xi32=0 --arg 3xi16=7 --print 0,1,2,3,4,5",
    )
    assert done.stdout == "-128 -1 127\n255 10\n1 0\n-9223372036854775808\n\n7 7 7\n"


@pytest.mark.parametrize(
    ("version", "dtypes", "shape", "order"),
    [
        ((1, 0), "? i1 u1 <i2 <u2 <f2", (3, 5), "C"),
        ((2, 0), ">i2 >u4 >f2 >f8 >c8 >c16", (2, 3, 4), "F"),
        ((3, 0), "<i4 <i8 <u8 <f4 <c8 >i8", (4, 0), "F"),
    ],
)
def test_npy_files_come_back_equal(run, kernel, tmp_path, version, dtypes, shape, order):
    random = np.random.default_rng(1)
    arrays = []
    for k, dtype in enumerate(dtypes.split()):
        values = random.integers(0, 100, shape) * (1 - 2j if "c" in dtype else 1)
        arrays.append(values.astype(dtype, order=order))
        with (tmp_path / f"данные{k}.npy").open("wb") as file:
            np.lib.format.write_array(file, arrays[-1], version)
    run.succeeds(*kernel("keep"), *(f"--arg @данные{k}.npy" for k in range(6)), SAVE_ALL)
    for saved, array in zip(load_all(tmp_path), arrays, strict=True):
        assert saved.dtype == array.dtype.newbyteorder("<")
        assert saved.shape == shape
        assert np.array_equal(saved, array)


def test_scalars_and_cells_with_no_dimensions(run, kernel, tmp_path):
    np.save(tmp_path / "count.npy", np.int64(2**40 + 1))
    np.save(tmp_path / "cell.npy", np.uint8(0))
    np.save(tmp_path / "brains.npy", np.uint16([0, 0x4000]))
    done = run.succeeds(
        *kernel("scalars"),
        "--arg i1=1 --arg i8=-3 --arg @count.npy --arg bf16=1.5",
        "--arg i1=0 --arg @cell.npy --arg index=0 --arg @brains.npy",
        "--print 4,5,6,7 --save 5=cell.npy --save 7=brains.npy",
    )
    assert done.stdout == f"1\n253\n{2**40 + 1}\n1.5 2.0\n"
    assert np.load(tmp_path / "cell.npy").shape == ()
    assert list(np.load(tmp_path / "brains.npy")) == [0x3FC0, 0x4000]


def test_data_is_laid_out_for_the_kernels_strides(run, kernel):
    done = run.succeeds(
        *kernel("combine", block="2,3"),
        "--arg 2x3xi32=0 --arg 2x3xi32=1,2,3,4,5,6 --arg 2x3xi32=10,20,30,40,50,60 --print 0,1",
    )
    assert done.stdout == "11 22 33\n44 55 66\n1 2 3\n4 5 6\n"


def test_a_view_shares_the_memory_of_its_base(run, kernel):
    done = run.succeeds(
        *kernel("keep"),
        "--arg 4xi16=1,2,3,4 --arg %0+1:2xi16 --arg %1+1:1xi16 --arg %0+1:1xi32",
        "--arg %0:2x2xi16 --arg %0+4:0xi16 --print 1,2,3,4",
    )
    assert done.stdout == f"2 3\n3\n{3 + (4 << 16)}\n1 2\n3 4\n"


def test_each_repeat_starts_from_the_inputs(run, kernel):
    done = run.succeeds(
        *kernel("add", block="3"), "--arg 1xi32=100 --arg 3xi32=1,2,3 --repeat 4 --print 0"
    )
    total, time = done.stdout.splitlines()
    assert total == "106"
    assert float(re.fullmatch(r"time: (\S+) ms", time)[1]) > 0


def test_an_empty_grid_does_nothing(run, kernel):
    done = run.succeeds(*kernel("add"), "--grid 0 --arg 1xi32=5 --arg 1xi32=1 --print 0 --verbose")
    assert done.stdout == "5\n"
    assert "variant: (none)" in done.stderr
