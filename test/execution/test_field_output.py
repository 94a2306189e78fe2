"""Faults that other GPU compilers have shipped, which show in the final SPIR-V or PTX.

The compiler runs SPIRV-Tools' validator on every module that it emits. test_presets.py has the
sweep for poor diagnostics.
"""

import os
import re
from pathlib import Path

import pytest
from devices import Refusal
from kernels import DTYPES, write_kernel, zeros
from launch import ROOT, call
from test_field_memory import GENERIC_HELPER

SPIRV_DIS = Path(
    os.environ.get("GPUATOMIC_TOOLCHAIN_DIR", ROOT / ".toolchain/main"), "bin/spirv-dis"
)
DEVICE, WORKGROUP = 1, 2
ORDERS = {"relaxed": 0, "acquire": 0x2, "release": 0x4, "acq_rel": 0x8, "seq_cst": 0x10}
ORDER_BITS, UNIFORM_MEMORY, WORKGROUP_MEMORY, CROSS_WORKGROUP_MEMORY = 0x1E, 0x40, 0x100, 0x200
ADD = {"i32": "addi `1 : i32`", "i8": "addi `1 : i8`", "i64": "addi `1 : i64`"}
ADD |= {t: f"addf `1.0 : {t}`" for t in ("bf16", "f32", "f64")}


class Module:
    """Disassembled SPIR-V, in which integer constants and scalar types replace their ids."""

    def __init__(self, path):
        self.text = call(SPIRV_DIS, "--raw-id", path).stdout
        known = {
            k: int(v) for k, v in re.findall(r"(%\d+) = OpConstant %\d+ (\d+)$", self.text, re.M)
        }
        known |= dict.fromkeys(re.findall(r"(%\d+) = OpConstantNull", self.text), 0)
        for name, kind, width in re.findall(r"(%\d+) = OpType(Int|Float) (\d+)", self.text):
            known[name] = kind[0].lower() + width
        self.instructions = [
            [known.get(word, word) for word in line.split()]
            for line in re.findall(r"\bOp\w+.*", self.text)
        ]

    def find(self, opcode):
        """Gives the operands of the instructions whose name matches."""
        return [words[1:] for words in self.instructions if re.fullmatch(opcode, words[0])]

    def scopes_and_semantics(self, opcode=r"OpAtomic\w+"):
        return [
            tuple(words[2:4] if words[0] == "OpAtomicStore" else words[3:5])
            for words in self.instructions
            if re.fullmatch(opcode, words[0])
        ]

    def semantics(self, opcode=r"OpAtomic\w+"):
        return [semantics for _, semantics in self.scopes_and_semantics(opcode)]


@pytest.fixture
def emit(store):
    def compile_body(target, body, *flags, **declarations):
        """The body can name a buffer of each element type by that type."""
        arguments = {t: zeros(t) for t in DTYPES if re.search(rf"%{t}\b", body)}
        source = write_kernel(body, arguments, **declarations)
        if target.startswith("sm_"):
            return store.compile(source, target, "--emit", "ptx", "-O0", *flags).read_text()
        return Module(store.compile(source, target, "--emit", "spirv", "-O0", *flags))

    return compile_body


def add(element, clauses="", name="old"):
    return f"%{name} = gpuatomic.modify {ADD[element]}, %{element}[%i] {clauses}\n"


def exchange(element, clauses="", name="old"):
    operands = f"`0 : {element}`, `1 : {element}`, %{element}[%i]"
    return f"%{name}:2 = gpuatomic.compare_exchange {operands} {clauses}\n"


def test_float_loop_exchanges_integers(emit):
    body = "%v = memref.load %f32[`0`]\n%old = gpuatomic.modify mulf %v, %f32[%i]"
    exchanges = emit("level-zero", body).find("OpAtomicCompareExchange")
    assert {operands[0] for operands in exchanges} == {"i32"}


def test_vulkan_keeps_the_scope(emit):
    body = """
        %0 = gpuatomic.modify ori `1 : i32`, %i32[`0`] scope(workgroup)
        %1 = gpuatomic.modify ori `1 : i32`, %i32[`1`] scope(device)"""
    assert emit("vulkan", body).scopes_and_semantics() == [(WORKGROUP, 0), (DEVICE, 0)]


def test_vulkan_refuses_system_scope(emit):
    with pytest.raises(Refusal, match="system") as refusal:
        emit("vulkan", add("i32", "scope(system)"))
    assert "gpuatomic.modify" in refusal.value.line


def test_release_store_covers_both_spaces(emit):
    body = "gpuatomic.store `1 : i32`, %i32[%i] order(release)"
    (semantics,) = emit("level-zero", body).semantics()
    assert semantics == ORDERS["release"] | CROSS_WORKGROUP_MEMORY | WORKGROUP_MEMORY


@pytest.mark.parametrize("order", ORDERS)
def test_vulkan_semantics_of_every_op(emit, order):
    clause = f"order({order})"
    body = add("i32", clause) + add("f32", clause, "loop") + add("i8", clause, "masked")
    body += exchange("i32", clause, "exchanged")
    if order not in ("release", "acq_rel"):
        body += f"%v = gpuatomic.load %i32[%i] {clause}\nmemref.store %v, %i32[`0`]\n"
    if order not in ("acquire", "acq_rel"):
        body += f"gpuatomic.store `1 : i32`, %i32[%i] {clause}\n"
    if order != "relaxed":
        body += f"gpuatomic.fence {clause}\n"
    module = emit("vulkan", body)
    every = module.semantics() + [operands[1] for operands in module.find("OpMemoryBarrier")]
    every += [operands[4] for operands in module.find("OpAtomicCompareExchange")]
    assert any(every) == (order != "relaxed")
    for semantics in filter(None, every):
        assert semantics & ORDER_BITS in (ORDERS["acquire"], ORDERS["release"], ORDERS["acq_rel"])
        assert semantics & UNIFORM_MEMORY


