; RUN: not atomic-compile %s --target level-zero --kernel none -o %t 2>&1 | FileCheck %s
; RUN: atomic-compile %s --target level-zero --kernel 'Tally<float>' --emit llvm -o - | FileCheck %s --check-prefix=ONE
; RUN: atomic-compile %s --target level-zero --kernel main::Fill -o %t
; RUN: atomic-compile %s --target level-zero -o %t
; RUN: atomic-run %t --device level-zero --kernel Fill --grid 1 --block 1
; RUN: atomic-run %t --device level-zero --kernel _ZTS5TallyIfE --grid 1 --block 1

; CHECK: the choices are Tally<float>, Fill, run::lambda
; ONE: define spir_kernel void @_ZTS5TallyIfE
; ONE-NOT: define

target triple = "spir64"

define spir_kernel void @_ZTS5TallyIfE() {
  ret void
}

define spir_kernel void @_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E4Fill() {
  ret void
}

define spir_kernel void @_ZTSZ3runN4sycl3_V15queueEPiEUlNS0_7nd_itemILi1EEEE_() {
  ret void
}
