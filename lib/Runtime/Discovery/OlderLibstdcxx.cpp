//===- OlderLibstdcxx.cpp - Loading libraries built by GCC 14 -------------===//

#include "Runtime/Discovery/OlderLibstdcxx.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>
#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace {
/// The bytes of an ELF file, with checked access.
class Image {
public:
  explicit Image(MutableArrayRef<char> bytes) : bytes(bytes) {}

  template <typename T>
  T *at(uint64_t offset) const {
    bool fits = offset <= bytes.size() && sizeof(T) <= bytes.size() - offset;
    return fits && offset % alignof(T) == 0
               ? reinterpret_cast<T *>(&bytes[offset])
               : nullptr;
  }

  StringRef getString(uint64_t offset) const {
    return StringRef(bytes.data(), bytes.size())
        .substr(offset)
        .take_until([](char c) { return c == 0; });
  }

  const Elf64_Shdr *getSection(unsigned index) const {
    const auto *header = at<Elf64_Ehdr>(0);
    if (!header || index >= header->e_shnum)
      return nullptr;
    return at<Elf64_Shdr>(header->e_shoff + index * sizeof(Elf64_Shdr));
  }

  const Elf64_Shdr *findSection(unsigned type) const {
    for (unsigned i = 0; const Elf64_Shdr *section = getSection(i); ++i)
      if (section->sh_type == type)
        return section;
    return nullptr;
  }

private:
  MutableArrayRef<char> bytes;
};
} // namespace

/// Overwrites the name of an imported symbol with one that is no longer.
static bool renameImport(const Image &image, const Elf64_Shdr &strings,
                         StringRef from, StringLiteral to) {
  const Elf64_Shdr *symbols = image.findSection(SHT_DYNSYM);
  for (uint64_t i = 0; symbols && i < symbols->sh_size;
       i += sizeof(Elf64_Sym)) {
    const auto *symbol = image.at<Elf64_Sym>(symbols->sh_offset + i);
    if (!symbol)
      break;
    uint64_t name = strings.sh_offset + symbol->st_name;
    if (symbol->st_shndx == SHN_UNDEF && image.getString(name) == from) {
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

  int copy = memfd_create(sys::path::filename(path).str().c_str(), MFD_CLOEXEC);
  if (copy < 0)
    return nullptr;
  raw_fd_ostream stream(copy, /*shouldClose=*/false, /*unbuffered=*/true);
  stream.write((*file)->getBufferStart(), (*file)->getBufferSize());
  bool isWritten = !stream.has_error();
  stream.clear_error();

  // The descriptor stays open: the dynamic linker knows the copy by this name,
  // which must not come to mean another file.
  std::string name = "/proc/self/fd/" + std::to_string(copy);
  void *handle =
      isWritten ? dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (!handle)
    close(copy);
  return handle;
}
