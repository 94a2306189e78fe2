//===- Target.cpp - What a device can do, as data -------------------------===//

#include "gpuatomic/Target/Target.h"

#include "Support/Error.h"
#include "Target/Instructions.h"
#include "Target/Names.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;

StringRef gpuatomic::getName(Api api) { return apiNames[size_t(api)]; }
StringRef gpuatomic::getName(Scalar type) { return scalarNames[size_t(type)]; }
StringRef gpuatomic::getName(Memory memory) {
  return memoryNames[size_t(memory)];
}

std::optional<Scalar> gpuatomic::parseScalar(StringRef name) {
  const StringRef *found = find(scalarNames, name);
  if (found == std::end(scalarNames))
    return std::nullopt;
  return Scalar(found - scalarNames);
}

unsigned gpuatomic::getByteSize(Scalar type) {
  switch (type) {
  case Scalar::I1:
  case Scalar::I8:
    return 1;
  case Scalar::I16:
  case Scalar::F16:
  case Scalar::BF16:
    return 2;
  case Scalar::I32:
  case Scalar::F32:
    return 4;
  case Scalar::I64:
  case Scalar::F64:
  case Scalar::ComplexF32:
    return 8;
  case Scalar::ComplexF64:
    return 16;
  }
  llvm_unreachable("unknown scalar type");
}

Support Target::getSupport(const Instruction &instruction) const {
  auto found = atomics.find(instruction);
  return found == atomics.end() ? Support::Absent : found->second;
}

/// `erase_if` for the standard maps and sets.
template <typename Container, typename Predicate>
static void removeIf(Container &container, Predicate predicate) {
  for (auto it = container.begin(); it != container.end();)
    it = predicate(*it) ? container.erase(it) : std::next(it);
}

void Target::sanitize() {
  auto lacks = [&](Scalar type) {
    return (type == Scalar::F16 && !hasF16) || (type == Scalar::F64 && !hasF64);
  };
  removeIf(keepsSubnormals, lacks);
  removeIf(keepsSpecialValues, lacks);
  removeIf(roundsToNearest, lacks);
  removeIf(atomics, [&](const auto &entry) {
    return entry.second == Support::Absent || lacks(entry.first.type);
  });
  removeIf(flushingAtomics, [&](const Instruction &add) { return !has(add); });
}

Error Target::replaceAtomics(StringRef list) {
  if (list.trim().equals_insensitive("none")) {
    removeIf(atomics, [](const auto &entry) {
      return entry.first.operation != Instruction::Operation::Int64;
    });
    sanitize();
    return Error::success();
  }

  SmallVector<StringRef> names;
  list.split(names, ',');
  std::map<Instruction, Support> listed;
  for (StringRef entry : names) {
    entry = entry.trim();
    if (entry.empty() || entry.equals_insensitive("none"))
      return makeError("expected either 'none' or a list of instructions, such "
                       "as 'int64,add.f32.global'");
    Expected<std::vector<Instruction>> named = parseInstruction(entry, *this);
    if (!named)
      return named.takeError();
    for (const Instruction &instruction : *named)
      listed[instruction] =
          has(instruction) ? getSupport(instruction) : Support::Native;
  }
  atomics = std::move(listed);
  // Which PTX adds flush is a fact of the instruction set, not of one device.
  if (api == Api::CUDA)
    flushingAtomics.merge(getCUDATarget(version).flushingAtomics);
  sanitize();
  return Error::success();
}
