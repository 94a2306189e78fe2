//===- OlderLibstdcxx.cpp - Loading libraries built by GCC 14 -------------===//

#include "Runtime/Discovery/OlderLibstdcxx.h"

#include "Runtime/Discovery/Image.h"

#include <cstring>

using namespace llvm;
using namespace gpuatomic::detail;

/// Overwrites the name of an imported symbol with one that is no longer.
static bool renameImport(const Image &image, const Elf64_Shdr &strings,
                         StringRef from, StringLiteral to) {
  for (const Elf64_Sym &symbol : image.getEntries<Elf64_Sym>(SHT_DYNSYM)) {
    uint64_t name = strings.sh_offset + symbol.st_name;
    if (symbol.st_shndx == SHN_UNDEF && image.getString(name) == from) {
      std::memcpy(image.at<char>(name), to.data(), to.size() + 1);
      return true;
    }
  }
  return false;
}

/// Makes the needed symbol version `from` stand for `to`, also a needed one.
static bool aliasVersion(const Image &image, const Elf64_Shdr &needs,
                         const Elf64_Shdr &strings, StringRef from,
                         StringRef to) {
  Elf64_Vernaux *newer = nullptr;
  Elf64_Vernaux *older = nullptr;
  uint64_t fileOffset = needs.sh_offset;
  while (const auto *file = image.at<Elf64_Verneed>(fileOffset)) {
    uint64_t offset = fileOffset + file->vn_aux;
    while (auto *version = image.at<Elf64_Vernaux>(offset)) {
      StringRef name = image.getString(strings.sh_offset + version->vna_name);
      if (name == from)
        newer = version;
      if (name == to)
        older = version;
      if (version->vna_next == 0)
        break;
      offset += version->vna_next;
    }
    if (file->vn_next == 0)
      break;
    fileOffset += file->vn_next;
  }
  if (!newer || !older)
    return false;
  newer->vna_name = older->vna_name;
  newer->vna_hash = older->vna_hash;
  return true;
}

static bool importOlderTerminate(const Image &image) {
  const Elf64_Shdr *needs = image.findSection(SHT_GNU_verneed);
  const Elf64_Shdr *strings =
      needs ? image.getSection(needs->sh_link) : nullptr;
  return strings &&
         aliasVersion(image, *needs, *strings, "CXXABI_1.3.15",
                      "GLIBCXX_3.4") &&
         renameImport(image, *strings, "__cxa_call_terminate",
                      "_ZSt9terminatev");
}

void *gpuatomic::detail::openWithOlderLibstdcxx(const std::string &path) {
  auto file = WritableMemoryBuffer::getFile(path);
  if (!file || !importOlderTerminate(Image((*file)->getBuffer())))
    return nullptr;
  return openCopy(path, **file);
}
