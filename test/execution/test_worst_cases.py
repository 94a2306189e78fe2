"""Kernels in which a compiler that assumes the usual case gives a wrong result, or none."""

import numpy as np
import pytest
from c_kernels import to_llvm, write_c_kernel
from devices import list_own_remarks, on, on_each_api, only_on
from kernels import array, numbers, write_kernel, zeros
from launch import ToolError

RELAXED = "__ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE"
RELEASE = f"ATOMIC(add, count, 1); __scoped_atomic_exchange_n(held, 0, {RELAXED});"
TRY_LOCK = """__attribute__((noinline)) int try_lock(global int *held) {
    return !ATOMIC(or, held, 1);
}"""


@only_on("intel", "cuda")
@pytest.mark.parametrize(
    ("wait", "helpers"),
    [
        ("while (ATOMIC(or, held, 1)) {}", ""),
        ("while (ATOMIC(max, held, 1)) {}", ""),
        ("while (!try_lock(held)) {}", TRY_LOCK),
    ],
    ids=["or", "max", "helper"],
)
def test_no_rewrite_makes_a_spin_lock_hang(device, wait, helpers):
    arguments = {"held": zeros("i32"), "count": zeros("i32")}
    bundle = device.compile(to_llvm(device, write_c_kernel(wait + RELEASE, arguments, helpers)))
    for remark in list_own_remarks(bundle):
        # NVIDIA's lanes make progress apart, so the add under the lock may combine there.
        if device.driver.api != "cuda" or not remark.startswith("addi"):
            assert "does not combine" in remark or "not associative" in remark
    # Intel's runtime runs the lanes of such a helper in lockstep, and hangs with no rewrite too.
    if not helpers or device.driver.is_gpu:
        device.check(bundle, arguments, [1], [16], {"count": array("i32", 16)})


CLUSTER_HISTOGRAM = """target triple = "nvptx64-nvidia-cuda"
@counts = internal addrspace(3) global [64 x i32] undef, align 16
@weights = internal addrspace(3) global [64 x float] undef, align 16

define ptx_kernel void @test(ptr %keys, ptr %out, ptr %sums) "nvvm.cluster_dim"="2,1,1" {
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %ownCount = getelementptr i32, ptr addrspace(3) @counts, i32 %thread
  %ownWeight = getelementptr float, ptr addrspace(3) @weights, i32 %thread
  store i32 0, ptr addrspace(3) %ownCount
  store float 0.0, ptr addrspace(3) %ownWeight
  call void @llvm.nvvm.barrier.cluster.arrive()
  call void @llvm.nvvm.barrier.cluster.wait()

  %first = mul i32 %block, 64
  %i = add i32 %first, %thread
  %at = getelementptr i32, ptr %keys, i32 %i
  %key = load i32, ptr %at
  %rank = lshr i32 %key, 6
  %slot = and i32 %key, 63
  %counts = call ptr @llvm.nvvm.mapa(
      ptr addrspacecast (ptr addrspace(3) @counts to ptr), i32 %rank)
  %count = getelementptr i32, ptr %counts, i32 %slot
  %old0 = atomicrmw add ptr %count, i32 1 syncscope("cluster") monotonic
  %weights = call ptr addrspace(7) @llvm.nvvm.mapa.shared.cluster(
      ptr addrspace(3) @weights, i32 %rank)
  %weight = getelementptr float, ptr addrspace(7) %weights, i32 %slot
  %old1 = atomicrmw fadd ptr addrspace(7) %weight, float 0.5 syncscope("cluster") monotonic
  call void @llvm.nvvm.barrier.cluster.arrive()
  call void @llvm.nvvm.barrier.cluster.wait()

  %cell = and i32 %i, 127
  %counted = load i32, ptr addrspace(3) %ownCount
  %toCount = getelementptr i32, ptr %out, i32 %cell
  %old2 = atomicrmw add ptr %toCount, i32 %counted syncscope("device") monotonic
  %weighed = load float, ptr addrspace(3) %ownWeight
  %toSum = getelementptr float, ptr %sums, i32 %cell
  %old3 = atomicrmw fadd ptr %toSum, float %weighed syncscope("device") monotonic
  ret void
}
"""


@only_on("cuda")
def test_every_add_to_another_blocks_shared_memory_arrives(device):
    if "sm_90" not in device.target:
        pytest.skip("needs a GPU with clusters")
    keys = np.random.default_rng(0).integers(0, 128, 1 << 16, np.int32)
    counts = np.bincount(keys)
    arguments = {"keys": keys, "out": zeros("i32", 128), "sums": zeros("f32", 128)}
    expected = {"out": array("i32", counts), "sums": array("f32", counts / 2)}
    device.check(device.compile(CLUSTER_HISTOGRAM), arguments, [1024], [64], expected)


@on_each_api
def test_atomics_of_the_llvm_dialect(device):
    body = """
        %0 = llvm.atomicrmw fadd %sum, `1.0 : f32` syncscope("device") acq_rel : !llvm.ptr<1>, f32
        llvm.fence syncscope("device") acq_rel
        %id = arith.index_cast %i : index to i32
        %pair = llvm.cmpxchg volatile %owner, `-1 : i32`, %id syncscope("device") monotonic
            monotonic : !llvm.ptr<1>, i32
        %won = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
        %one = arith.extui %won : i1 to i32
        %1 = llvm.atomicrmw add %winners, %one syncscope("device") monotonic : !llvm.ptr<1>, i32
        %2 = llvm.atomicrmw fadd %halves, `dense<[1.0, -2.0]> : vector<2xf16>`
            syncscope("device") monotonic : !llvm.ptr<1>, vector<2xf16>"""
    arguments = {
        "sum": zeros("f32"),
        "owner": array("i32", -1),
        "winners": zeros("i32"),
        "halves": zeros("f16", 2),
    }
    out = device.run(body, arguments, 4, 64, types=dict.fromkeys(arguments, "!llvm.ptr<1>"))
    assert [numbers(out[name]) for name in ("sum", "winners", "halves")] == [
        [256],
        [1],
        [256, -512],
    ]


