; RUN: atomic-compile %s --target sm_90 --assume-disjoint --explain -o %t.gab 2>&1 | FileCheck %s --implicit-check-not=variant

target triple = "nvptx64-nvidia-cuda"

; The host may have stored a pointer to the total in the table.
; CHECK: a later access through another pointer may reach the cell
define ptx_kernel void @reads_back(ptr captures(none) %total, ptr %table) {
  atomicrmw add ptr %total, i32 1 monotonic
  %pointer = load ptr, ptr %table
  store i32 0, ptr %pointer
  ret void
}
