; A Monte Carlo walk that counts events in 64-bit counters, as an OpenMP or SYCL
; compiler emits it when it takes them not to be lock-free. The add is a call to
; a library that no device has, on a pointer cast to address space 0.
;
;   atomic-run examples/llvm/tallies.spir.ll --grid 16 --block 64 \
;     --arg 3xi64=0 --arg i64=1000 --arg i32=7 --print 0

target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func i64 @__atomic_fetch_add_8(ptr, i64, i32)

define spir_kernel void @tallies(ptr addrspace(1) %events, i64 %particles, i32 %seed) {
entry:
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %particle = trunc i64 %i to i32
  %stream = add i32 %particle, %seed
  %start = mul i32 %stream, u0x9E3779B9
  %inside = icmp ult i64 %i, %particles
  br i1 %inside, label %collide, label %done

collide:
  %state = phi i32 [ %start, %entry ], [ %random, %collide ]
  %before = phi i32 [ 0, %entry ], [ %collisions, %collide ]
  %a.shifted = shl i32 %state, 13
  %a = xor i32 %state, %a.shifted
  %b.shifted = lshr i32 %a, 17
  %b = xor i32 %a, %b.shifted
  %c.shifted = shl i32 %b, 5
  %random = xor i32 %b, %c.shifted
  %draw = lshr i32 %random, 29
  %event = call i32 @llvm.umin.i32(i32 %draw, i32 2)
  %index = zext i32 %event to i64
  %counter = getelementptr inbounds i64, ptr addrspace(1) %events, i64 %index
  %plain = addrspacecast ptr addrspace(1) %counter to ptr
  %old = call spir_func i64 @__atomic_fetch_add_8(ptr %plain, i64 1, i32 0)
  %collisions = add i32 %before, 1
  %scattered = icmp eq i32 %event, 2
  %has.time = icmp ult i32 %collisions, 64
  %goes.on = and i1 %scattered, %has.time
  br i1 %goes.on, label %collide, label %done

done:
  ret void
}

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
