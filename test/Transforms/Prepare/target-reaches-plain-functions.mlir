// RUN: atomic-opt %s --gpuatomic-optimize-in-place=target=sm_90 | FileCheck %s

// CHECK: func.func @count({{.*}}) attributes {gpuatomic.target = {{.*}}sm_90
// CHECK: gpuatomic.ballot
func.func @count(%bins: memref<?xi32, 1>, %key: index, %v: i32) {
  %old = gpuatomic.modify addi %v, %bins[%key] : i32, memref<?xi32, 1>
  return
}
