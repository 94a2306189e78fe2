//===- CUDA.cpp - The back end for PTX ------------------------------------===//

#include "Target/Backend.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace gpuatomic;

using Kind = BuiltIn::Kind;

static BuiltIn findSpecialRegister(StringRef name) {
  auto [stem, axis] = name.split('.');
  BuiltIn builtIn = {StringSwitch<Kind>(stem)
                         .Case("tid", Kind::ThreadId)
                         .Case("ctaid", Kind::WorkgroupId)
                         .Case("ntid", Kind::WorkgroupSize)
                         .Case("nctaid", Kind::GridSize)
                         .Case("laneid", Kind::LaneId)
                         .Case("lanemask", Kind::SubgroupQuery)
                         .Case("warpsize", Kind::Pure)
                         .Default(Kind::Opaque)};
  if (!builtIn.isLaunchQuery())
    return builtIn;
  if (axis != "x" && axis != "y" && axis != "z")
    return {Kind::Opaque};
  builtIn.dimension = axis.front() - 'x';
  return builtIn;
}

static BuiltIn findIntrinsic(StringRef name) {
  if (name.consume_front("read.ptx.sreg."))
    return findSpecialRegister(name);
  if (name.contains("fence") || name.contains("membar") ||
      name == "memory.barrier" || name.starts_with("barrier.cluster"))
    return {Kind::Fence};
  static constexpr StringRef collectives[] = {
      "barrier.cta.sync.aligned.all",
      "barrier.cta.sync.all",
      "barrier.cta.red.and.aligned.all",
      "barrier.cta.red.or.aligned.all",
      "barrier.cta.red.popc.aligned.all",
      "barrier0",
      "bar.warp.sync",
      "shfl.",
      "vote.",
      "match.",
      "redux."};
  if (any_of(collectives, [&](StringRef it) { return name.starts_with(it); }))
    return {Kind::Collective};
  static constexpr StringRef arithmetic[] = {
      "add",  "bitcast", "ceil",  "cos",   "d2",   "div",      "ex2",
      "f2",   "fabs",    "ff2",   "floor", "fma",  "fmax",     "fmin",
      "i2",   "idp",     "lg2",   "ll2",   "lohi", "mul",      "prmt",
      "rcp",  "reflect", "round", "rsqrt", "sad",  "saturate", "sin",
      "sqrt", "trunc",   "ui2",   "ull2"};
  if (any_of(arithmetic, [&](StringRef it) { return name.starts_with(it); }))
    return {Kind::Pure};
  static constexpr StringRef unordered[] = {
      "activemask", "cp.async", "isspacep", "ldg.",      "ldmatrix",
      "ldu.",       "mapa",     "mma.",     "nanosleep", "stmatrix",
      "suld.",      "sust.",    "tex.",     "tld4.",     "wmma."};
  bool isUnordered =
      any_of(unordered, [&](StringRef it) { return name.starts_with(it); });
  return {isUnordered ? Kind::Opaque : Kind::Unknown};
}

static BuiltIn findCUDABuiltIn(StringRef symbol) {
  // MLIR's ops are named as the intrinsics, without `llvm.`.
  if (symbol.consume_front("llvm.nvvm.") || symbol.consume_front("nvvm."))
    return findIntrinsic(symbol);
  if (symbol.starts_with("__nv_") || symbol.starts_with("__nvvm_reflect"))
    return {Kind::AccessesOperands};
  return {StringSwitch<Kind>(symbol)
              .Case("__assertfail", Kind::Abort)
              .Case("vprintf", Kind::Opaque)
              .Default(Kind::Unknown)};
}

const Backend &gpuatomic::getCUDABackend() {
  static constexpr StringRef architectures[] = {"nvptx64"};
  static constexpr StringRef ownDialects[] = {"llvm", "nvvm"};
  static const Backend backend = [] {
    Backend cuda = {};
    cuda.architectures = architectures;
    cuda.addressSpaces = {/*global=*/1,        /*workgroup=*/3,
                          /*threadPrivate=*/5,
                          /*generic=*/0,       /*constant=*/4,
                          /*alsoGlobal=*/{},   /*cluster=*/7};
    cuda.memoryModel.hasPrivateAtomics = false;
    cuda.memoryModel.hasSubwordMoves = true;
    cuda.memoryModel.needsTrailingSeqCstFence = false;
    cuda.memoryModel.atomicWorkgroupStoresSince = 70;
    cuda.memoryModel.reachesOtherWorkgroups = true;
    cuda.memoryModel.clusterScopeSince = 90;
    cuda.memoryModel.laneOpsKeepProgress = true;
    cuda.findBuiltIn = findCUDABuiltIn;
    cuda.threadBoundAttribute = "nvvm.maxntid";
    cuda.takesAttributions = true;
    cuda.ownDialects = ownDialects;
    cuda.fixedSubgroupSize = 32;
    cuda.canAbort = true;
    cuda.hasPairedArithmetic = true;
    cuda.gpu.widestVector = 8;
    cuda.gpu.assemblerCombines = true;
    return cuda;
  }();
  return backend;
}
