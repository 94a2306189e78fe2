//===- BuiltIns.h - What the calls of an LLVM module do ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_BUILTINS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_BUILTINS_H

#include "Target/Backend.h"
#include "llvm/IR/Instructions.h"

namespace gpuatomic {

/// The back end of the module's triple, which must have one.
const Backend &getBackend(const llvm::Module &module);

/// Classifies a call that is no atomic. That of a function with a body is
/// unknown. A launch query comes with its dimension, or else is opaque.
BuiltIn getBuiltIn(const llvm::CallBase &call);

/// Tells whether `value` is one of SPIR-V's built-ins in the form of a
/// variable.
bool isBuiltInVariable(const llvm::Value *value);
/// Rewrites the loads of those that describe the launch as calls.
void callBuiltInVariables(llvm::Function &function);

/// Declares a function that gives an i64 for a dimension.
llvm::FunctionCallee declareLaunchQuery(llvm::Module &module,
                                        llvm::StringRef symbol);

/// Replaces each launch query for which `get` gives a value, of any width.
void replaceLaunchQueries(
    llvm::Function &function,
    llvm::function_ref<llvm::Value *(BuiltIn::Kind, unsigned dimension)> get);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_BUILTINS_H
