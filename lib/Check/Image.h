//===- Image.h - A kernel's arguments as bytes ------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_IMAGE_H
#define GPUATOMIC_LIB_CHECK_IMAGE_H

#include "Check/Trial.h"
#include "gpuatomic/Runtime/Runtime.h"

namespace gpuatomic::check {

/// Makes a launch larger than its trials, since a launch plan keeps its tuned
/// variants for large ones.
struct Padding {
  /// Each workgroup is followed by so many whose threads are all idle.
  unsigned idleGroups = 0;
  /// Each case's buffer ends in so many elements that no op addresses.
  unsigned spareElements = 0;

  /// Tells whether the case's code does nothing in an idle thread.
  static bool suits(const Case &c) {
    return !c.operation.passesMessage() &&
           (c.space == Space::Global || c.space == Space::Private);
  }
  unsigned getGroupCount() const { return groupCount * (idleGroups + 1); }
};

/// The host's copy of the one allocation that holds a kernel's arguments: the
/// records, then each case's cells, with a guard after each of them.
class Image {
public:
  Image(const KernelCases &cases, Padding padding);

  std::vector<Argument> getArguments(const Buffer &buffer) const;
  void put(size_t position, const Trial &trial);
  Trial get(size_t position) const;
  /// Tells whether the bytes on both sides of a trial's cells are as they were.
  bool hasGuards(size_t position) const;

  std::vector<uint8_t> bytes;

private:
  struct Part {
    const Case *subject;
    size_t firstWord;
    size_t cellsBegin = 0;
    size_t cellsEnd = 0;
    size_t guardEnd = 0;
  };

  size_t getRecordOffset(const Part &part, size_t thread) const;

  Padding padding;
  std::vector<Part> parts;
  size_t recordSize = 0;
};

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_IMAGE_H
