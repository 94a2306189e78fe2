"""The path of CUDA tensors, with the CPU device standing in for a GPU.

The tensors say that they are on cuda:0, and lie in host memory that the CPU device can address.
bench/pytorch.py tries the real thing.
"""

import ctypes
from types import SimpleNamespace

import gpuatomic
import numpy as np
import pytest
from gpuatomic import _device, _places, _scatter

CURRENT_STREAM, LEGACY_STREAM = 0x5000, 1
DLTENSOR_BYTES, DEVICE_TYPE_OFFSET, CUDA = 48, 8, 2

get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
make_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class Tensor:
    """Has only the Python protocol."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return CUDA, 0

    def __dlpack__(self, stream=None):
        self.asked_stream = stream
        self.capsule = self.array.__dlpack__()
        self.address = get_pointer(self.capsule, b"dltensor")
        ctypes.c_int32.from_address(self.address + DEVICE_TYPE_OFFSET).value = CUDA
        return self.capsule


@ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p)
def describe_tensor(tensor, result):
    tensor.__dlpack__()
    ctypes.memmove(result, tensor.address, DLTENSOR_BYTES)
    return 0


@ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_int32, ctypes.c_int32, ctypes.POINTER(ctypes.c_void_p))
def get_current_stream(device_type, ordinal, result):
    result[0] = CURRENT_STREAM
    return 0


FUNCTIONS = [ctypes.cast(f, ctypes.c_void_p).value for f in (describe_tensor, get_current_stream)]
TABLE = (ctypes.c_uint64 * 7)(2 << 32 | 1, 0, 0, 0, 0, *FUNCTIONS)
TABLE_NAME = ctypes.create_string_buffer(b"dlpack_exchange_api")


class ExchangedTensor(Tensor):
    """Has the C exchange table too, as PyTorch's tensors do."""

    __dlpack_c_exchange_api__ = make_capsule(TABLE, TABLE_NAME, None)


class StandIn(gpuatomic.Device):
    def __init__(self):
        super().__init__("level-zero")
        self.id, self.streams, self.buffers = "cuda:0", [], []

    def load(self, bundle):
        program = super().load(bundle)
        real = program._handle

        def launch(kernel, arguments, grid, block, stream, *rest):
            self.streams.append(stream)
            return real.launch(kernel, arguments, grid, block, None, *rest)

        program._handle = SimpleNamespace(launch=launch)
        return program

    def place(self, values, dtype):
        values = np.asarray(values, dtype)
        self.buffers.append(self._handle.allocate(values.nbytes, True))
        memory = (ctypes.c_char * values.nbytes).from_address(self.buffers[-1].address())
        array = np.ndarray(values.shape, dtype, memory)
        array[...] = values
        return array


@pytest.fixture(scope="module")
def gpu():
    with pytest.MonkeyPatch.context() as patch:
        device = StandIn()
        patch.setitem(_device._shared_devices, "cuda:0", device)
        patch.setattr(_places, "_cuda_devices", {})
        yield device


@pytest.mark.parametrize(("kind", "stream"), [(Tensor, 0), (ExchangedTensor, CURRENT_STREAM)])
def test_strided_tensors_are_used_in_place_on_their_stream(gpu, kind, stream):
    whole = gpu.place(np.zeros((4, 3)), np.float32)
    index = gpu.place([2, 9, 0, 9, 2], np.int64)[::2]
    values = gpu.place([[1, 2], [3, 4], [5, 6]], np.float32)[::-1]
    tensors = [kind(array) for array in (whole.T[:, ::2], index, values)]

    gpuatomic.scatter_reduce(*tensors)
    assert whole.tolist() == [[3, 0, 6], [0, 0, 0], [4, 0, 8], [0, 0, 0]]
    assert gpu.streams[-1] == stream
    gpuatomic.scatter_reduce(*tensors, stream=SimpleNamespace(cuda_stream=0x7000))
    assert gpu.streams[-1] == 0x7000
    assert kind is ExchangedTensor or tensors[1].asked_stream == 0x7000


def test_a_mean_and_a_search_run_on_the_tensors_stream(gpu):
    out, values = gpu.place([[7, 7, 7]], np.float32), gpu.place([[1, 2, 6]], np.float32)
    index, before = ExchangedTensor(gpu.place([0, 2, 2], np.uint8)), len(gpu.streams)
    tensors = ExchangedTensor(out), index, ExchangedTensor(values)
    gpuatomic.scatter_reduce(*tensors, "mean", dim=1, include_self=False)
    assert out.tolist() == [[1, 7, 4]]
    best, positions = gpuatomic.scatter_argmax(tensors[2], index)
    assert (best.numpy().tolist(), positions.numpy().tolist()) == ([[1, 0, 6]], [[0, 3, 2]])
    assert set(gpu.streams[before:]) == {CURRENT_STREAM}


