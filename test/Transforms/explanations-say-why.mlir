// RUN: atomic-opt %s --gpuatomic-explain=target=sm_80 --verify-diagnostics -o /dev/null

gpu.module @kernels {
  gpu.func @strategies(%p: !llvm.ptr<1>, %byte: i8, %x: f32, %b: bf16) kernel {
    // expected-remark-re @+1 {{addf f32, global: native add. Every thread adds to one address{{.*}}--reassociate would combine them first}}
    %0 = gpuatomic.modify addf %x, %p : f32, !llvm.ptr<1>
    // expected-remark-re @+1 {{addf bf16, global: compare-exchange loop{{.*}}sm_80 has no add.bf16.global}}
    %1 = gpuatomic.modify addf %b, %p : bf16, !llvm.ptr<1>
    // expected-remark-re @+1 {{addi i8, global: masked word loop{{.*}}--assume-relaxed would combine them first}}
    %2 = gpuatomic.modify addi %byte, %p order(acq_rel) : i8, !llvm.ptr<1>
    // expected-remark @+1 {{maxnumf f32, global: integer atomic on the bits}}
    %3 = gpuatomic.modify maxnumf %x, %p : f32, !llvm.ptr<1>
    gpu.return
  }

  gpu.func @optimised(%bins: memref<?xi32>, %keys: memref<?xindex>, %weight: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    // expected-remark @+1 {{private copies in workgroup memory}}
    %old = gpuatomic.modify addi %weight, %bins[%key] : i32, memref<?xi32>
    gpu.return
  }

  gpu.func @hindered(%bins: memref<?xi32>, %k: index, %v: i32) kernel {
    // expected-remark @+1 {{because the kernel also accesses the buffer in another way}}
    %old = gpuatomic.modify addi %v, %bins[%k] : i32, memref<?xi32>
    %seen = memref.load %bins[%k] : memref<?xi32>
    gpu.return
  }

  gpu.func @may_overlap(%total: memref<i32>, %values: memref<?xi32>, %n: index) kernel {
    scf.for %i = %n to %n step %n {
      %v = memref.load %values[%i] : memref<?xi32>
      // expected-remark @+1 {{--assume-disjoint or restrict would lift that}}
      %old = gpuatomic.modify addi %v, %total[] : i32, memref<i32>
    }
    gpu.return
  }
}
