"""Each family of atomic calls means what its specification says, and so does the code around it."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from devices import only_on
from launch import Problem, call

START = 0xFFFFFFF0
OPERAND = 0x35
# The new value of a cell that holds START. START is negative when signed.
RESULTS = {
    "add": START + OPERAND,
    "sub": START - OPERAND,
    "and": START & OPERAND,
    "or": START | OPERAND,
    "xor": START ^ OPERAND,
    "nand": ~(START & OPERAND),
    "min": START,
    "max": OPERAND,
    "umin": OPERAND,
    "umax": START,
    "xchg": OPERAND,
    "inc": START + 1,
    "dec": START - 1,
    "load": START,
}


def check_calls(device, source, cases):
    """Case i works on cell i and stores what it returns in result i. Each is (returned, new)."""
    returned, new = (np.array(column).astype(np.uint32) for column in zip(*cases, strict=True))
    start = np.full(len(cases), START, np.uint32)
    arguments = [start.view(np.int32), np.zeros(len(cases), np.int32)]
    expected = {0: new.view(np.int32), 1: returned.view(np.int32)}
    device.launch(device.compile(source), Problem(arguments, [1], [1], expected))


def compile_opencl(tmp_path, text, *flags):
    source = tmp_path / "kernel.cl"
    source.write_text(text)
    options = ["--target=spir64", "-cl-std=CL2.0", *flags, "-S", "-emit-llvm", "-o", "-"]
    return call(Path(shutil.which("clang-22")), source, *options).stdout


@only_on("intel")
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_opencl_built_ins(device, tmp_path, level):
    cases = {}
    for verb in ("add", "sub", "and", "or", "xor", "min", "max", "umin", "umax"):
        name, element = verb.lstrip("u"), "uint" if verb[0] == "u" else "int"
        for spelling in (
            f"atomic_{name}((global {element} *)CELL, {OPERAND})",
            f"atom_{name}((global {element} *)CELL, {OPERAND})",
            f"atomic_fetch_{name}((atomic_{element} *)CELL, {OPERAND})",
            f"atomic_fetch_{name}_explicit((atomic_{element} *)CELL, {OPERAND}, "
            "memory_order_acquire, memory_scope_work_group)",
        ):
            cases[spelling] = START, RESULTS[verb]
    atomic, flag = "(atomic_uint *)CELL", "(atomic_flag *)CELL"
    cases |= {
        "atomic_inc(CELL)": (START, START + 1),
        "atom_dec(CELL)": (START, START - 1),
        "atomic_xchg(CELL, 5)": (START, 5),
        "as_uint(atomic_xchg((global float *)CELL, 1.0f))": (START, 0x3F800000),
        f"atomic_cmpxchg(CELL, {START}u, 5)": (START, 5),
        "atomic_cmpxchg(CELL, 4, 5)": (START, START),
        f"atomic_load({atomic})": (START, START),
        f"atomic_exchange({atomic}, 5)": (START, 5),
        f"(atomic_store_explicit({atomic}, 5, memory_order_release), 0)": (0, 5),
        f"(atomic_init({atomic}, 5), 0)": (0, 5),
        f"(seen = {START}u, atomic_compare_exchange_strong({atomic}, &seen, 5))": (1, 5),
        f"(seen = 4, atomic_compare_exchange_weak({atomic}, &seen, 5) + seen)": (START, START),
        f"(atomic_flag_clear({flag}), atomic_flag_test_and_set({flag}))": (0, 1),
        f"atomic_flag_test_and_set({flag})": (1, 1),
    }
    body = "".join(
        f"results[{i}] = {case.replace('CELL', f'(cells + {i})')};\n"
        for i, case in enumerate(cases)
    )
    text = f"kernel void k(global uint *cells, global uint *results) {{\nuint seen;\n{body}}}"
    check_calls(device, compile_opencl(tmp_path, text, level), list(cases.values()))


def write_module(device, body, parameters="ptr addrspace(1) %cells, ptr addrspace(1) %results"):
    is_ptx = device.driver.api == "cuda"
    return (
        f'target triple = "{"nvptx64-nvidia-cuda" if is_ptx else "spirv64"}"\n'
        f"define {'ptx' if is_ptx else 'spir'}_kernel void @k({parameters}) {{\n"
        f"{body}\nret void\n}}\n"
    )


@only_on("intel", "cuda")
def test_library_and_spirv_built_ins(device):
    cases = []
    for verb in ("add", "sub", "and", "or", "xor", "nand"):
        cases.append((f"__atomic_fetch_{verb}_4", [OPERAND, 0], START, RESULTS[verb]))
        cases.append((f"__atomic_{verb}_fetch_4", [OPERAND, 5], RESULTS[verb], RESULTS[verb]))
    cases.append(("__atomic_exchange_4", [OPERAND, 4], START, OPERAND))
    cases.append(("__atomic_load_4", [2], START, START))
    built_ins = {
        **{"IAdd": "add", "ISub": "sub", "And": "and", "Or": "or", "Xor": "xor"},
        **{"SMin": "min", "SMax": "max", "UMin": "umin", "UMax": "umax", "Exchange": "xchg"},
    }
    for name, verb in built_ins.items():
        cases.append((f"__spirv_Atomic{name}", [1, 0, OPERAND], START, RESULTS[verb]))
    for name, verb in {"IIncrement": "inc", "IDecrement": "dec", "Load": "load"}.items():
        cases.append((f"__spirv_Atomic{name}", [1, 0x302], START, RESULTS[verb]))
    cases.append(("__spirv_AtomicCompareExchange", [1, 8, 2, 5, START], START, 5))
    cases.append(("__spirv_AtomicCompareExchangeWeak", [1, 0, 0, START, 5], START, START))

    body = declarations = ""
    for i, (name, numbers, *_) in enumerate(cases):
        declarations += f"declare i32 @{name}(ptr addrspace(1){', i32' * len(numbers)})\n"
        operands = ", i32 ".join(map(str, numbers))
        body += f"""
            %cell{i} = getelementptr i32, ptr addrspace(1) %cells, i64 {i}
            %v{i} = call i32 @{name}(ptr addrspace(1) %cell{i}, i32 {operands})
            %result{i} = getelementptr i32, ptr addrspace(1) %results, i64 {i}
            store i32 %v{i}, ptr addrspace(1) %result{i}"""
    check_calls(device, write_module(device, body) + declarations, [case[2:] for case in cases])


@only_on("intel", "cuda")
def test_one_atomic_feeds_the_next(device):
    body = """
        br label %first
      second:
        %pair = cmpxchg ptr addrspace(1) %cells, i32 %sum, i32 %old monotonic monotonic
        store { i32, i1 } %pair, ptr %spill
        %won = getelementptr { i32, i1 }, ptr %spill, i64 0, i32 1
        %flag = load i1, ptr %won
        %wide = zext i1 %flag to i32
        store atomic i32 %wide, ptr addrspace(1) %results release, align 4
        ret void
      first:
        %old = atomicrmw add ptr addrspace(1) %cells, i32 3 monotonic
        %sum = load atomic i32, ptr addrspace(1) %cells acquire, align 4
        br label %second
      unused:"""
    check_calls(device, write_module(device, "%spill = alloca { i32, i1 }" + body), [(1, START)])


@only_on("intel-reporting-less", "cuda")
@pytest.mark.parametrize("element", ["half", "bfloat"])
def test_narrow_float_arithmetic_needs_no_support(device, element):
    body = f"""
        %v = load <2 x {element}>, ptr addrspace(1) %cells
        %square = fmul <2 x {element}> %v, %v
        %a = extractelement <2 x {element}> %square, i32 0
        %b = extractelement <2 x {element}> %square, i32 1
        %less = fcmp olt {element} %a, %b
        %larger = select i1 %less, {element} %b, {element} %a
        %sum = call {element} @shift({element} %larger)
        %old = atomicrmw fadd ptr addrspace(1) %cells, {element} %sum monotonic
        %wide = fpext {element} %sum to float
        store float %wide, ptr addrspace(1) %results"""
    helper = f"""
        @shifts = internal addrspace(1) constant [2 x {element}] [{element} -0.5, {element} 4.0]
        define {element} @shift({element} %x) noinline {{
          %shift = load {element}, ptr addrspace(1) @shifts
          %size = call {element} @llvm.fabs({element} %shift)
          %sum = fadd {element} %x, %size
          ret {element} %sum
        }}"""

    def encode(*values):
        if element == "half":
            return np.array(values, np.float16)
        return (np.array(values, np.float32).view(np.uint32) >> 16).astype(np.uint16).view(np.int16)

    expected = {0: encode(11.5, -3), 1: np.array([9.5], np.float32)}
    problem = Problem([encode(2, -3), np.zeros(1, np.float32)], [1], [1], expected)
    device.launch(device.compile(write_module(device, body) + helper), problem)


@only_on("intel", "cuda")
def test_struct_is_passed_field_by_field(device):
    body = """
        %cells = load ptr addrspace(1), ptr %view
        %step.field = getelementptr i8, ptr %view, i64 10
        %step = load i16, ptr %step.field
        %scale = extractvalue [2 x i32] %pair, 1
        %wide = sext i16 %step to i32
        %value = mul i32 %wide, %scale
        %old = atomicrmw add ptr addrspace(1) %cells, i32 %value monotonic"""
    parameters = "ptr byval({ ptr addrspace(1), i8, i16 }) %view, [2 x i32] %pair"
    arguments = [np.zeros(1, np.int32), "i8=1", "i16=-3", "i32=100", "i32=5"]
    problem = Problem(arguments, [2], [33], {0: np.array([-3 * 5 * 66], np.int32)})
    device.launch(device.compile(write_module(device, body, parameters)), problem)


@only_on("intel")
def test_kernel_with_a_struct_argument_keeps_its_subgroup_size(device, tmp_path):
    source = """typedef struct { int a, b; } Pair;
        __attribute__((intel_reqd_sub_group_size(32))) kernel void k(global int *out, Pair p) {
          atomic_max(out, (int)get_max_sub_group_size() + p.b);
        }"""
    arguments = [np.zeros(1, np.int32), "i32=0", "i32=100"]
    problem = Problem(arguments, [1], [64], {0: np.array([132], np.int32)})
    device.launch(device.compile(compile_opencl(tmp_path, source, "-O2")), problem)


@only_on("intel-reporting-less")
def test_emulated_half_keeps_its_class_and_its_struct(device):
    source = """target triple = "spirv64-unknown-unknown"
        define internal spir_func i1 @is_subnormal(ptr byval({ half, i32 }) %pair) noinline {
          %half = load half, ptr %pair
          %is = call i1 @llvm.is.fpclass.f16(half %half, i32 144)
          ret i1 %is
        }
        define spir_kernel void @k(ptr addrspace(1) %out, i16 %bits) {
          %pair = alloca { half, i32 }
          store i16 %bits, ptr %pair
          %is = call spir_func i1 @is_subnormal(ptr byval({ half, i32 }) %pair)
          %word = zext i1 %is to i32
          store i32 %word, ptr addrspace(1) %out
          ret void
        }"""
    for bits, is_subnormal in ((1, 1), (0x83FF, 1), (0, 0), (0x400, 0)):
        expected = {0: np.array([is_subnormal], np.int32)}
        problem = Problem([np.full(1, 7, np.int32), f"i16={bits}"], [1], [1], expected)
        device.launch(device.compile(source), problem)
