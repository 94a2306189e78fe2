; RUN: atomic-compile %s --target intel-xe-hpc -O0 --emit llvm -o - | FileCheck %s

target triple = "spirv64-unknown-unknown"

declare i32 @__atomic_fetch_or_4(ptr addrspace(1), i32, i32)
declare i32 @__spirv_AtomicXor(ptr addrspace(1), i32, i32, i32)
declare i32 @_Z25atomic_fetch_min_explicitPU3AS1VU7_Atomicjj12memory_order12memory_scope(ptr addrspace(1), i32, i32, i32)

; Scope 0 is the system, and semantics 784 seq_cst.
define spir_func void @f(ptr addrspace(1) %p, i32 %order, i32 %scope) {
  ; CHECK: __spirv_AtomicOr{{.*}}%p, i32 0, i32 784, i32 5)
  call i32 @__atomic_fetch_or_4(ptr addrspace(1) %p, i32 5, i32 %order)
  ; CHECK: __spirv_AtomicXor{{.*}}%p, i32 2, i32 784, i32 5)
  call i32 @__spirv_AtomicXor(ptr addrspace(1) %p, i32 2, i32 %order, i32 5)
  ; CHECK: __spirv_AtomicUMin{{.*}}%p, i32 0, i32 770, i32 5)
  call i32 @_Z25atomic_fetch_min_explicitPU3AS1VU7_Atomicjj12memory_order12memory_scope(ptr addrspace(1) %p, i32 5, i32 2, i32 %scope)
  ret void
}
