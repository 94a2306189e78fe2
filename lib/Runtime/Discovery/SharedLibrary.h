//===- SharedLibrary.h - Opening loaders and drivers ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_DISCOVERY_SHAREDLIBRARY_H
#define GPUATOMIC_LIB_RUNTIME_DISCOVERY_SHAREDLIBRARY_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace gpuatomic::detail {

/// A library that stays open until the process ends, since drivers leave
/// threads and exit handlers behind. Its symbols do not become global.
class SharedLibrary {
public:
  /// Opens a path, or a bare name by the system's search. A path may name a
  /// library built by a newer GCC than the process's libstdc++ came with.
  /// `flags` are further ones for `dlopen`.
  static llvm::Expected<SharedLibrary> open(const std::string &path,
                                            int flags = 0);

  /// Opens the first of `findLibraries(name)` that loads, else the system's.
  static llvm::Expected<SharedLibrary> find(llvm::StringRef name);

  /// Tells whether the process already holds a library with this soname.
  static bool isLoaded(const char *name);

  /// The path or name that was asked for.
  const std::string &getPath() const { return path; }
  /// What to give `dlopen` to get this very library.
  std::string getLoadedPath() const;

  /// Sets `function` to a symbol's address, and tells whether there is one.
  template <typename Function>
  bool bind(const char *name, Function *&function) const {
    function = reinterpret_cast<Function *>(lookUp(name));
    return function != nullptr;
  }

  /// Opens the library `name` from this one's folder, if it is there, so that a
  /// later request for that soname gets it.
  llvm::Error preloadSibling(llvm::StringRef name) const;

private:
  SharedLibrary(void *handle, std::string path)
      : handle(handle), path(std::move(path)) {}
  void *lookUp(const char *name) const;

  void *handle;
  std::string path;
};

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_DISCOVERY_SHAREDLIBRARY_H
