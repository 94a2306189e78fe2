; One helper adds through generic pointers with SPIR-V's built-ins, as a SYCL
; compiler emits it. The kernel calls it on global memory and then on workgroup
; memory. This is the form for an Intel GPU.
;
;   atomic-run examples/llvm/generic-pointer.spir.ll --grid 4 --block 64 \
;     --arg 5xi32=0 --arg 5xf32=0 --print 0 --print 1

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

@count = internal addrspace(3) global i32 undef, align 4
@weight = internal addrspace(3) global float undef, align 4

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func i64 @_Z12get_group_idj(i32)
declare spir_func void @_Z7barrierj(i32) convergent
declare spir_func i32 @_Z18__spirv_AtomicIAddPU3AS4iN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEi(ptr addrspace(4), i32, i32, i32)
declare spir_func float @_Z21__spirv_AtomicFAddEXTPU3AS4fN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEf(ptr addrspace(4), i32, i32, float)

; Scope 1 is the device. Semantics 896 names every memory, and no order.
define linkonce_odr spir_func void @record(ptr addrspace(4) %count, ptr addrspace(4) %weight) noinline {
  %old.count = call spir_func i32 @_Z18__spirv_AtomicIAddPU3AS4iN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEi(ptr addrspace(4) %count, i32 1, i32 896, i32 1)
  %old.weight = call spir_func float @_Z21__spirv_AtomicFAddEXTPU3AS4fN5__spv5Scope4FlagENS1_19MemorySemanticsMask4FlagEf(ptr addrspace(4) %weight, i32 1, i32 896, float 0.5)
  ret void
}

define spir_kernel void @generic_pointer(ptr addrspace(1) %counts, ptr addrspace(1) %weights) {
entry:
  %thread = call spir_func i64 @_Z12get_local_idj(i32 0)
  %is.first = icmp eq i64 %thread, 0
  br i1 %is.first, label %clear, label %add

clear:
  store i32 0, ptr addrspace(3) @count, align 4
  store float 0.0, ptr addrspace(3) @weight, align 4
  br label %add

add:
  call spir_func void @_Z7barrierj(i32 1)
  %global.count = addrspacecast ptr addrspace(1) %counts to ptr addrspace(4)
  %global.weight = addrspacecast ptr addrspace(1) %weights to ptr addrspace(4)
  call spir_func void @record(ptr addrspace(4) %global.count, ptr addrspace(4) %global.weight)
  %shared.count = addrspacecast ptr addrspace(3) @count to ptr addrspace(4)
  %shared.weight = addrspacecast ptr addrspace(3) @weight to ptr addrspace(4)
  call spir_func void @record(ptr addrspace(4) %shared.count, ptr addrspace(4) %shared.weight)
  call spir_func void @_Z7barrierj(i32 1)
  br i1 %is.first, label %publish, label %done

publish:
  %group = call spir_func i64 @_Z12get_group_idj(i32 0)
  %index = add i64 %group, 1
  %group.count = load i32, ptr addrspace(3) @count, align 4
  %count.cell = getelementptr inbounds i32, ptr addrspace(1) %counts, i64 %index
  store i32 %group.count, ptr addrspace(1) %count.cell, align 4
  %group.weight = load float, ptr addrspace(3) @weight, align 4
  %weight.cell = getelementptr inbounds float, ptr addrspace(1) %weights, i64 %index
  store float %group.weight, ptr addrspace(1) %weight.cell, align 4
  br label %done

done:
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
