; RUN: atomic-compile %s --target intel-xe-lp --atomics none -O0 --emit llvm -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: opt -passes=verify -disable-output %t.ll

; CHECK: target datalayout = "e-i64:64-v96:128"
; CHECK: target triple = "spir64-unknown-unknown"
target datalayout = "e-i64:64-v96:128"
target triple = "spir64-unknown-unknown"

; CHECK: @table = addrspace(2) constant [2 x i8] c"\01\02", section "own"
@table = addrspace(2) constant [2 x i8] c"\01\02", section "own"

; Each instruction of the loop has the atomic's location.
; CHECK: define spir_kernel void @k(ptr addrspace(1) noalias align 4 %cell) #0 !dbg !{{[0-9]+}} !kernel_arg_type ![[TYPES:[0-9]+]] {
; CHECK: __spirv_AtomicLoad{{.*}}, !dbg ![[LINE:[0-9]+]]
; CHECK: fadd float {{.*}}, !dbg ![[LINE]]
; CHECK: cmpxchg {{.*}}, !dbg ![[LINE]]
; CHECK: call spir_func void @elsewhere(float %{{.*}}), !own
define spir_kernel void @k(ptr addrspace(1) noalias align 4 %cell) #0 !dbg !3 !kernel_arg_type !5 {
  %old = atomicrmw fadd ptr addrspace(1) %cell, float 1.0 syncscope("device") monotonic, !dbg !DILocation(line: 12, column: 7, scope: !3)
  call spir_func void @elsewhere(float %old), !own !5
  ret void
}

declare spir_func void @elsewhere(float)

; CHECK: attributes #0 = { nounwind "own"="yes" }
attributes #0 = { nounwind "own"="yes" }

; CHECK: !opencl.ocl.version =
; CHECK: ![[TYPES]] = !{!"float*"}
; CHECK: ![[LINE]] = !DILocation(line: 12, column: 7,
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!opencl.ocl.version = !{!6}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "k.cl", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !{!"float*"}
!6 = !{i32 2, i32 0}
