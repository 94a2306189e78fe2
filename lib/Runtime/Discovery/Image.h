//===- Image.h - Changed copies of shared libraries -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_DISCOVERY_IMAGE_H
#define GPUATOMIC_LIB_RUNTIME_DISCOVERY_IMAGE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBuffer.h"

#include <elf.h>

namespace gpuatomic::detail {

/// The bytes of an ELF file, with checked access.
class Image {
public:
  explicit Image(llvm::MutableArrayRef<char> bytes) : bytes(bytes) {}

  template <typename T>
  T *at(uint64_t offset) const {
    bool fits = offset <= bytes.size() && sizeof(T) <= bytes.size() - offset;
    return fits && offset % alignof(T) == 0
               ? reinterpret_cast<T *>(&bytes[offset])
               : nullptr;
  }

  llvm::StringRef getString(uint64_t offset) const {
    return llvm::StringRef(bytes.data(), bytes.size())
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

  /// The entries of the first section of this type that lie inside the file.
  template <typename T>
  llvm::MutableArrayRef<T> getEntries(unsigned type) const {
    const Elf64_Shdr *section = findSection(type);
    T *first = section ? at<T>(section->sh_offset) : nullptr;
    if (!first)
      return {};
    uint64_t size =
        std::min<uint64_t>(section->sh_size, bytes.size() - section->sh_offset);
    return {first, size / sizeof(T)};
  }

private:
  llvm::MutableArrayRef<char> bytes;
};

/// Loads `contents` from memory, in place of the library at `path`. The copy
/// keeps its soname, but not its `$ORIGIN`. Returns null if it does not load.
void *openCopy(llvm::StringRef path, const llvm::MemoryBuffer &contents);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_DISCOVERY_IMAGE_H
