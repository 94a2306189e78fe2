// RUN: atomic-opt %s --gpuatomic-aggregate-subgroups=target=sm_90 | FileCheck %s
// RUN: atomic-opt %s --gpuatomic-aggregate-subgroups=target=level-zero | FileCheck %s --check-prefix=ABSENT

// ABSENT: gpu.module
// ABSENT-NOT: gpuatomic.active_lanes
gpu.module @kernels {
  // CHECK-LABEL: @one_address
  // CHECK: gpuatomic.active_lanes
  // CHECK-NOT: gpuatomic.match
  // CHECK: gpuatomic.shuffle
  // CHECK: %[[IS_LAST:.*]] = arith.cmpi eq
  // CHECK-NEXT: scf.if %[[IS_LAST]]
  // CHECK-NEXT: gpuatomic.modify addi
  gpu.func @one_address(%total: memref<i32>, %values: memref<?xi32>) kernel {
    %i = gpu.global_id x
    %v = memref.load %values[%i] : memref<?xi32>
    %old = gpuatomic.modify addi %v, %total[] : i32, memref<i32>
    gpu.return
  }

  // CHECK-LABEL: @old_value_comes_from_a_scan
  // CHECK: scf.while
  // CHECK: %[[ISSUED:.*]] = scf.if
  // CHECK-NEXT: gpuatomic.modify addi
  // CHECK: gpuatomic.shuffle %[[ISSUED]]
  // CHECK: arith.addi
  // CHECK-NEXT: %[[OLD:.*]] = arith.select
  // CHECK-NEXT: memref.store %[[OLD]]
  gpu.func @old_value_comes_from_a_scan(%total: memref<i32>, %values: memref<?xi32>) kernel {
    %i = gpu.global_id x
    %v = memref.load %values[%i] : memref<?xi32>
    %old = gpuatomic.modify addi %v, %total[] : i32, memref<i32>
    memref.store %old, %values[%i] : memref<?xi32>
    gpu.return
  }

  // CHECK-LABEL: @scattered_loop_finds_all_its_peers
  // CHECK: gpuatomic.match
  // CHECK: gpuatomic.modify muli
  gpu.func @scattered_loop_finds_all_its_peers(%cells: memref<?xi32>, %keys: memref<?xindex>, %v: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = gpuatomic.modify muli %v, %cells[%key] : i32, memref<?xi32>
    gpu.return
  }
}
