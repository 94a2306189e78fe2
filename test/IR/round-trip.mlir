// Every op, clause and type comes back from the custom form, the generic form and bytecode.

// RUN: atomic-opt %s | atomic-opt | FileCheck %s
// RUN: atomic-opt %s --mlir-print-op-generic | atomic-opt | FileCheck %s
// RUN: atomic-opt %s --emit-bytecode | atomic-opt | FileCheck %s

// CHECK-LABEL: @modify
func.func @modify(%v: f32, %m: memref<?x?xf32>, %i: index, %w: i64, %p: !llvm.ptr<1>) {
  // CHECK-NEXT: gpuatomic.modify addf %arg0, %arg1[%arg2, %arg2] : f32, memref<?x?xf32>
  %0 = gpuatomic.modify addf %v, %m[%i, %i] : f32, memref<?x?xf32>
  // CHECK-NEXT: addi %arg3, %arg4 scope(workgroup) order(acq_rel) : i64, !llvm.ptr<1>
  %1 = gpuatomic.modify addi %w, %p scope(workgroup) order(acq_rel) : i64, !llvm.ptr<1>
  // CHECK-NEXT: %arg4 fastmath<reassoc,nnan> subnormals(preserve) reproducible : f32
  %2 = gpuatomic.modify addf %v, %p fastmath<reassoc, nnan> subnormals(preserve) reproducible : f32, !llvm.ptr<1>
  return
}

// CHECK-LABEL: @clauses_in_any_order_and_defaults_left_out
func.func @clauses_in_any_order_and_defaults_left_out(%v: i32, %p: !llvm.ptr) {
  // CHECK-NEXT: %arg1 scope(system) order(seq_cst) : i32
  %0 = gpuatomic.modify addi %v, %p order(seq_cst) scope(system) : i32, !llvm.ptr
  // CHECK-NEXT: %arg1 : i32
  %1 = gpuatomic.modify addi %v, %p scope(device) order(relaxed) view(element) : i32, !llvm.ptr
  return
}

// CHECK-LABEL: @other_ops
func.func @other_ops(%a: i8, %b: i8, %m: memref<?xi8>, %i: index, %f: memref<f32>) {
  // CHECK-NEXT: gpuatomic.compare_exchange %arg0, %arg1, %arg2[%arg3] order(acq_rel) failure(acquire) : i8, memref<?xi8>
  %old, %ok = gpuatomic.compare_exchange %a, %b, %m[%i] order(acq_rel) failure(acquire) : i8, memref<?xi8>
  // CHECK-NEXT: gpuatomic.load %arg2[%arg3] order(acquire) : i8, memref<?xi8>
  %0 = gpuatomic.load %m[%i] order(acquire) : i8, memref<?xi8>
  // CHECK-NEXT: gpuatomic.store %arg0, %arg2[%arg3] scope(subgroup) order(release) : i8, memref<?xi8>
  gpuatomic.store %a, %m[%i] scope(subgroup) order(release) : i8, memref<?xi8>
  // CHECK-NEXT: gpuatomic.fence order(acq_rel)
  gpuatomic.fence scope(device) order(acq_rel)
  // CHECK-NEXT: gpuatomic.update %arg4[] order(acq_rel) reproducible : f32, memref<f32> {
  // CHECK-NEXT: ^bb0(%[[CURRENT:.*]]: f32):
  // CHECK-NEXT:   %[[NEW:.*]] = math.sqrt %[[CURRENT]]
  // CHECK-NEXT:   gpuatomic.yield %[[NEW]] : f32
  %1 = gpuatomic.update %f[] order(acq_rel) reproducible : f32, memref<f32> {
  ^bb0(%current: f32):
    %new = math.sqrt %current : f32
    gpuatomic.yield %new : f32
  }
  return
}

