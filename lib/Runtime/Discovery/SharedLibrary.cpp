//===- SharedLibrary.cpp - Opening loaders and drivers --------------------===//

#include "Runtime/Discovery/SharedLibrary.h"

#include "Runtime/Discovery/OlderLibstdcxx.h"
#include "Runtime/Discovery/Search.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <ios>
#include <link.h>

using namespace llvm;
using namespace gpuatomic::detail;

Expected<SharedLibrary> SharedLibrary::open(const std::string &path,
                                            int flags) {
  // Code built by GCC 13 or later expects libstdc++ to have set up `std::cerr`
  // and its kin. An older libstdc++ waits for an object of this class.
  static const std::ios_base::Init streams;
  if (void *handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | flags))
    return SharedLibrary(handle, path);
  std::string reason = dlerror();
  if (sys::path::has_parent_path(path))
    if (void *handle = openWithOlderLibstdcxx(path))
      return SharedLibrary(handle, path);
  return createStringError(reason);
}

Expected<SharedLibrary> SharedLibrary::find(StringRef name) {
  std::vector<std::string> paths = findLibraries(name);
  paths.push_back(name.str());
  std::string firstReason;
  for (const std::string &path : paths) {
    Expected<SharedLibrary> library = open(path);
    if (library)
      return library;
    std::string reason = toString(library.takeError());
    if (firstReason.empty())
      firstReason = std::move(reason);
  }
  return createStringError(firstReason);
}

bool SharedLibrary::isLoaded(const char *name) {
  return dlopen(name, RTLD_LAZY | RTLD_NOLOAD) != nullptr;
}

std::string SharedLibrary::getLoadedPath() const {
  link_map *module = nullptr;
  return dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&module)) == 0
             ? module->l_name
             : path;
}

Error SharedLibrary::preloadSibling(StringRef name) const {
  std::string sibling = (sys::path::parent_path(path) + "/" + name).str();
  if (!sys::path::has_parent_path(path) || !sys::fs::exists(sibling))
    return Error::success();
  return open(sibling).takeError();
}

void *SharedLibrary::lookUp(const char *name) const {
  return dlsym(handle, name);
}
