// RUN: atomic-opt %s --split-input-file --verify-diagnostics

func.func @one_bit(%v: i1, %p: !llvm.ptr) {
  // expected-error @+1 {{must be i8, i16, i32, i64}}
  %0 = gpuatomic.modify ori %v, %p : i1, !llvm.ptr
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

func.func @wide_complex_product(%v: complex<f64>, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot take complex<f64>, which has only addf and subf}}
  %0 = gpuatomic.modify mulf %v, %p : complex<f64>, !llvm.ptr
  return
}

// -----

func.func @wide_complex_result(%v: complex<f64>, %p: !llvm.ptr) {
  // expected-error @+1 {{its result must be unused}}
  %0 = gpuatomic.modify addf %v, %p : complex<f64>, !llvm.ptr
  %1 = complex.re %0 : complex<f64>
  return
}

// -----

func.func @vector_exchange(%v: vector<2xi32>, %p: !llvm.ptr) {
  // expected-error @+1 {{cannot take a vector}}
  %0:2 = gpuatomic.compare_exchange %v, %v, %p : vector<2xi32>, !llvm.ptr
  return
}
