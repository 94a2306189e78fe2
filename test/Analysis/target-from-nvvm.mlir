// RUN: atomic-opt %s --split-input-file --gpuatomic-explain --verify-diagnostics -o /dev/null

gpu.module @suffixed [#nvvm.target<chip = "sm_90a">] {
  func.func @f(%v: bf16, %p: !llvm.ptr<1>) {
    // expected-remark-re @+1 {{native add{{.*}}sm_90 has add.bf16.global}}
    %0 = gpuatomic.modify addf %v, %p : bf16, !llvm.ptr<1>
    return
  }
}

gpu.module @each_module_has_its_own [#nvvm.target<chip = "sm_60">] {
  func.func @f(%v: f16, %p: !llvm.ptr<1>) {
    // expected-remark-re @+1 {{masked word loop{{.*}}sm_60 has no add.f16.global}}
    %0 = gpuatomic.modify addf %v, %p : f16, !llvm.ptr<1>
    return
  }
}

gpu.module @newer_than_any_preset [#nvvm.target<chip = "sm_121">] {
  func.func @f(%v: bf16, %p: !llvm.ptr<1>) {
    // expected-remark @+1 {{sm_120 has add.bf16.global}}
    %0 = gpuatomic.modify addf %v, %p : bf16, !llvm.ptr<1>
    return
  }
}

// -----

gpu.module @too_old [#nvvm.target<chip = "sm_52">] {
  // expected-error @+1 {{#nvvm.target names sm_52, but scoped atomics need sm_60 or later}}
  func.func @f() {
    return
  }
}
