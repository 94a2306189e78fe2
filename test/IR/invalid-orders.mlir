// RUN: atomic-opt %s --split-input-file --verify-diagnostics

func.func @failure_release(%v: i32, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot have failure(release): a failed exchange writes nothing to release}}
  %0:2 = gpuatomic.compare_exchange %v, %v, %p order(seq_cst) failure(release) : i32, !llvm.ptr
  return
}

// -----

func.func @failure_acq_rel(%v: i32, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot have failure(acq_rel): a failed exchange writes nothing to release}}
  %0:2 = gpuatomic.compare_exchange %v, %v, %p order(seq_cst) failure(acq_rel) : i32, !llvm.ptr
  return
}

// -----

func.func @load_release(%p: !llvm.ptr) {
  // expected-error @+1 {{cannot have order(release): a load writes nothing to release}}
  %0 = gpuatomic.load %p order(release) : i32, !llvm.ptr
  return
}

// -----

func.func @load_acq_rel(%p: !llvm.ptr) {
  // expected-error @+1 {{cannot have order(acq_rel): a load writes nothing to release}}
  %0 = gpuatomic.load %p order(acq_rel) : i32, !llvm.ptr
  return
}

// -----

func.func @store_acquire(%v: i32, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot have order(acquire): a store reads nothing to acquire}}
  gpuatomic.store %v, %p order(acquire) : i32, !llvm.ptr
  return
}

// -----

func.func @store_acq_rel(%v: i32, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot have order(acq_rel): a store reads nothing to acquire}}
  gpuatomic.store %v, %p order(acq_rel) : i32, !llvm.ptr
  return
}

// -----

func.func @given_twice() {
  // expected-error @+1 {{`order` clause can appear at most once}}
  gpuatomic.fence order(acquire) order(release)
  return
}
