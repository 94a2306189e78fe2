// RUN: atomic-opt %s | atomic-opt --emit-bytecode | atomic-opt | FileCheck %s

// CHECK: @preset [#gpuatomic.target<"sm_90">]
gpu.module @preset [#gpuatomic.target<"SM90">] {}
// CHECK: @changed [#gpuatomic.target<"intel-xe2", atomics = {int64.global = "native"}, f64 = false, fences_only_device = false
gpu.module @changed [#gpuatomic.target<"intel-xe2", f64 = false, fences_only_device = false, atomics = {"int64.global" = "native"}>] {}
// CHECK: @json [#gpuatomic.target<"level-zero", name = "mine", version = 14>]
gpu.module @json [#gpuatomic.target<"{\22format\22: 1, \22api\22: \22level-zero\22, \22version\22: 14, \22name\22: \22mine\22}">] {}
