//===- Binary.cpp - Finishing and checking SPIR-V binaries ----------------===//

#include "gpuatomic/SPIRV/Binary.h"

#include "SPIRV/Environment.h"
#include "SPIRV/Rewrites.h"
#include "SPIRV/Tools.h"
#include "Support/Error.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::binary;

Expected<std::vector<uint32_t>>
gpuatomic::finalizeSPIRV(ArrayRef<uint32_t> words, const Target &target) {
  Module module;
  if (Error error = Module::parse(words).moveInto(module))
    return error;
  if (Error error = replacePlaceholders(module))
    return error;
  if (!module.isKernel()) {
    if (Error error = specializeWorkgroupSize(module))
      return error;
    // Nothing links against a shader, and Vulkan has no Linkage capability.
    erase_if(module.annotations, [](const Inst &inst) {
      std::optional<Linkage> linkage = Linkage::match(inst);
      return linkage && !linkage->isImport;
    });
  }
  castGenericPointersAsBytes(module);
  mergeDuplicateTypes(module);
  removeUnusedGlobals(module);
  shuffleInPlaceOfBroadcasts(module, target);
  requestStrictFloats(module, target);
  requestReconvergence(module, target);
  if (Error error = declareRequirements(module, target))
    return error;
  rebuildInterfaces(module);
  return module.serialize();
}

static Expected<Target> parseAndCheck(ArrayRef<uint32_t> words,
                                      const Target &target) {
  Expected<Module> module = Module::parse(words);
  if (!module)
    return module.takeError();
  return checkEnvironment(*module, target);
}

Error gpuatomic::validateSPIRV(ArrayRef<uint32_t> words, const Target &target) {
  if (target.api == Api::CUDA)
    return makeError(target.name + " takes PTX, not SPIR-V");
  if (Error error = runValidator(words, target))
    return error;
  return parseAndCheck(words, target).takeError();
}

Target gpuatomic::getRequiredTarget(ArrayRef<uint32_t> words,
                                    const Target &target) {
  // Asking for the whole target is the safe answer for an invalid module.
  return expectedToOptional(parseAndCheck(words, target)).value_or(target);
}
