; Thread (i, j) adds a[i, j] to every element of row i of an n x n array, in f16
; and sequentially consistent, as a Julia compiler emits it.
; For NVIDIA, llc drops the order and the scope.
;
;   atomic-run examples/llvm/half-accumulate.nvptx.ll --device cuda --grid 5,5 --block 10,10 \
;     --arg 50x50xf16=0 --arg 50x50xf16=0.5 --arg i64=50 --print 0

target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define void @half_accumulate(ptr addrspace(1) %out, ptr addrspace(1) %a, i64 %n) {
top:
  %block.x = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size.x = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread.x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first.x = mul i32 %block.x, %size.x
  %global.x = add i32 %first.x, %thread.x
  %i = zext i32 %global.x to i64
  %block.y = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  %size.y = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  %thread.y = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %first.y = mul i32 %block.y, %size.y
  %global.y = add i32 %first.y, %thread.y
  %j = zext i32 %global.y to i64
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

!nvvm.annotations = !{!0}
!0 = !{ptr @half_accumulate, !"kernel", i32 1}
