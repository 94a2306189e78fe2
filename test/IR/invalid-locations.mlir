// RUN: atomic-opt %s --split-input-file --verify-diagnostics

func.func @too_few_indices(%m: memref<?x?xi32>, %i: index) {
  // expected-error @+1 {{needs 2 indices for 'memref<?x?xi32>', but has 1}}
  %0 = gpuatomic.load %m[%i] : i32, memref<?x?xi32>
  return
}

// -----

func.func @indexed_pointer(%p: !llvm.ptr, %i: index) {
  // expected-error @+1 {{needs 0 indices}}
  %0 = gpuatomic.address %p[%i] : !llvm.ptr
  return
}

// -----

func.func @unranked(%m: memref<*xi32>) {
  // expected-error @+1 {{must be a ranked memref or a pointer}}
  %0 = gpuatomic.load %m : i32, memref<*xi32>
  return
}

// -----

func.func @unknown_space(%p: !llvm.ptr<9>) {
  // expected-error @+1 {{needs global, workgroup, private or generic memory}}
  %0 = gpuatomic.load %p : i32, !llvm.ptr<9>
  return
}

// -----

func.func @false_promise(%p: !llvm.ptr<3>) {
  // expected-error @+1 {{has space(global), but its location is in workgroup memory}}
  %0 = gpuatomic.load %p space(global) : i32, !llvm.ptr<3>
  return
}

// -----

func.func @other_element(%m: memref<f32>) {
  // expected-error @+1 {{has type 'i32', which does not match the element type}}
  %0 = gpuatomic.load %m[] : i32, memref<f32>
  return
}

// -----

func.func @bits_of_another_width(%m: memref<f32>) {
  // expected-error @+1 {{does not match the element type}}
  %0 = gpuatomic.load %m[] view(bits) : i64, memref<f32>
  return
}

// -----

func.func @part_of_a_real_number(%m: memref<f64>) {
  // expected-error @+1 {{does not match the element type}}
  %0 = gpuatomic.load %m[] view(imag) : f64, memref<f64>
  return
}

// -----

func.func @view_as_a_vector(%p: !llvm.ptr) {
  // expected-error @+1 {{needs an integer or a float for a view}}
  %0 = gpuatomic.load %p view(bits) : vector<2xi32>, !llvm.ptr
  return
}

// -----

func.func @narrow_word(%p: !llvm.ptr) {
  // expected-error @+1 {{needs i32 for view(word)}}
  %0 = gpuatomic.load %p view(word) : i16, !llvm.ptr
  return
}

// -----

func.func @memref_of_vectors(%m: memref<vector<2xf32>>) {
  // expected-error @+1 {{needs a memref of a vector's element}}
  %0 = gpuatomic.load %m[] : vector<2xf32>, memref<vector<2xf32>>
  return
}

// -----

func.func @vector_in_one_cell(%m: memref<f32>) {
  // expected-error @+1 {{needs a dimension to lay a vector along}}
  %0 = gpuatomic.load %m[] : vector<2xf32>, memref<f32>
  return
}

// -----

func.func @test_for_generic(%p: !llvm.ptr) {
  // expected-error @+1 {{tests for global, workgroup or private memory}}
  %0 = gpuatomic.in_space generic %p : !llvm.ptr
  return
}
