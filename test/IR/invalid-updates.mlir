// RUN: atomic-opt %s --split-input-file --verify-diagnostics

func.func @vector(%p: !llvm.ptr) {
  // expected-error @+1 {{it takes an integer, a float or a complex number}}
  %0 = gpuatomic.update %p : vector<2xi32>, !llvm.ptr {
  ^bb0(%current: vector<2xi32>):
    gpuatomic.yield %current : vector<2xi32>
  }
  return
}

// -----

func.func @wrong_argument(%p: !llvm.ptr) {
  // expected-error @+1 {{needs a region with one argument of type 'i32'}}
  %0 = gpuatomic.update %p : i32, !llvm.ptr {
  ^bb0(%current: f32):
    gpuatomic.yield %current : f32
  }
  return
}

// -----

func.func @no_value(%p: !llvm.ptr) {
  // expected-error @+1 {{must yield a value of type 'i32'}}
  %0 = gpuatomic.update %p : i32, !llvm.ptr {
  ^bb0(%current: i32):
    gpuatomic.yield
  }
  return
}

// -----

func.func @effects(%p: !llvm.ptr) {
  // expected-error @+3 {{has memory effects, but the region of a gpuatomic.update may run many times}}
  %0 = gpuatomic.update %p : i32, !llvm.ptr {
  ^bb0(%current: i32):
    llvm.store %current, %p : i32, !llvm.ptr
    gpuatomic.yield %current : i32
  }
  return
}
