//===- Search.cpp - Where loaders and drivers are looked for --------------===//

#include "Runtime/Discovery/Search.h"

#include "Support/OwnFolder.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cstdlib>

using namespace llvm;
using namespace gpuatomic::detail;

static void addFoldersNear(StringRef own, std::vector<std::string> &folders) {
  using sys::path::filename;
  using sys::path::parent_path;
  folders.push_back(own.str());
  StringRef root = filename(own) == "bin" ? parent_path(own) : own;
  folders.push_back((root + "/lib").str());

  // A wheel lies in PREFIX/lib/pythonX.Y/site-packages, and pip puts Intel's
  // runtime in PREFIX/lib.
  for (StringRef above = own; !above.empty(); above = parent_path(above))
    if (is_contained({"site-packages", "dist-packages"}, filename(above)))
      folders.push_back(
          (parent_path(parent_path(parent_path(above))) + "/lib").str());
}

static std::vector<std::string> getLibraryFolders() {
  std::vector<std::string> folders;
  StringRef list = getVariable("GPUATOMIC_LIBRARY_PATH");
  bool isReplaced = !list.empty();
  if (!isReplaced) {
    list = GPUATOMIC_CONFIGURED_FOLDERS;
    if (std::string own = gpuatomic::findOwnFolder(); !own.empty())
      addFoldersNear(own, folders);
  }
  for (StringRef folder : split(list, ':'))
    if (!folder.empty())
      folders.push_back(folder.str());
  if (StringRef conda = getVariable("CONDA_PREFIX");
      !isReplaced && !conda.empty())
    folders.push_back((conda + "/lib").str());
  return folders;
}

std::vector<std::string> gpuatomic::detail::findLibraries(StringRef name) {
  std::vector<std::string> paths;
  for (const std::string &folder : getLibraryFolders()) {
    std::string path = (folder + "/" + name).str();
    if (!is_contained(paths, path) && sys::fs::exists(path))
      paths.push_back(std::move(path));
  }
  return paths;
}

StringRef gpuatomic::detail::getVariable(const char *name) {
  return std::getenv(name);
}

bool gpuatomic::detail::isVariableOn(const char *name) {
  StringRef value = getVariable(name);
  return !value.empty() && value != "0";
}

ScopedVariable::ScopedVariable(const char *name, const std::string &value)
    : name(name) {
  if (const char *old = std::getenv(name))
    saved = old;
  setenv(name, value.c_str(), /*overwrite=*/1);
}

ScopedVariable::~ScopedVariable() {
  if (saved)
    setenv(name, saved->c_str(), /*overwrite=*/1);
  else
    unsetenv(name);
}
