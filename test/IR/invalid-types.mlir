// RUN: atomic-opt %s --split-input-file --verify-diagnostics

func.func @four_bits(%v: i4, %p: !llvm.ptr) {
  // expected-error @+1 {{must be i8, i16, i32, i64}}
  %0 = gpuatomic.modify ori %v, %p : i4, !llvm.ptr
  return
}

// -----

func.func @long_vector(%v: vector<32xf32>, %p: !llvm.ptr) {
  // expected-error @+1 {{a vector of up to 16}}
  %0 = gpuatomic.modify addf %v, %p : vector<32xf32>, !llvm.ptr
  return
}

// -----

func.func @float_kind(%v: i32, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot apply addf to 'i32'}}
  %0 = gpuatomic.modify addf %v, %p : i32, !llvm.ptr
  return
}

// -----

func.func @integer_kind(%v: f32, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot apply maxs to 'f32'}}
  %0 = gpuatomic.modify maxs %v, %p : f32, !llvm.ptr
  return
}

// -----

func.func @pointer_arithmetic(%v: !llvm.ptr, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot apply addi}}
  %0 = gpuatomic.modify addi %v, %p : !llvm.ptr, !llvm.ptr
  return
}

// -----

func.func @complex_order(%v: complex<f32>, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot apply maxnumf}}
  %0 = gpuatomic.modify maxnumf %v, %p : complex<f32>, !llvm.ptr
  return
}

// -----

func.func @vector_exchange(%v: vector<2xi32>, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot take a vector}}
  %0:2 = gpuatomic.compare_exchange %v, %v, %p : vector<2xi32>, !llvm.ptr
  return
}
