//===- Search.h - Where loaders and drivers are looked for ------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_DISCOVERY_SEARCH_H
#define GPUATOMIC_LIB_RUNTIME_DISCOVERY_SEARCH_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace gpuatomic::detail {

/// Gives each file called `name` in the library folders, best first: those near
/// the module that holds this code, then those known when it was configured.
/// GPUATOMIC_LIBRARY_PATH replaces the folders. The system's own search is left
/// to the caller.
std::vector<std::string> findLibraries(llvm::StringRef name);

/// The value of an environment variable, or nothing if it is unset.
llvm::StringRef getVariable(const char *name);

/// Tells whether a variable is set to something other than 0.
bool isVariableOn(const char *name);

/// Tells whether the user wants the APIs' validation layers.
inline bool wantsValidation() { return isVariableOn("GPUATOMIC_VALIDATE"); }

/// Sets a variable while a loader that has no other interface reads it. Child
/// processes and other users of that loader must not inherit it.
class ScopedVariable {
public:
  ScopedVariable(const char *name, const std::string &value);
  ScopedVariable(const ScopedVariable &) = delete;
  ScopedVariable &operator=(const ScopedVariable &) = delete;
  ~ScopedVariable();

private:
  const char *name;
  std::optional<std::string> saved;
};

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_DISCOVERY_SEARCH_H
