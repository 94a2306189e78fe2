// RUN: atomic-compile %s --target sm_90 -o %t 2>&1 \
// RUN:   | FileCheck %s -DKIND=warning --implicit-check-not=warning
// RUN: not atomic-compile %s --target sm_90 --reproducible -o %t 2>&1 | FileCheck %s -DKIND=error
// RUN: not atomic-compile %s --target sm_90 --require-native -o %t 2>&1 | FileCheck %s -DKIND=error

gpu.module @kernels {
  gpu.func @unraised(%p: !llvm.ptr<1>, %v: f32) kernel {
    // CHECK: :[[@LINE+1]]:5: [[KIND]]: this atomic is inline assembly or a vendor's built-in
    llvm.inline_asm has_side_effects "red.global.add.f32 [$0], $1;", "l,f" %p, %v
        : (!llvm.ptr<1>, f32) -> ()
    // CHECK: :[[@LINE+1]]:10: [[KIND]]: this atomic is inline assembly or a vendor's built-in
    %0 = llvm.call_intrinsic "llvm.nvvm.atomic.add.gen.f.cta"(%p, %v) : (!llvm.ptr<1>, f32) -> f32
    llvm.inline_asm has_side_effects "st.global.cs.f32 [$0], $1;", "l,f" %p, %v
        : (!llvm.ptr<1>, f32) -> ()
    gpu.return
  }
}
