//===- OwnFolder.cpp - Where this code was loaded from --------------------===//

#include "Support/OwnFolder.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <link.h>

using namespace llvm;

std::string gpuatomic::findOwnFolder() {
  Dl_info info;
  link_map *module = nullptr;
  if (!dladdr1(reinterpret_cast<void *>(&findOwnFolder), &info,
               reinterpret_cast<void **>(&module), RTLD_DL_LINKMAP))
    return {};
  // For an executable `dli_fname` is argv[0], which need not be a path.
  StringRef file = *module->l_name ? module->l_name : "/proc/self/exe";
  SmallString<256> path;
  if (sys::fs::real_path(file, path))
    return {};
  return sys::path::parent_path(path).str();
}