def test_failure_order_is_derived(emit):
    body = exchange("i32", "order(acq_rel)") + exchange("i32", "order(release)", "second")
    exchanges = emit("level-zero", body).find("OpAtomicCompareExchange")
    assert [operands[4] & ORDER_BITS for operands in exchanges] == [ORDERS["acquire"], 0]


@pytest.mark.parametrize("failure", ["release", "acq_rel"])
def test_failure_order_cannot_release(emit, failure):
    with pytest.raises(Refusal, match="fail"):
        emit("level-zero", exchange("i32", f"order(seq_cst) failure({failure})"))


def test_ptx_keeps_order_and_scope(emit):
    body = add("i32", "scope(workgroup) order(acq_rel)") + add("i32", "order(seq_cst)", "second")
    first, fence, second = re.findall(r"\b(?:atom|red|fence|membar)\.\S+", emit("sm_70", body))
    assert {"acq_rel", "cta"} <= set(first.split("."))
    assert fence.startswith("fence.sc.gpu")
    assert {"acquire", "acq_rel"} & set(second.split("."))


def test_generic_semantics_cover_both_spaces(emit):
    body = "func.call @count(%i32) : (memref<1xi32>) -> ()"
    module = emit("level-zero", body, helpers=GENERIC_HELPER, types={"i32": "memref<1xi32>"})
    assert set(module.semantics()) == {
        ORDERS["acq_rel"] | CROSS_WORKGROUP_MEMORY | WORKGROUP_MEMORY
    }


def test_private_cell_needs_no_atomic(emit):
    body = """
        memref.store `7 : i32`, %own[`0`]
        %old = gpuatomic.modify addi `1 : i32`, %own[`0`]
        memref.store %old, %i32[%i]"""
    ptx = emit("sm_70", body, private={"own": "1xi32"})
    assert "st.global" in ptx
    assert not re.search(r"\b(atom|red)\.", ptx)


def test_no_helper_is_imported(emit):
    body = add("i32") + add("i64", name="wide")
    body += "%local = gpuatomic.modify addi `1 : i32`, %shared[`0`]"
    module = emit("intel-xe-lp", body, workgroup={"shared": "1xi32"})
    assert len(module.find("OpAtomicIAdd")) == 3
    assert not re.search(r"LinkageAttributes .* Import", module.text)
    assert ".extern" not in emit("sm_60", body, workgroup={"shared": "1xi32"})


def test_float_add_declares_what_it_uses(emit):
    native = emit("intel-xe-hpc", add("f32"))
    assert native.find("OpExtension") == [['"SPV_EXT_shader_atomic_float_add"']]
    assert re.findall(r"OpCapability (Atomic\w+)", native.text) == ["AtomicFloat32AddEXT"]
    loop = emit("level-zero", add("f32"))
    assert loop.find("OpAtomicCompareExchange")
    assert not re.search("atomic_float|AtomicFloat", loop.text)


def test_float_add_is_native_only_in_the_space_that_has_it(emit):
    body = add("f32") + "%local = gpuatomic.modify addf `1.0 : f32`, %shared[`0`]"
    module = emit("level-zero", body, "--atomics", "add.f32.global", workgroup={"shared": "1xf32"})
    assert len(module.find("OpAtomicFAddEXT")) == len(module.find("OpAtomicCompareExchange")) == 1
    assert module.text.index("OpAtomicFAddEXT") < module.text.index("OpAtomicCompareExchange")


def test_64_bit_exchange_needs_64_bit_atomics(emit):
    with pytest.raises(Refusal, match="64-bit") as refusal:
        emit("level-zero", exchange("i64"))
    assert "gpuatomic.compare_exchange" in refusal.value.line


def test_f64_add_needs_f64_whatever_is_advertised(emit):
    with pytest.raises(Refusal, match=r"f64 arithmetic"):
        emit("intel-xe-lp", add("f64"), "--atomics", "int64,add.f64.global")


def test_device_scope_never_becomes_system_scope(emit):
    body = exchange("i32") + add("i8", name="masked") + add("bf16", "order(acq_rel)", "loop")
    ptx = emit("sm_61", body)
    assert ptx.count(".cas.") == 3
    assert ".sys" not in ptx


def test_bf16_add_is_native_from_sm_90(emit):
    assert ".cas." in emit("sm_80", add("bf16"))
    assert re.search(r"\b(atom|red)\.\S*add\.noftz\.bf16", emit("sm_90", add("bf16")))


def test_minimum_is_native_where_it_can_be(emit):
    module = emit("intel-xe-hpc", "%old = gpuatomic.modify minnumf `1.0 : f32`, %f32[%i]")
    assert len(module.find(r"OpAtomic\w+")) == len(module.find("OpAtomicFMinEXT")) == 1


def test_relaxed_stays_relaxed_in_every_expansion(emit):
    body = add("i32") + add("bf16", name="loop") + add("i8", name="masked")
    module = emit("level-zero", body)
    assert {semantics & ORDER_BITS for semantics in module.semantics()} == {0}
    assert not module.find(r"Op\w+Barrier")
    assert not re.search(r"fence|membar|acquire|release|acq_rel", emit("sm_80", body))


def test_each_order_is_kept(emit):
    body = "".join(add("i32", f"order({order})", order) for order in ORDERS)
    semantics = emit("level-zero", body).semantics()
    assert [value & ORDER_BITS for value in semantics] == list(ORDERS.values())