def test_a_tensor_on_another_stream_is_waited_for(gpu):
    index = ExchangedTensor(gpu.place([0, 1], np.int32))
    gpuatomic.histogram(index, out=Tensor(gpu.place([0, 0], np.int32)))
    assert (gpu.streams[-1], index.asked_stream) == (0, LEGACY_STREAM)
    gpuatomic.histogram(index, out=ExchangedTensor(gpu.place([0, 0], np.int32)))
    assert (gpu.streams[-1], index.asked_stream) == (CURRENT_STREAM, None)


@pytest.mark.parametrize("kind", [Tensor, ExchangedTensor])
@pytest.mark.parametrize("flag", ["is_conj", "is_neg"])
def test_a_lazy_view_of_pytorch_is_refused(gpu, kind, flag):
    out, values = (kind(gpu.place([1j], np.complex64)) for _ in range(2))
    setattr(values, flag, lambda: True)
    with pytest.raises(TypeError, match="resolve_conj"):
        gpuatomic.scatter_reduce(out, kind(gpu.place([0], np.int32)), values)


def test_the_shortcut_tells_layouts_and_reductions_apart(gpu, monkeypatch):
    monkeypatch.setattr(_scatter, "find_place", None)
    index = ExchangedTensor(gpu.place([1, 0, 1], np.int32))
    for _ in range(2):
        for dtype, step, reduce, expected in [
            (np.int32, 1, "sum", [2, 4]),
            (np.int32, 2, "sum", [3, 1]),
            (np.int32, 2, "max", [3, 1]),
            (np.int32, 2, "min", [0, 0]),
            (np.float32, 1, "max", [2, 3]),
        ]:
            out, values = gpu.place([0, 0], dtype), gpu.place([1, 2, 3, 9, 0], dtype)[::step][:3]
            gpuatomic.scatter_reduce(ExchangedTensor(out), index, ExchangedTensor(values), reduce)
            assert out.tolist() == expected


@pytest.mark.parametrize("kind", [Tensor, ExchangedTensor])
@pytest.mark.parametrize("stray", [-1, 2, 2**32])
def test_an_index_out_of_range_is_skipped_and_reported_later(gpu, stray, kind):
    whole = gpu.place([0, 0, 0, 0], np.int32)
    index = kind(gpu.place([0, stray, 1, 1], np.int64))
    out = kind(whole[1:3])
    for report in (gpuatomic.synchronize, lambda: gpuatomic.histogram(index, out=out)):
        gpuatomic.histogram(index, out=out)
        with pytest.raises(IndexError, match="out of range"):
            report()
    gpuatomic.synchronize()
    assert whole.tolist() == [0, 2, 4, 0]


def test_a_masked_word_may_not_pass_the_end_of_a_tensor(gpu, examples):
    bundle = gpuatomic.compile(examples / "neighbours.mlir", gpu, kernel="neighbours_i8")
    program, cells = gpu.load(bundle), gpu.place(np.zeros(8), np.int8)
    for part in (cells[:7], cells[1:5]):
        with pytest.raises(gpuatomic.Error, match="32-bit word"):
            program.launch(ExchangedTensor(part), grid=1, block=8)
    program.launch(ExchangedTensor(cells[:4]), grid=1, block=8)
    assert cells.tolist() == [2, 2, 2, 2, 0, 0, 0, 0]
    assert gpu.streams[-1] == CURRENT_STREAM


@pytest.mark.parametrize("kind", [Tensor, ExchangedTensor])
def test_tensors_that_do_not_belong_together_are_refused(gpu, kind):
    cells = gpu.place([0, 1], np.int32)
    out, index = kind(cells), kind(gpu.place([0, 1], np.int32))
    with pytest.raises(TypeError, match="must be on cuda:0"):
        gpuatomic.histogram(np.array([0]), out=out)
    with pytest.raises(TypeError, match="output that is a CUDA tensor"):
        gpuatomic.histogram(index, out=np.zeros(2, np.int32))
    with pytest.raises(TypeError, match="values are f32"):
        gpuatomic.scatter_reduce(out, index, kind(gpu.place([0, 1], np.float32)))
    with pytest.raises(ValueError, match="overlap"):
        gpuatomic.scatter_reduce(out, index, kind(cells))
