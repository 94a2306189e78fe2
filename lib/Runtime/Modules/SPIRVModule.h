//===- SPIRVModule.h - A light view of SPIR-V code --------------*- C++ -*-===//
//
// Code on its way to a driver is read without SPIRV-Tools, which a machine that
// only runs bundles lacks. Reading is no validation.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_RUNTIME_MODULES_SPIRVMODULE_H
#define GPUATOMIC_LIB_RUNTIME_MODULES_SPIRVMODULE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/Error.h"

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>
#include <vector>

namespace gpuatomic::detail {

using SPIRVWords = llvm::ArrayRef<llvm::support::ulittle32_t>;

struct SPIRVInstruction {
  /// A word, counting the opcode's as 0. Past the end it is 0, which is no id.
  uint32_t operator[](size_t index) const {
    return index < words.size() ? words[index].value() : 0;
  }
  spv::Op getOp() const {
    return static_cast<spv::Op>(words[0] & spv::OpCodeMask);
  }
  /// The id that it defines, or 0.
  uint32_t getResult() const;

  SPIRVWords words;
  /// The function that it is part of, or 0.
  uint32_t function = 0;
};

/// Refers to the code that it was read from.
struct SPIRVModule {
  static llvm::Expected<SPIRVModule> read(llvm::StringRef code);

  unsigned getMinorVersion() const { return header[1] >> 8 & 0xff; }
  /// Gives null if there is none of that name.
  const SPIRVInstruction *findEntryPoint(llvm::StringRef name) const;

  SPIRVWords header;
  std::vector<SPIRVInstruction> instructions;
};

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_MODULES_SPIRVMODULE_H
