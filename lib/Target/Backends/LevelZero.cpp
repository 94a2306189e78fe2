//===- LevelZero.cpp - The back end for SPIR-V kernels --------------------===//

#include "Target/Backend.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace gpuatomic;

using Kind = BuiltIn::Kind;

static Kind findSPIRVBuiltIn(StringRef name) {
  if (name.starts_with("ocl_"))
    return name == "ocl_printf" ? Kind::Opaque : Kind::AccessesOperands;
  name.consume_front("BuiltIn");
  return StringSwitch<Kind>(name)
      .Case("LocalInvocationId", Kind::ThreadId)
      .Case("WorkgroupId", Kind::WorkgroupId)
      .Case("GlobalInvocationId", Kind::GlobalId)
      .Case("WorkgroupSize", Kind::WorkgroupSize)
      .Case("NumWorkgroups", Kind::GridSize)
      .Case("GlobalSize", Kind::GlobalSize)
      .Case("GlobalOffset", Kind::GlobalOffset)
      .Case("SubgroupLocalInvocationId", Kind::LaneId)
      .Cases({"SubgroupId", "SubgroupSize", "SubgroupMaxSize", "NumSubgroups",
              "LocalInvocationIndex"},
             Kind::SubgroupQuery)
      .Case("ControlBarrier", Kind::Collective)
      .Case("MemoryBarrier", Kind::Fence)
      .StartsWith("GroupAsync", Kind::Opaque)
      .StartsWith("GroupWait", Kind::Opaque)
      .StartsWith("Group", Kind::Collective)
      .Default(Kind::Opaque);
}

static bool isOpenCLMath(StringRef name) {
  static constexpr StringRef names =
      "abs abs_diff acos acosh acospi add_sat all any asin asinh asinpi atan "
      "atan2 atan2pi atanh atanpi bitselect cbrt ceil clamp clz copysign cos "
      "cosh cospi cross ctz degrees distance dot erf erfc exp exp10 exp2 expm1 "
      "fabs fdim floor fma fmax fmin fmod fract frexp hadd hypot ilogb "
      "isfinite isinf isnan ldexp length lgamma log log10 log1p log2 logb mad "
      "mad24 mad_hi max min mix modf mul24 mul_hi nextafter normalize popcount "
      "pow pown powr radians remainder rhadd rint rootn rotate round rsqrt "
      "select sign signbit sin sincos sinh sinpi smoothstep sqrt step sub_sat "
      "tan tanh tanpi tgamma trunc upsample";
  static constexpr StringRef families[] = {"convert_", "fast_", "half_",
                                           "native_",  "vload", "vstore"};
  return is_contained(split(names, ' '), name) ||
         any_of(families, [&](StringRef it) { return name.starts_with(it); });
}

static Kind findOpenCLBuiltIn(StringRef name) {
  if (isOpenCLMath(name))
    return Kind::AccessesOperands;
  return StringSwitch<Kind>(name)
      .Case("get_local_id", Kind::ThreadId)
      .Case("get_group_id", Kind::WorkgroupId)
      .Case("get_global_id", Kind::GlobalId)
      .Case("get_local_size", Kind::WorkgroupSize)
      .Case("get_num_groups", Kind::GridSize)
      .Case("get_global_size", Kind::GlobalSize)
      .Case("get_global_offset", Kind::GlobalOffset)
      .Case("get_sub_group_local_id", Kind::LaneId)
      .Cases({"get_sub_group_id", "get_sub_group_size", "get_num_sub_groups",
              "get_max_sub_group_size", "get_local_linear_id"},
             Kind::SubgroupQuery)
      .Cases(
          {"get_global_linear_id", "get_work_dim", "get_enqueued_local_size"},
          Kind::Opaque)
      .Case("barrier", Kind::Collective)
      .StartsWith("work_group_", Kind::Collective)
      .StartsWith("sub_group_", Kind::Collective)
      .EndsWith("_fence", Kind::Fence)
      .Default(Kind::Unknown);
}

static BuiltIn findSPIRBuiltIn(StringRef symbol) {
  // A mangled name is `_Z`, the length of the name, the name and the types.
  size_t length = symbol.size();
  bool isMangled = symbol.consume_front("_Z");
  if (isMangled && symbol.consumeInteger(10, length))
    return {};
  StringRef name = symbol.take_front(length);
  if (name.consume_front("__spirv_"))
    return {findSPIRVBuiltIn(name)};
  return {isMangled ? findOpenCLBuiltIn(name) : Kind::Unknown};
}

const Backend &gpuatomic::getLevelZeroBackend() {
  static constexpr StringRef architectures[] = {"spir64", "spirv64"};
  // The device's and the host's parts of global memory.
  static constexpr unsigned alsoGlobal[] = {5, 6};
  static const Backend backend = [] {
    Backend spir = {};
    spir.architectures = architectures;
    spir.addressSpaces = {
        /*global=*/1,  /*workgroup=*/3, /*threadPrivate=*/0,
        /*generic=*/4, /*constant=*/2,  alsoGlobal};
    spir.findBuiltIn = findSPIRBuiltIn;
    spir.globalSizeSymbol = "__spirv_BuiltInGlobalSize";
    spir.needsSPIRVWorkarounds = true;
    spir.hasUniformReductions = true;
    spir.dynamicMemory = DynamicMemory::Argument;
    spir.memoryModel.hasMovesWithSubwordExchange = true;
    spir.memoryModel.loopsOnMoves = true;
    // Intel's compiler keeps its lock there, and the partial results of a
    // reduction or a scan of the workgroup.
    spir.driverWorkgroupBytes = 64;
    spir.driverBytesPerThread = 8;

    // From Xe3, Intel's compiler may give a kernel so many registers that only
    // 512 threads fit.
    spir.gpu.variantWorkgroupSize = 512;
    spir.gpu.minSavedLanes = 4;
    // Intel's compiler makes an atomic `or` of one.
    spir.gpu.hasCheapAtomicLoads = false;
    spir.gpu.logBusyThreads = 16;

    // An OpenCL runtime runs a workgroup's threads in turn, and emulates every
    // exchange between them. One thread, whose table needs no atomics, is best.
    spir.cpu.hasCheapShuffles = false;
    spir.cpu.hasCheapBarriers = false;
    spir.cpu.collidesInLoops = false;
    spir.cpu.gainsFromCaches = false;
    spir.cpu.nativeCopies = spir.cpu.loopCopies = 2;
    spir.cpu.residentWorkgroups = 2;
    spir.cpu.variantWorkgroupSize = 1;
    spir.cpu.logBusyThreads = 13;
    return spir;
  }();
  return backend;
}
