// RUN: rm -f %t
// RUN: not atomic-compile %s --target intel-xe-lp -o %t 2>&1 | FileCheck %s
// RUN: not ls %t

gpu.module @kernels {
  func.func @helper(%total: memref<f64>, %v: f64) {
    // CHECK: .mlir:[[@LINE+2]]:12: error: addf on f64 needs f64 arithmetic, which intel-xe-lp lacks
    // CHECK: note: {{.*}}accumulate in f32
    %old = memref.atomic_rmw addf %v, %total[] : (f64, memref<f64>) -> f64
    return
  }

  gpu.func @add(%total: memref<f64>, %v: f64) kernel {
    func.call @helper(%total, %v) : (memref<f64>, f64) -> ()
    gpu.return
  }
}
