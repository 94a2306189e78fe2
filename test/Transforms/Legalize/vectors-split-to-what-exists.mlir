// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_90 | FileCheck %s --check-prefix=WHOLE
// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_80 | FileCheck %s --check-prefix=PAIRS

// WHOLE-LABEL: @any_address
// WHOLE: gpuatomic.address
// WHOLE: scf.if
// WHOLE-NEXT: gpuatomic.modify addf {{.*}} aligned : vector<4xf16>
// WHOLE-NEXT: else
// WHOLE-COUNT-4: gpuatomic.modify addf {{.*}} : f16
func.func @any_address(%v: vector<4xf16>, %m: memref<?xf16, 1>, %i: index) {
  %old = gpuatomic.modify addf %v, %m[%i] : vector<4xf16>, memref<?xf16, 1>
  return
}

// PAIRS-LABEL: @promised
// PAIRS-NOT: scf.if
// PAIRS-COUNT-2: gpuatomic.modify addf {{.*}} aligned : vector<2xf16>
func.func @promised(%v: vector<4xf16>, %m: memref<?xf16, 1>, %i: index) {
  %old = gpuatomic.modify addf %v, %m[%i] aligned : vector<4xf16>, memref<?xf16, 1>
  return
}

// WHOLE-LABEL: @strided
// WHOLE-NOT: scf.if
// WHOLE-COUNT-2: gpuatomic.modify addf {{.*}} : f32
func.func @strided(%v: vector<2xf32>, %m: memref<?xf32, strided<[2]>, 1>, %i: index) {
  %old = gpuatomic.modify addf %v, %m[%i] : vector<2xf32>, memref<?xf32, strided<[2]>, 1>
  return
}
