//===- Rewrites.h - The steps that finish a module --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SPIRV_REWRITES_H
#define GPUATOMIC_LIB_SPIRV_REWRITES_H

#include "SPIRV/Module.h"
#include "gpuatomic/Target/Target.h"

namespace gpuatomic::binary {

/// Turns each call to a placeholder into the instruction that it stands for,
/// and each `Location` of a Kernel module into an `Alignment`.
llvm::Error replacePlaceholders(Module &module);

/// Leaves one declaration of each type that may be declared only once.
void mergeDuplicateTypes(Module &module);

/// Removes the imports, types, constants and variables that nothing uses, with
/// their names and decorations. Each could ask for a capability in vain.
void removeUnusedGlobals(Module &module);

/// Makes the specialisation constants 0, 1 and 2 the size of a workgroup,
/// unless there are none and every entry point has a fixed size.
llvm::Error specializeWorkgroupSize(Module &module);

/// Asks for float arithmetic as it is written, as far as the target has it.
void requestStrictFloats(Module &module, const Target &target);

/// Asks that lanes meet again after a branch, if the code votes among them and
/// the target can promise it.
void requestReconvergence(Module &module, const Target &target);

/// Before SPIR-V 1.5 only a shuffle can name a lane that is not a constant, and
/// a module should need no newer version than it must.
void shuffleInPlaceOfBroadcasts(Module &module, const Target &target);

/// Sets the version, capabilities and extensions to those that are used.
llvm::Error declareRequirements(Module &module, const Target &target);

/// Lists for each entry point the variables that the module's version wants.
void rebuildInterfaces(Module &module);

} // namespace gpuatomic::binary

#endif // GPUATOMIC_LIB_SPIRV_REWRITES_H
