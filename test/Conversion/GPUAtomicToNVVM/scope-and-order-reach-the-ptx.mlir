// RUN: atomic-opt %s --convert-gpuatomic-to-nvvm=target=sm_90 | FileCheck %s --implicit-check-not=inline_asm
// RUN: atomic-opt %s --convert-gpuatomic-to-nvvm=target=sm_60 | FileCheck %s --check-prefix=PASCAL

func.func @orders(%v: i32, %global: !llvm.ptr<1>, %shared: !llvm.ptr<3>) -> i32 {
  // CHECK: inline_asm {{.*}}"atom.acq_rel.cta.shared.add.u32
  // PASCAL: "membar.cta;"
  // PASCAL: "atom.cta.shared.add.u32
  // PASCAL: "membar.cta;"
  %old = gpuatomic.modify addi %v, %shared scope(workgroup) order(acq_rel) : i32, !llvm.ptr<3>
  // CHECK: inline_asm {{.*}}"fence.sc.sys;"
  // CHECK: inline_asm {{.*}}"ld.acquire.sys.global.b32
  // PASCAL: "membar.sys;"
  // PASCAL: "ld.volatile.global.b32
  %0 = gpuatomic.load %global scope(system) order(seq_cst) : i32, !llvm.ptr<1>
  // CHECK: inline_asm {{.*}}"st.release.gpu.global.b32
  gpuatomic.store %v, %global order(release) : i32, !llvm.ptr<1>
  // CHECK: inline_asm {{.*}}"fence.acq_rel.cta;"
  gpuatomic.fence scope(subgroup) order(acquire)
  return %old : i32
}
