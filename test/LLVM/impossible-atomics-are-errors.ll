; RUN: not atomic-compile %s --target intel-xe-hpc --emit llvm -o %t 2>&1 | FileCheck %s

target triple = "spirv64-unknown-unknown"

declare void @__atomic_load(i64, ptr, ptr, i32)
declare i64 @__atomic_fetch_add_8(ptr addrspace(1), i32, i32)

define spir_func void @_Z5tallyPi(ptr addrspace(1) %p, ptr addrspace(2) %constant, ptr %own) {
  ; CHECK: .ll:[[@LINE+1]]:3: error: an atomic on i256 needs 256-bit atomics{{.*}} (in function 'tally(int*)')
  atomicrmw add ptr addrspace(1) %p, i256 1 monotonic
  ; CHECK: .ll:[[@LINE+1]]:3: error: this atomic is on 4 bytes but is aligned to 2
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic, align 2
  ; CHECK: .ll:[[@LINE+1]]:3: error: the sync scope 'planet' is unknown
  fence syncscope("planet") acquire
  ; CHECK: .ll:[[@LINE+1]]:3: error: this atomic is in address space 2
  atomicrmw add ptr addrspace(2) %constant, i32 1 monotonic
  %wrong = addrspacecast ptr addrspace(1) %p to ptr addrspace(3)
  ; CHECK: .ll:[[@LINE+1]]:3: error: the pointer of this atomic is cast from global to workgroup memory
  atomicrmw add ptr addrspace(3) %wrong, i32 1 monotonic
  ; CHECK: .ll:[[@LINE+1]]:3: error: '__atomic_load' is an atomic function that cannot be compiled
  call void @__atomic_load(i64 24, ptr %own, ptr %own, i32 0)
  ; CHECK: .ll:[[@LINE+1]]:3: error: '__atomic_fetch_add_8' is called with other types than it takes
  call i64 @__atomic_fetch_add_8(ptr addrspace(1) %p, i32 1, i32 0)
  ret void
}
