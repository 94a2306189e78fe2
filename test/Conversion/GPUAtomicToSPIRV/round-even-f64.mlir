// RUN: atomic-opt %s --gpuatomic-lower-to-spirv | FileCheck %s

// Whether lavapipe's own instruction is wrong for an f64 depends on the CPU, so
// running the op does not always show that it was avoided.

gpu.module @kernels [#gpuatomic.target<"vulkan", f64 = true>] {
  // CHECK-NOT: spirv.GL.RoundEven
  // CHECK: spirv.GL.Floor %{{.*}} : f64
  // CHECK-NOT: spirv.GL.RoundEven %{{.*}} : f64
  // CHECK: spirv.GL.RoundEven %{{.*}} : f32
  gpu.func @round(%wide: memref<f64>, %narrow: memref<f32>) kernel {
    %a = memref.load %wide[] : memref<f64>
    %b = math.roundeven %a : f64
    memref.store %b, %wide[] : memref<f64>
    %c = memref.load %narrow[] : memref<f32>
    %d = math.roundeven %c : f32
    memref.store %d, %narrow[] : memref<f32>
    gpu.return
  }
}