@on("lavapipe")
def test_load_at_one_address_for_all_lanes_stays_in_bounds(device):
    body = """%rows = memref.dim %x, `0` : memref<?x?xf32>
        scf.for %row = `0` to %rows step `1` {
          %v = memref.load %x[%row, %group]
          %old = gpuatomic.modify addf %v, %sums[%group]
        }
        %never = arith.cmpi ugt, %rows, `300` : index
        scf.if %never {
          %far = memref.load %x[`4000000000`, %group]
          memref.store %far, %sums[%group]
        }"""
    columns = 60000
    arguments = {"x": np.ones((300, columns), np.float32), "sums": zeros("f32", columns)}
    assert set(numbers(device.run(body, arguments, columns)["sums"])) == {300}


ASSERTING = """
    %k = memref.load %keys[%i]
    %at = arith.index_cast %k : i32 to index
    %inside = arith.cmpi ult, %at, `8` : index
    cf.assert %inside, "a key is out of range"
    %old = gpuatomic.modify addi `1 : i32`, %out[%at]
    gpu.barrier
    %small = arith.cmpi slt, %old, `1000 : i32` : i32
    cf.assert %small, "a count is too large"
"""


@on_each_api
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_assertion_that_fails_ends_the_launch_with_its_message(device, level):
    keys = array("i32", np.arange(128) % 8)
    arguments = {"keys": keys, "out": zeros("i32", 8)}
    bundle = device.compile(write_kernel(ASSERTING, arguments), level)
    device.check(bundle, arguments, [2], [64], {"out": array("i32", [16] * 8)})
    keys[77] = 2**30
    with pytest.raises(ToolError, match="a key is out of range") as failure:
        device.check(bundle, arguments, [2], [64], {})
    assert failure.value.status == 1


def draw_graph(seed, count):
    """Gives each block's constant and its two successors. Only nested loops lead back."""
    rng = np.random.default_rng(seed)
    loops = {12: 4, 9: 7, 30: 20, 33: 33, 45: 2}
    blocks = []
    for k in range(count):
        # A jump may leave a loop, but enters one only at its header.
        ahead = [
            to
            for to in range(k + 1, count + 1)
            if not any(k < header < to <= latch for latch, header in loops.items())
        ]
        blocks.append((int(rng.integers(1, 99)), k + 1, loops.get(k, int(rng.choice(ahead[:9])))))
    return blocks


@on_each_api
@pytest.mark.parametrize("seed", [0, 1])
def test_many_blocks_with_loops_and_early_exits(device, seed):
    blocks = draw_graph(seed, 50)
    body = "%start = arith.index_cast %i : index to i32\ncf.br ^b0(%start, `0 : i32` : i32, i32)\n"
    for k, (factor, near, far) in enumerate(blocks):
        body += f"""^b{k}(%h{k}: i32, %n{k}: i32):
            %m{k} = arith.muli %h{k}, `{2 * factor + 1} : i32` : i32
            %x{k} = arith.addi %m{k}, %n{k} : i32
            %y{k} = arith.addi %n{k}, `1 : i32` : i32
            %bits{k} = arith.andi %x{k}, `48 : i32` : i32
            %rare{k} = arith.cmpi eq, %bits{k}, `0 : i32` : i32
            %young{k} = arith.cmpi ult, %n{k}, `200 : i32` : i32
            %jumps{k} = arith.andi %rare{k}, %young{k} : i1
            cf.cond_br %jumps{k}, ^b{far}(%m{k}, %y{k} : i32, i32),
                ^b{near}(%x{k}, %y{k} : i32, i32)
        """
    body += """^b50(%hash: i32, %steps: i32):
        %result = arith.xori %hash, %x0 : i32
        memref.store %result, %out[%i]"""

    def follow(start):
        k, value, steps = 0, start, 0
        while k < len(blocks):
            factor, near, far = blocks[k]
            product = value * (2 * factor + 1) % 2**32
            jumps = (product + steps) & 48 == 0 and steps < 200
            k, value = (far, product) if jumps else (near, (product + steps) % 2**32)
            steps += 1
        return value ^ start * (2 * blocks[0][0] + 1)

    out = device.run(body, {"out": zeros("i32", 256)}, 4, 64)
    assert out["out"].view(np.uint32).tolist() == [follow(k) for k in range(256)]


@on("lavapipe")
def test_switch_with_many_cases(device):
    cases = "".join(f"case {2 * k} {{ scf.yield `{k * k} : i32` : i32 }}\n" for k in range(40))
    body = f"""%r = scf.index_switch %i -> i32
        {cases} default {{ scf.yield `-1 : i32` : i32 }}
        memref.store %r, %out[%i]"""
    out = device.run(body, {"out": zeros("i32", 96)}, 1, 96)
    assert numbers(out["out"]) == [-1 if k % 2 or k >= 80 else k * k // 4 for k in range(96)]
