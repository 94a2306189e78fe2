//===- SecondLLVM.cpp - A driver's LLVM beside the program's --------------===//

#include "Runtime/Discovery/SecondLLVM.h"

#include "Runtime/Discovery/Image.h"
#include "Runtime/Discovery/SharedLibrary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <link.h>

using namespace llvm;
using namespace gpuatomic::detail;

static bool isLLVM(StringRef path) {
  return sys::path::filename(path).starts_with("libLLVM");
}

static std::vector<std::string> findLoadedLLVMs() {
  std::vector<std::string> paths;
  auto visit = [](dl_phdr_info *module, size_t, void *found) {
    if (isLLVM(module->dlpi_name))
      static_cast<decltype(paths) *>(found)->emplace_back(module->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(visit, &paths);
  return paths;
}

/// Reads one of the names that the dynamic linker uses.
static StringRef getName(const Image &image, uint64_t offset) {
  const Elf64_Shdr *symbols = image.findSection(SHT_DYNSYM);
  const Elf64_Shdr *strings =
      symbols ? image.getSection(symbols->sh_link) : nullptr;
  return strings ? image.getString(strings->sh_offset + offset) : "";
}

/// The libraries that `image` needs, that lie in `folder` and are not loaded.
static std::vector<std::string> findSiblings(const Image &image,
                                             StringRef folder) {
  std::vector<std::string> paths;
  for (const Elf64_Dyn &entry : image.getEntries<Elf64_Dyn>(SHT_DYNAMIC)) {
    if (entry.d_tag != DT_NEEDED)
      continue;
    std::string name = getName(image, entry.d_un.d_val).str();
    std::string path = (folder + "/" + name).str();
    if (sys::fs::exists(path) && !SharedLibrary::isLoaded(name.c_str()))
      paths.push_back(path);
  }
  return paths;
}

static bool hasUniqueSymbol(const std::string &library, StringRef name) {
  void *handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (!handle)
    return false;
  void *address = dlsym(handle, name.str().c_str());
  Dl_info info;
  void *symbol = nullptr;
  bool isUnique = address && dladdr1(address, &info, &symbol, RTLD_DL_SYMENT) &&
                  symbol &&
                  ELF64_ST_BIND(static_cast<Elf64_Sym *>(symbol)->st_info) ==
                      STB_GNU_UNIQUE;
  dlclose(handle);
  return isUnique;
}

/// Makes ordinary symbols of those that `image` would share with one of the
/// `others`, and tells whether there were any.
static bool unshareSymbols(const Image &image, ArrayRef<std::string> others) {
  bool hasChanged = false;
  for (Elf64_Sym &symbol : image.getEntries<Elf64_Sym>(SHT_DYNSYM)) {
    auto isShared = [&](const std::string &other) {
      return hasUniqueSymbol(other, getName(image, symbol.st_name));
    };
    if (ELF64_ST_BIND(symbol.st_info) != STB_GNU_UNIQUE ||
        none_of(others, isShared))
      continue;
    symbol.st_info = ELF64_ST_INFO(STB_GLOBAL, ELF64_ST_TYPE(symbol.st_info));
    hasChanged = true;
  }
  return hasChanged;
}

static Error loadApart(const std::string &path, ArrayRef<std::string> others) {
  auto file = WritableMemoryBuffer::getFile(path);
  if (!file)
    return createFileError(path, file.getError());
  Image image((*file)->getBuffer());
  if (!unshareSymbols(image, others))
    return Error::success();
  for (const std::string &sibling :
       findSiblings(image, sys::path::parent_path(path)))
    if (Error error = SharedLibrary::open(sibling).takeError())
      return error;
  if (!openCopy(path, **file))
    return createStringError(path + " cannot be loaded beside " +
                             others.front());
  return Error::success();
}

Error gpuatomic::detail::keepLLVMsApart(StringRef driver) {
  std::vector<std::string> others = findLoadedLLVMs();
  if (others.empty())
    return Error::success();
  auto file = WritableMemoryBuffer::getFile(driver);
  if (!file)
    return createFileError(driver, file.getError());
  std::vector<std::string> siblings =
      findSiblings(Image((*file)->getBuffer()), sys::path::parent_path(driver));
  auto own = find_if(siblings, isLLVM);
  return own == siblings.end() ? Error::success() : loadApart(*own, others);
}
