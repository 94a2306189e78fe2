"""LLVM's intrinsics that report an overflow run on drivers that lack SPIR-V's instructions."""

from itertools import product
from operator import add, mul, sub

import numpy as np
import pytest
from c_kernels import to_llvm, write_c_kernel
from devices import on_llvm


@on_llvm("intel-by-4", "pocl")
@pytest.mark.parametrize("c_type", ["int", "uint", "long", "ulong"])
def test_result_and_overflow(device, c_type):
    operations = {"add": add, "sub": sub, "mul": mul}
    limits = np.iinfo("u" * (c_type[0] == "u") + ("int64" if "long" in c_type else "int32"))
    root = 1 << limits.bits // 2
    edges = [0, 1, 2, root // 2, root - 1, root, limits.max // 2, limits.max // 2 + 1, limits.max]
    edges += [3, root + 1, root + 2, limits.max // 3, limits.max // 3 + 1]
    edges += [-1, -2, -root, limits.min // 2, limits.min] * (limits.min < 0)
    pairs = list(product(edges, repeat=2))
    exact = [operation(a, b) for a, b in pairs for operation in operations.values()]

    def as_cells(numbers):
        bits = np.array([number % 2**limits.bits for number in numbers], f"uint{limits.bits}")
        return bits.view(f"int{limits.bits}")

    body = f"{c_type} x = a[i], y = b[i], z;" + "".join(
        f"overflows[3 * i + {k}] = __builtin_{name}_overflow(x, y, &z); results[3 * i + {k}] = z;"
        for k, name in enumerate(operations)
    )
    expected = {
        "results": as_cells(exact),
        "overflows": as_cells(not limits.min <= number <= limits.max for number in exact),
    }
    a, b = map(as_cells, zip(*pairs, strict=True))
    arguments = {"a": a, "b": b} | {name: np.zeros_like(it) for name, it in expected.items()}
    ir = to_llvm(device, write_c_kernel(body, arguments))
    assert all(f"{name}.with.overflow" in ir for name in operations)
    device.check(device.compile(ir), arguments, [len(pairs)], [1], expected)
