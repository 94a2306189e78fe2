//===- Assembly.h - SPIR-V test modules, as text ----------------*- C++ -*-===//

#ifndef GPUATOMIC_TEST_UNIT_SPIRV_ASSEMBLY_H
#define GPUATOMIC_TEST_UNIT_SPIRV_ASSEMBLY_H

#include "gpuatomic/SPIRV/Binary.h"

namespace gpuatomic::test {

/// The parts of a module with one entry point, `%main`. The scalar types, the
/// constants `%0` to `%3`, the scopes and some semantics are always declared.
struct Source {
  Source &header(llvm::StringRef text);
  Source &globals(llvm::StringRef text);
  Source &functions(llvm::StringRef text);
  Source &body(llvm::StringRef text);
  /// Defines `%cell`, which points at a `type`, and `%value` of that type.
  Source &cell(llvm::StringRef storage, llvm::StringRef type);

  /// Assembles the module for an API. It claims SPIR-V 1.6 and no capability.
  std::vector<uint32_t> assemble(Api api) const;

  std::string headerText, globalsText, functionsText, bodyText;
  /// Whether a shader declares the constants for its workgroup size.
  bool hasSizeConstants = true;
};

/// A target with every optional feature that its API can have.
Target getFullTarget(Api api);

/// Finalises and validates. Returns the disassembly, or `error: MESSAGE`.
std::string finish(const Source &source, const Target &target);

/// The operands of the instructions in `text` that have this opcode.
std::vector<std::string> getOperands(llvm::StringRef text,
                                     llvm::StringRef opcode);

} // namespace gpuatomic::test

#endif // GPUATOMIC_TEST_UNIT_SPIRV_ASSEMBLY_H
