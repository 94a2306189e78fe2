// RUN: atomic-compile %s --target sm_90 --emit ptx -o - | FileCheck %s

// A generic address in `st.local` faults on the device.
// CHECK: __local_depot
// CHECK-NOT: cvta.local
// CHECK: st.local
// CHECK: ld.local
!scratch = memref<8xi32, #gpu.address_space<private>>
gpu.module @kernels {
  gpu.func @pick(%data: memref<?xi32>) private(%scratch: !scratch) kernel {
    %thread = gpu.thread_id x
    %group = gpu.block_id x
    %stored = memref.load %data[%thread] : memref<?xi32>
    memref.store %stored, %scratch[%thread] : !scratch
    %picked = memref.load %scratch[%group] : !scratch
    memref.store %picked, %data[%thread] : memref<?xi32>
    gpu.return
  }
}