// CHECK-LABEL: @kinds
func.func @kinds(%n: i32, %x: f32, %p: !llvm.ptr) {
  %addi = gpuatomic.modify addi %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify addi
  %subi = gpuatomic.modify subi %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify subi
  %muli = gpuatomic.modify muli %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify muli
  %andi = gpuatomic.modify andi %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify andi
  %ori = gpuatomic.modify ori %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify ori
  %xori = gpuatomic.modify xori %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify xori
  %nandi = gpuatomic.modify nandi %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify nandi
  %mins = gpuatomic.modify mins %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify mins
  %minu = gpuatomic.modify minu %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify minu
  %maxs = gpuatomic.modify maxs %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify maxs
  %maxu = gpuatomic.modify maxu %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify maxu
  %inc_wrap = gpuatomic.modify inc_wrap %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify inc_wrap
  %dec_wrap = gpuatomic.modify dec_wrap %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify dec_wrap
  %subu_cond = gpuatomic.modify subu_cond %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify subu_cond
  %subu_sat = gpuatomic.modify subu_sat %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify subu_sat
  %assign = gpuatomic.modify assign %n, %p : i32, !llvm.ptr // CHECK-NEXT: modify assign
  %addf = gpuatomic.modify addf %x, %p : f32, !llvm.ptr // CHECK-NEXT: modify addf
  %subf = gpuatomic.modify subf %x, %p : f32, !llvm.ptr // CHECK-NEXT: modify subf
  %mulf = gpuatomic.modify mulf %x, %p : f32, !llvm.ptr // CHECK-NEXT: modify mulf
  %minimumf = gpuatomic.modify minimumf %x, %p : f32, !llvm.ptr // CHECK-NEXT: modify minimumf
  %maximumf = gpuatomic.modify maximumf %x, %p : f32, !llvm.ptr // CHECK-NEXT: modify maximumf
  %minnumf = gpuatomic.modify minnumf %x, %p : f32, !llvm.ptr // CHECK-NEXT: modify minnumf
  %maxnumf = gpuatomic.modify maxnumf %x, %p : f32, !llvm.ptr // CHECK-NEXT: modify maxnumf
  return
}

// CHECK-LABEL: @types
func.func @types(%p: !ptr.ptr<#ptr.generic_space>, %m: memref<?xf16, #gpu.address_space<workgroup>>,
                 %i: index, %z: complex<f64>) {
  // CHECK-NEXT: : index, !ptr.ptr<#ptr.generic_space>
  %0 = gpuatomic.load %p : index, !ptr.ptr<#ptr.generic_space>
  // CHECK-NEXT: : bf16, !ptr.ptr
  %1 = gpuatomic.load %p : bf16, !ptr.ptr<#ptr.generic_space>
  // CHECK-NEXT: : !llvm.ptr<1>, !ptr.ptr
  %2 = gpuatomic.load %p : !llvm.ptr<1>, !ptr.ptr<#ptr.generic_space>
  // CHECK-NEXT: : complex<f32>, !ptr.ptr
  %3 = gpuatomic.load %p : complex<f32>, !ptr.ptr<#ptr.generic_space>
  // CHECK-NEXT: : complex<f64>, !ptr.ptr
  %4 = gpuatomic.modify subf %z, %p : complex<f64>, !ptr.ptr<#ptr.generic_space>
  // CHECK-NEXT: aligned : vector<4xf16>, memref<?xf16, #gpu.address_space<workgroup>>
  %5 = gpuatomic.load %m[%i] aligned : vector<4xf16>, memref<?xf16, #gpu.address_space<workgroup>>
  return
}

// CHECK-LABEL: @what_lowering_writes
// CHECK-SAME: gpuatomic.target = #gpuatomic.target<"sm_90">
func.func @what_lowering_writes(%m: memref<f16>, %v: i32, %key: i64)
    attributes {gpuatomic.target = #gpuatomic.target<"sm_90">} {
  // CHECK-NEXT: gpuatomic.load %arg0[] space(global) view(word) : i32, memref<f16>
  %0 = gpuatomic.load %m[] space(global) view(word) : i32, memref<f16>
  // CHECK-NEXT: gpuatomic.address %arg0[] : memref<f16>
  %1 = gpuatomic.address %m[] : memref<f16>
  // CHECK-NEXT: %[[SHARED:.*]] = gpuatomic.in_space workgroup %arg0 : memref<f16>
  %shared = gpuatomic.in_space workgroup %m : memref<f16>
  // CHECK-NEXT: %[[LANES:.*]] = gpuatomic.active_lanes : i32
  %lanes = gpuatomic.active_lanes : i32
  // CHECK-NEXT: gpuatomic.ballot %[[SHARED]] among %[[LANES]] : i32
  %2 = gpuatomic.ballot %shared among %lanes : i32
  // CHECK-NEXT: gpuatomic.shuffle %arg1 from %arg1 among %[[LANES]] : i32
  %3 = gpuatomic.shuffle %v from %v among %lanes : i32
  // CHECK-NEXT: gpuatomic.match %arg2 among %[[LANES]] : i32
  %4 = gpuatomic.match %key among %lanes : i32
  return
}

// CHECK-LABEL: @clusters_and_volatile
func.func @clusters_and_volatile(%p: !llvm.ptr, %v: i32) {
  // CHECK-NEXT: gpuatomic.modify addi %arg1, %arg0 scope(cluster) volatile space(cluster) : i32, !llvm.ptr
  %0 = gpuatomic.modify addi %v, %p scope(cluster) volatile space(cluster) : i32, !llvm.ptr
  return
}
