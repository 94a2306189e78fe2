// RUN: atomic-compile %s --target sm_90 -O0 --emit ptx -o - | FileCheck %s --implicit-check-not=host
// RUN: atomic-compile %s --target sm_90 -O0 --emit ptx --kernel second -o - | FileCheck %s --check-prefix=ONE --implicit-check-not=.entry
// RUN: not atomic-compile %s --target sm_90 --kernel secnod -o %t 2>&1 | FileCheck %s --check-prefix=MISSPELT

// Each kernel keeps its own module's helper.
// CHECK: .entry first
// CHECK: red.relaxed.gpu.global.add.u32
// CHECK: .entry second
// CHECK: red.relaxed.gpu.global.xor.b32
// ONE: .entry second
// MISSPELT: error: no kernel is named 'secnod'{{.*}}'second'
module attributes {gpu.container_module} {
  gpu.module @a {
    func.func @helper(%m: memref<i32>, %v: i32) {
      %old = gpuatomic.modify addi %v, %m[] : i32, memref<i32>
      return
    }
    gpu.func @first(%m: memref<i32>, %v: i32) kernel {
      func.call @helper(%m, %v) : (memref<i32>, i32) -> ()
      gpu.return
    }
  }

  func.func @host(%m: memref<i32>, %v: i32, %n: index) {
    gpu.launch_func @a::@first blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<i32>, %v : i32)
    return
  }

  module @nested {
    gpu.module @b {
      func.func @helper(%m: memref<i32>, %v: i32) {
        %old = gpuatomic.modify xori %v, %m[] : i32, memref<i32>
        return
      }
      gpu.func @second(%m: memref<i32>, %v: i32) kernel {
        func.call @helper(%m, %v) : (memref<i32>, i32) -> ()
        gpu.return
      }
    }
  }
}
