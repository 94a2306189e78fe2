; Float adds as a Julia compiler emits them for an Intel GPU. An array is a struct
; of its pointer and its sizes, passed by value, with the first index contiguous.
; llc stops on either add unless it is told to allow an extension, and has no
; fallback for a device without it.
;
;   atomic-run examples/llvm/sum.spir.ll --kernel sum --grid 1 --block 64 \
;     --arg 1xf64=0 --arg i64=1 --arg 4xf64=1,2,3,4 --arg i64=4 --print 0

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

%Vector = type { ptr addrspace(1), [1 x i64] }
%Array3 = type { ptr addrspace(1), [3 x i64] }
%Array4 = type { ptr addrspace(1), [4 x i64] }

declare spir_func i64 @_Z13get_global_idj(i32)

; x[0] += y[i]
define spir_kernel void @sum(ptr byval(%Vector) %x, ptr byval(%Vector) %y) {
top:
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %y.size = getelementptr inbounds i8, ptr %y, i64 8
  %n = load i64, ptr %y.size, align 8
  %inside = icmp ult i64 %i, %n
  br i1 %inside, label %add, label %done

add:
  %y.data = load ptr addrspace(1), ptr %y, align 8
  %y.i = getelementptr inbounds double, ptr addrspace(1) %y.data, i64 %i
  %v = load double, ptr addrspace(1) %y.i, align 8
  %x.data = load ptr addrspace(1), ptr %x, align 8
  %old = atomicrmw fadd ptr addrspace(1) %x.data, double %v syncscope("device") monotonic, align 8
  br label %done

done:
  ret void
}

; M[0, ind[id], iz] += J[f, iz, 0, id], with id along x and iz along y.
define spir_kernel void @gather_flux(ptr byval(%Array3) %M, ptr byval(%Array4) %J,
                                     ptr byval(%Vector) %ind, i64 %f) {
top:
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %iz = call spir_func i64 @_Z13get_global_idj(i32 1)
  %ind.size = getelementptr inbounds %Vector, ptr %ind, i64 0, i32 1, i64 0
  %points = load i64, ptr %ind.size, align 8
  %M.size2 = getelementptr inbounds %Array3, ptr %M, i64 0, i32 1, i64 2
  %levels = load i64, ptr %M.size2, align 8
  %is.point = icmp ult i64 %id, %points
  %is.level = icmp ult i64 %iz, %levels
  %inside = and i1 %is.point, %is.level
  br i1 %inside, label %add, label %done

add:
  %ind.data = load ptr addrspace(1), ptr %ind, align 8
  %ind.id = getelementptr inbounds i32, ptr addrspace(1) %ind.data, i64 %id
  %key = load i32, ptr addrspace(1) %ind.id, align 4
  %node = sext i32 %key to i64

  %J.size0 = getelementptr inbounds %Array4, ptr %J, i64 0, i32 1, i64 0
  %fields = load i64, ptr %J.size0, align 8
  %J.size2 = getelementptr inbounds %Array4, ptr %J, i64 0, i32 1, i64 2
  %sides = load i64, ptr %J.size2, align 8
  %J.side = mul i64 %id, %sides
  %J.plane = mul i64 %J.side, %levels
  %J.level = add i64 %J.plane, %iz
  %J.row = mul i64 %J.level, %fields
  %J.index = add i64 %J.row, %f
  %J.data = load ptr addrspace(1), ptr %J, align 8
  %J.cell = getelementptr inbounds float, ptr addrspace(1) %J.data, i64 %J.index
  %v = load float, ptr addrspace(1) %J.cell, align 4

  %M.size0 = getelementptr inbounds %Array3, ptr %M, i64 0, i32 1, i64 0
  %parts = load i64, ptr %M.size0, align 8
  %M.size1 = getelementptr inbounds %Array3, ptr %M, i64 0, i32 1, i64 1
  %nodes = load i64, ptr %M.size1, align 8
  %M.plane = mul i64 %iz, %nodes
  %M.node = add i64 %M.plane, %node
  %M.index = mul i64 %M.node, %parts
  %M.data = load ptr addrspace(1), ptr %M, align 8
  %M.cell = getelementptr inbounds float, ptr addrspace(1) %M.data, i64 %M.index
  %old = atomicrmw fadd ptr addrspace(1) %M.cell, float %v syncscope("device") monotonic, align 4
  br label %done

done:
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
