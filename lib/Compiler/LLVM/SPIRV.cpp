//===- SPIRV.cpp - From LLVM IR to SPIR-V ---------------------------------===//

#include "Compiler/LLVM/SPIRV.h"

#include "Compiler/LLVM/IR/Workarounds.h"
#include "Support/Error.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CodeGen.h"

#include <cstring>

using namespace llvm;

/// The back end's entry for other programs, and their only way to allow an
/// extension. libLLVM exports it, but its header is not installed.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" bool SPIRVTranslate(Module *module, std::string &binary,
                               std::string &error,
                               const std::vector<std::string> &extensions,
                               CodeGenOptLevel level, Triple triple);

Expected<std::vector<uint32_t>> gpuatomic::emitSPIRV(Module &module,
                                                     const Target &target) {
  // The finished module declares only those that it uses.
  const std::vector<std::string> extensions = {
      "SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float16_add",
      "SPV_EXT_shader_atomic_float_min_max", "SPV_INTEL_16bit_atomics",
      "SPV_KHR_bfloat16"};
  unsigned minor = std::clamp(target.version, 10U, 16U) - 10;
  Triple triple("spirv64v1." + Twine(minor) + "-unknown-unknown");
  module.setTargetTriple(triple);
  module.setDataLayout(triple.computeDataLayout());
  for_each(module, expandOverflowIntrinsics);
  for_each(module, splitFlaggedValues);
  for_each(module, foldCastPairs);
  for_each(module, pinVariableTypes);

  // The driver optimises, and knows the device.
  std::string binary, error;
  if (!SPIRVTranslate(&module, binary, error, extensions, CodeGenOptLevel::None,
                      triple))
    return makeError("LLVM's SPIR-V back end failed: " + error);
  std::vector<uint32_t> words(binary.size() / sizeof(uint32_t));
  std::memcpy(words.data(), binary.data(), words.size() * sizeof(uint32_t));
  return words;
}
