// RUN: atomic-compile %s --target sm_90 -O0 --emit ptx -o - | FileCheck %s --implicit-check-not=fence --implicit-check-not=membar

// Scopes and orders
// Each op is one instruction, with its own scope and order. An update whose old value is unused
// becomes `red`.

gpu.module @kernels {
  gpu.func @orders(%p: !llvm.ptr<1>, %v: f32, %n: i32) kernel {
    %0 = gpuatomic.modify addf %v, %p : f32, !llvm.ptr<1>
    %1 = gpuatomic.modify addi %n, %p scope(workgroup) order(acq_rel) : i32, !llvm.ptr<1>
    gpuatomic.store %1, %p scope(system) order(release) : i32, !llvm.ptr<1>
    gpu.return
  }
}

// CHECK:         red.relaxed.gpu.global.add.f32 {{.*}}
// CHECK:         atom.acq_rel.cta.global.add.u32 {{.*}}
// CHECK:         st.release.sys.global.b32 {{.*}}
