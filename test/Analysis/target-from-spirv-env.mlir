// RUN: atomic-opt %s --split-input-file --gpuatomic-check-support=require-native --verify-diagnostics -o /dev/null

module attributes {spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.2, [Kernel, Addresses, Int64, AtomicFloat32AddEXT, AtomicFloat64AddEXT],
               [SPV_EXT_shader_atomic_float_add]>, #spirv.resource_limits<>>} {
  func.func @kernel(%x: f32, %y: f64, %n: i64, %p: !llvm.ptr<1>) {
    %0 = gpuatomic.modify addf %x, %p scope(system) : f32, !llvm.ptr<1>
    // expected-error @+2 {{addf on f64 needs f64 arithmetic, which this spirv.target_env lacks}}
    // expected-note @+1 {{accumulate in f32}}
    %1 = gpuatomic.modify addf %y, %p : f64, !llvm.ptr<1>
    // expected-error @+2 {{addi on i64 needs 64-bit atomics in global memory}}
    // expected-note @+1 {{use a 32-bit type}}
    %2 = gpuatomic.modify addi %n, %p : i64, !llvm.ptr<1>
    return
  }
}

// -----

gpu.module @among_its_targets [#spirv.target_env<
    #spirv.vce<v1.5, [Shader, Int64Atomics], []>, #spirv.resource_limits<>>] {
  func.func @shader(%x: f32, %n: i64, %p: !llvm.ptr<1>) {
    %0 = gpuatomic.modify addi %n, %p : i64, !llvm.ptr<1>
    // expected-error @+1 {{this spirv.target_env has no add.f32.global}}
    %1 = gpuatomic.modify addf %x, %p : f32, !llvm.ptr<1>
    // expected-error @+2 {{needs system scope}}
    // expected-note @+1 {{use scope(device)}}
    %2 = gpuatomic.modify addi %n, %p scope(system) : i64, !llvm.ptr<1>
    return
  }
}
