; RUN: atomic-compile %s --target intel-xe-lp -O0 --emit llvm -o - | FileCheck %s
; RUN: atomic-compile %s --target intel-xe-lp --emit spirv -o %t.spv

target triple = "spirv64-unknown-unknown"

; CHECK: @bytes = internal addrspace(3) global { [7 x i8], [1 x i8] } undef, align 4
@bytes = internal addrspace(3) global [7 x i8] undef, align 1
; CHECK: @count = addrspace(1) global { i16, [2 x i8] } { i16 9, [2 x i8] zeroinitializer }, align 4
@count = addrspace(1) global i16 9, align 2
; CHECK: @untouched = internal addrspace(3) global [7 x i8] undef, align 1
@untouched = internal addrspace(3) global [7 x i8] undef, align 1

define spir_kernel void @k(i64 %i, i32 %choice) {
  ; CHECK: %own = alloca { [3 x i8], [1 x i8] }, align 4
  %own = alloca [3 x i8], align 1
  %cell = getelementptr i8, ptr addrspace(3) @bytes, i64 %i
  %shared = addrspacecast ptr addrspace(3) %cell to ptr addrspace(4)
  %private = addrspacecast ptr %own to ptr addrspace(4)
  %pick = icmp eq i32 %choice, 0
  %either = select i1 %pick, ptr addrspace(4) %shared, ptr addrspace(4) %private
  %old = atomicrmw or ptr addrspace(4) %either, i8 1 monotonic
  atomicrmw add ptr addrspace(1) @count, i16 1 monotonic
  store i8 %old, ptr addrspace(3) @untouched
  ret void
}
