//===- Traits.h - What follows from a target's API --------------*- C++ -*-===//
//
// Rules that no device can change, and so that no target file has a key for.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_TARGET_TRAITS_H
#define GPUATOMIC_LIB_TARGET_TRAITS_H

#include "gpuatomic/Target/Target.h"

namespace gpuatomic {

/// PTX leaves an atomic on a thread's own memory undefined.
inline bool hasPrivateAtomics(const Target &target) {
  return target.api != Api::CUDA;
}

/// Tells whether 8- and 16-bit atomic loads and stores are instructions.
inline bool hasSubwordMoves(const Target &target) {
  return target.api == Api::CUDA;
}

/// Before sm_70, an atomic on shared memory is not atomic against a store.
inline bool hasAtomicWorkgroupStores(const Target &target) {
  return target.api != Api::CUDA || target.version >= 70;
}

/// PTX orders seq_cst accesses by their leading fences alone.
inline bool needsTrailingSeqCstFence(const Target &target) {
  return target.api != Api::CUDA;
}

/// Tells whether the lanes that a branch parts run together again after it. PTX
/// names the lanes to wait for, and Level Zero's devices run a subgroup as one
/// SIMD thread. Vulkan promises it only on request.
inline bool lanesMeetAgain(const Target &target) {
  return target.api != Api::Vulkan || target.subgroup.maximalReconvergence;
}

/// Such a device runs the threads of a workgroup in turn, and has to emulate
/// every exchange between them.
inline bool isOpenCLOnCPU(const Target &target) {
  return target.isCPU && target.api == Api::LevelZero;
}

/// On Vulkan each argument takes a slot of the push constants. If the slots do
/// not fit, the push constants hold the address of a buffer of them.
inline constexpr unsigned argumentSlotBytes = 8;
inline bool pushesArguments(const Target &target, size_t count) {
  return count * argumentSlotBytes <= target.argumentBytes;
}

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TARGET_TRAITS_H
