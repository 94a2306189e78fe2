// RUN: atomic-opt %s --gpuatomic-legalize=target=sm_90 | FileCheck %s --implicit-check-not=scf.while

// A float maximum on the bits
// Positive floats sort as signed integers do, and negative ones in reverse as unsigned integers. So
// with no NaNs, a float maximum needs no loop.

func.func @maximum(%v: f32, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify maximumf %v, %p fastmath<nnan> : f32, !llvm.ptr<1>
  return
}

// CHECK:         func.func @maximum(%[[V:[a-z0-9_]+]]: f32, %[[P:[a-z0-9_]+]]: !llvm.ptr<1>)
// CHECK:           %[[BITS:.*]] = arith.bitcast %[[V]] : f32 to i32
// CHECK:           %[[IS_NEGATIVE:.*]] = arith.cmpi slt, %[[BITS]], %c0_i32
// CHECK:           scf.if %[[IS_NEGATIVE]]
// CHECK:             gpuatomic.modify minu %[[BITS]], %[[P]] view(bits) : i32
// CHECK:           else
// CHECK:             gpuatomic.modify maxs %[[BITS]], %[[P]] view(bits) : i32
