//===- Image.cpp - A kernel's arguments as bytes --------------------------===//

#include "Check/Image.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SwapByteOrder.h"

#include <cstring>

using namespace llvm;

namespace gpuatomic::check {

static_assert(sys::IsLittleEndianHost, "a cell is the first bytes of its word");

/// Keeps the cells as aligned as an allocation of their own would be.
static constexpr size_t guardSize = 64;
static constexpr uint8_t guardByte = 0xa5;

Image::Image(const KernelCases &cases, Padding padding) : padding(padding) {
  for (const Outcome &outcome : cases) {
    parts.push_back({&outcome.subject, recordSize});
    recordSize += getRecordSize(outcome.subject);
  }
  size_t words = recordSize * groupSize * padding.getGroupCount();
  bytes.assign(words * sizeof(uint64_t), static_cast<uint8_t>(OpRecord::idle));

  size_t next = bytes.size() + guardSize;
  for (Part &part : parts) {
    size_t size = getByteSize(part.subject->type->element);
    part.cellsBegin = next;
    part.cellsEnd = next + threadCount * size;
    next = part.guardEnd =
        part.cellsEnd + padding.spareElements * size + guardSize;
  }
  bytes.resize(next, guardByte);
}

size_t Image::getRecordOffset(const Part &part, size_t thread) const {
  size_t row = thread + thread / groupSize * groupSize * padding.idleGroups;
  return (row * recordSize + part.firstWord) * sizeof(uint64_t);
}

std::vector<Argument> Image::getArguments(const Buffer &buffer) const {
  std::vector<Argument> arguments = {Argument::view(
      buffer, Scalar::I64,
      {groupSize * padding.getGroupCount(), static_cast<int64_t>(recordSize)})};
  for (const Part &part : parts)
    arguments.push_back(Argument::view(buffer, part.subject->type->element,
                                       {threadCount + padding.spareElements},
                                       part.cellsBegin));
  return arguments;
}

void Image::put(size_t position, const Trial &trial) {
  const Part &part = parts[position];
  for (size_t thread : seq(threadCount))
    std::memcpy(&bytes[getRecordOffset(part, thread)], trial.getRecord(thread),
                trial.recordSize * sizeof(uint64_t));
  size_t size = getByteSize(part.subject->type->cell);
  for (auto [number, cell] : enumerate(trial.cells))
    std::memcpy(&bytes[part.cellsBegin + number * size], &cell, size);
}

Trial Image::get(size_t position) const {
  const Part &part = parts[position];
  Trial trial(*part.subject);
  for (size_t thread : seq(threadCount))
    std::memcpy(trial.getRecord(thread), &bytes[getRecordOffset(part, thread)],
                trial.recordSize * sizeof(uint64_t));
  size_t size = getByteSize(part.subject->type->cell);
  for (auto [number, cell] : enumerate(trial.cells))
    std::memcpy(&cell, &bytes[part.cellsBegin + number * size], size);
  return trial;
}

bool Image::hasGuards(size_t position) const {
  auto isGuard = [&](size_t begin, size_t end) {
    return all_of(ArrayRef(bytes).slice(begin, end - begin),
                  [](uint8_t byte) { return byte == guardByte; });
  };
  const Part &part = parts[position];
  return isGuard(part.cellsBegin - guardSize, part.cellsBegin) &&
         isGuard(part.cellsEnd, part.guardEnd);
}

} // namespace gpuatomic::check
