; RUN: atomic-run %s --device level-zero --grid 1 --block 1 --arg 2xi64=5,0 --print 0 | FileCheck %s
; RUN: sed 's/i64 8/i64 12/' %s | not atomic-compile - --target level-zero -o %t 2>&1 | FileCheck %s --check-prefix=ODD

; CHECK: 6 5
; ODD: error: '__atomic_load' is an atomic function that cannot be compiled

target triple = "spir64"

declare void @__atomic_load(i64, ptr addrspace(4), ptr addrspace(4), i32)
declare void @__atomic_store(i64, ptr addrspace(4), ptr addrspace(4), i32)
declare void @__atomic_exchange(i64, ptr addrspace(4), ptr addrspace(4), ptr addrspace(4), i32)
declare i1 @__atomic_compare_exchange(i64, ptr addrspace(4), ptr addrspace(4), ptr addrspace(4), i32, i32)

define spir_kernel void @k(ptr addrspace(1) %cells) {
  %ownA = alloca i64
  %ownB = alloca i64
  %a = addrspacecast ptr %ownA to ptr addrspace(4)
  %b = addrspacecast ptr %ownB to ptr addrspace(4)
  %first = addrspacecast ptr addrspace(1) %cells to ptr addrspace(4)
  %second = getelementptr i64, ptr addrspace(4) %first, i64 1
  call void @__atomic_load(i64 8, ptr addrspace(4) %first, ptr addrspace(4) %a, i32 2)
  store i64 7, ptr %ownB
  %ok = call i1 @__atomic_compare_exchange(i64 8, ptr addrspace(4) %first, ptr addrspace(4) %a, ptr addrspace(4) %b, i32 5, i32 0)
  call void @__atomic_store(i64 8, ptr addrspace(4) %second, ptr addrspace(4) %a, i32 3)
  store i64 6, ptr %ownB
  call void @__atomic_exchange(i64 8, ptr addrspace(4) %first, ptr addrspace(4) %b, ptr addrspace(4) %a, i32 0)
  ret void
}
