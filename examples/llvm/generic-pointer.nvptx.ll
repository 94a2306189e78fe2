; One helper adds through generic pointers with SPIR-V's built-ins, as a SYCL
; compiler emits it. The kernel calls it on global memory and then on workgroup
; memory. For NVIDIA, llc leaves the built-ins unresolved.
;
;   atomic-run examples/llvm/generic-pointer.nvptx.ll --device cuda --grid 4 --block 64 \
;     --arg 5xi32=0 --arg 5xf32=0 --print 0 --print 1

target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@count = internal addrspace(3) global i32 undef, align 4
@weight = internal addrspace(3) global float undef, align 4

declare i32 @_Z18__spirv_AtomicIAddPiN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEi(ptr, i32, i32, i32)
declare float @_Z21__spirv_AtomicFAddEXTPfN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEf(ptr, i32, i32, float)

; Scope 1 is the device. Semantics 896 names every memory, and no order.
define linkonce_odr void @record(ptr %count, ptr %weight) noinline {
  %old.count = call i32 @_Z18__spirv_AtomicIAddPiN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEi(ptr %count, i32 1, i32 896, i32 1)
  %old.weight = call float @_Z21__spirv_AtomicFAddEXTPfN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEf(ptr %weight, i32 1, i32 896, float 0.5)
  ret void
}

define ptx_kernel void @generic_pointer(ptr addrspace(1) %counts, ptr addrspace(1) %weights) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is.first = icmp eq i32 %thread, 0
  br i1 %is.first, label %clear, label %add

clear:
  store i32 0, ptr addrspace(3) @count, align 4
  store float 0.0, ptr addrspace(3) @weight, align 4
  br label %add

add:
  call void @llvm.nvvm.barrier0()
  %global.count = addrspacecast ptr addrspace(1) %counts to ptr
  %global.weight = addrspacecast ptr addrspace(1) %weights to ptr
  call void @record(ptr %global.count, ptr %global.weight)
  %shared.count = addrspacecast ptr addrspace(3) @count to ptr
  %shared.weight = addrspacecast ptr addrspace(3) @weight to ptr
  call void @record(ptr %shared.count, ptr %shared.weight)
  call void @llvm.nvvm.barrier0()
  br i1 %is.first, label %publish, label %done

publish:
  %group = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %index = add i32 %group, 1
  %group.count = load i32, ptr addrspace(3) @count, align 4
  %count.cell = getelementptr inbounds i32, ptr addrspace(1) %counts, i32 %index
  store i32 %group.count, ptr addrspace(1) %count.cell, align 4
  %group.weight = load float, ptr addrspace(3) @weight, align 4
  %weight.cell = getelementptr inbounds float, ptr addrspace(1) %weights, i32 %index
  store float %group.weight, ptr addrspace(1) %weight.cell, align 4
  br label %done

done:
  ret void
}
