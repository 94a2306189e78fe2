; Thread (i, j) adds a[i, j] to every element of row i of an n x n array, in f16
; and sequentially consistent, as a Julia compiler emits it.
; This is the form for an Intel GPU, whose compiler ends the process on the
; instruction that llc writes.
;
;   atomic-run examples/llvm/half-accumulate.spir.ll --grid 5,5 --block 10,10 \
;     --arg 50x50xf16=0 --arg 50x50xf16=0.5 --arg i64=50 --print 0

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @half_accumulate(ptr addrspace(1) %out, ptr addrspace(1) %a, i64 %n) {
top:
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %j = call spir_func i64 @_Z13get_global_idj(i32 1)
  %is.row = icmp ult i64 %i, %n
  %is.column = icmp ult i64 %j, %n
  %inside = and i1 %is.row, %is.column
  br i1 %inside, label %read, label %done

read:
  %row = mul i64 %i, %n
  %a.index = add i64 %row, %j
  %a.cell = getelementptr inbounds half, ptr addrspace(1) %a, i64 %a.index
  %v = load half, ptr addrspace(1) %a.cell, align 2
  br label %add

add:
  %k = phi i64 [ 0, %read ], [ %next, %add ]
  %index = add i64 %row, %k
  %cell = getelementptr inbounds half, ptr addrspace(1) %out, i64 %index
  %old = atomicrmw fadd ptr addrspace(1) %cell, half %v seq_cst, align 2
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %add, label %done

done:
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
