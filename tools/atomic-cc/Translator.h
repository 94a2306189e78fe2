//===- Translator.h - A step in front of icpx's translator ------*- C++ -*-===//
//
// icpx is built on another LLVM, and cannot load the plugin. When it links, it
// hands all device code to `llvm-spirv`, which it looks for by name.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_TOOLS_ATOMIC_CC_TRANSLATOR_H
#define GPUATOMIC_TOOLS_ATOMIC_CC_TRANSLATOR_H

#include "Programs.h"

namespace gpuatomic::cc {

/// The variables through which `atomic-cc` reaches the compiler's children.
inline constexpr const char *flagsVariable = "GPUATOMIC_FLAGS";
inline constexpr const char *translatorVariable = "GPUATOMIC_LLVM_SPIRV";

/// Runs the compiler from module to module, with the flags of that variable.
/// Its warnings and remarks are printed.
llvm::Expected<std::string> transform(llvm::StringRef module);

/// Stands in for `llvm-spirv`: rewrites the module that is its input, and hands
/// it on to the real one.
llvm::Error translate(Command command);

} // namespace gpuatomic::cc

#endif // GPUATOMIC_TOOLS_ATOMIC_CC_TRANSLATOR_H
