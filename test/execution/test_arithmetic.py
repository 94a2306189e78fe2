"""The ops around the atomics give what MLIR says, where upstream's conversions would not.

Each row of a table is some MLIR that computes `%r` from `%a` and `%b` of type `T`, and the same in
Python. A reference of None leaves that pair of operands out.
"""

import math
import re
from itertools import product

import numpy as np
import pytest
from devices import Refusal, on_each_api, only_on
from kernels import array, numbers, zeros


def run_table(device, element, values, rows):
    """Yields each row's text, its operands, what the device gave and the reference."""
    pairs = list(product(values, values))
    body = "%a = memref.load %as[%i]\n%b = memref.load %bs[%i]\n"
    for k, text in enumerate(rows):
        body += re.sub(r"%([rxyz])\b", rf"%\g<1>{k}", text.replace("T", element))
        body += f"\nmemref.store %r{k}, %out[`{k}`, %i]\n"
    first, second = (array(element, column) for column in zip(*pairs, strict=True))
    arguments = {"as": first, "bs": second, "out": zeros(element, (len(rows), len(pairs)))}
    out = numbers(device.run(body, arguments, len(pairs))["out"])
    for (text, reference), results in zip(rows.items(), out, strict=True):
        for a, b, result in zip(numbers(first), numbers(second), results, strict=True):
            if (expected := reference(a, b)) is not None:
                yield (text, a, b), result, expected


def on_indices(op):
    return f"""%x = index.casts %a : T to index
        %y = index.casts %b : T to index
        %z = index.{op} %x, %y
        %r = index.casts %z : index to T"""


def on_low_bits(text):
    return f"""%x = arith.trunci %a : T to i1
        %y = arith.trunci %b : T to i1
        %z = {text} %x, %y : i1
        %r = arith.extui %z : i1 to T"""


@on_each_api
@pytest.mark.parametrize("width", [8, 32, 64])
def test_integers(device, width):
    size = 2**width

    def power(a, b):
        return pow(a, b, size) if b >= 0 or abs(a) == 1 else 0

    rows = {
        "%r = arith.remsi %a, %b : T": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
        "%x, %r = arith.mulsi_extended %a, %b : T": lambda a, b: a * b >> width,
        "%x, %r = arith.mului_extended %a, %b : T": lambda a, b: (a % size) * (b % size) >> width,
        "%r = math.ipowi %a, %b : T": power,
        on_indices("floordivs"): lambda a, b: a // b,
        on_indices("ceildivs"): lambda a, b: -(-a // b),
        on_indices("maxs"): max,
        on_low_bits("arith.addi"): lambda a, b: (a + b) & 1,
        on_low_bits("arith.minsi"): lambda a, b: (a | b) & 1,
        on_low_bits("arith.cmpi slt,"): lambda a, b: (a & 1) > (b & 1),
    }
    values = [-size // 2, -7, -2, 1, 3, 6, size // 2 - 1]
    for case, result, expected in run_table(device, f"i{width}", values, rows):
        assert (result - expected) % size == 0, case


@on_each_api
def test_floats(device):
    def extreme(choose):
        return lambda a, b: (
            math.nan
            if math.isnan(a) or math.isnan(b)
            else choose(a, b, key=lambda x: (x, math.copysign(1, x)))
        )

    rows = {
        "%r = arith.maximumf %a, %b : T": extreme(max),
        "%r = arith.minimumf %a, %b : T": extreme(min),
        """%x = vector.from_elements %a, %b : vector<2xT>
        %r = vector.reduction <maximumf>, %x : vector<2xT> into T""": extreme(max),
        "%r = math.log1p %a : T": lambda a, _: math.log1p(a) if a > -1 else None,
        "%r = math.expm1 %a : T": lambda a, _: math.expm1(a),
        "%r = math.cbrt %a : T": lambda a, _: float(np.cbrt(a)) if a else None,
        "%r = math.powf %a, %b : T": lambda _, b: 1.0 if b == 0 else None,
        "%x = math.isfinite %a : T\n%r = arith.uitofp %x : i1 to T": lambda a, _: math.isfinite(a),
    }
    values = [-2.5, -0.0, 0.0, 1e-10, -0.12, 0.25, 20, math.inf, math.nan]
    for case, result, expected in run_table(device, "f32", values, rows):
        assert result == pytest.approx(float(expected), rel=1e-4, abs=0, nan_ok=True), case
        if expected == 0 and "imumf" in case[0]:
            assert math.copysign(1, result) == math.copysign(1, expected), case


@only_on("lavapipe")
def test_vulkan_refuses_a_function_of_f64_at_its_line(device):
    body = "%v = memref.load %x[%i]\n%r = math.exp %v : f64\nmemref.store %r, %x[%i]"
    with pytest.raises(Refusal, match="for f64; compute it in f32") as refusal:
        device.run(body, {"x": zeros("f64")})
    assert "math.exp" in refusal.value.line
