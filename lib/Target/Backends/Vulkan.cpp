//===- Vulkan.cpp - The back end for SPIR-V shaders -----------------------===//

#include "Target/Backend.h"

using namespace gpuatomic;

const Backend &gpuatomic::getVulkanBackend() {
  static const Backend backend = [] {
    Backend vulkan = {};
    vulkan.memoryModel.alwaysReconverges = false;
    vulkan.maxVectorElements = 4;
    vulkan.dynamicMemory = DynamicMemory::Remainder;
    vulkan.findBuiltIn = [](llvm::StringRef) { return BuiltIn(); };

    vulkan.gpu.bytesInFlight = 16;
    vulkan.gpu.widestAtomicBytes = 4;
    vulkan.gpu.hasSlowWideDivision = true;

    // Mesa's driver for CPUs runs a vector's worth of threads at once.
    vulkan.cpu.collidesInLoops = false;
    vulkan.cpu.minSavedLanes = 2;
    vulkan.cpu.nativeCopies = vulkan.cpu.loopCopies = 2;
    vulkan.cpu.residentWorkgroups = 2;
    vulkan.cpu.variantWorkgroupSize = 16;
    vulkan.cpu.logBusyThreads = 13;
    vulkan.cpu.maxLoopRounds = 65535;
    return vulkan;
  }();
  return backend;
}
