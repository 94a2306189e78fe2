//===- AddressForm.h - An address as a sum of terms -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_PLANNER_ADDRESSFORM_H
#define GPUATOMIC_LIB_PLANNER_ADDRESSFORM_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <optional>
#include <vector>

namespace gpuatomic {

/// A value that addresses are computed from, and that may differ between lanes.
struct AddressInput {
  unsigned bits = 0;
  /// A guess: a subgroup's lanes agree on it.
  bool isShared = false;
};

struct AddressForm {
  /// Lanes that agree on these have the same address. That is proven.
  llvm::SmallVector<unsigned, 2> inputs;
  /// Addresses in one row differ by their offsets, in bytes, unless an index
  /// wraps around between them.
  unsigned row = 0;
  int64_t offset = 0;
  /// The part of the offset that is added before a cast, and so may wrap.
  int64_t narrowOffset = 0;
  /// A guess at a power of two that divides the address less its offset.
  uint64_t alignment = 1;
};

/// Finds the forms of one function's addresses. Each IR says how to take one of
/// its values apart.
template <typename Value>
class AddressForms {
public:
  struct Sum {
    /// A term with the factor 0 is an input, and no part of the row.
    llvm::SmallVector<std::pair<Value, uint64_t>, 2> terms;
    uint64_t constant = 0;
    bool isCast = false;
  };

  virtual ~AddressForms() = default;

  AddressForm find(Sum address) {
    constexpr unsigned maxSteps = 64;
    std::map<unsigned, uint64_t> row;
    AddressForm form;
    // The terms from this position on are under a cast.
    size_t firstNarrow = SIZE_MAX;
    for (unsigned steps = 0; !address.terms.empty(); ++steps) {
      auto [value, factor] = address.terms.pop_back_val();
      if (address.terms.size() < firstNarrow)
        firstNarrow = SIZE_MAX;
      std::optional<Sum> parts =
          steps < maxSteps && factor != 0 ? expand(value) : std::nullopt;
      if (!parts) {
        row[getNumber(value)] += factor;
        continue;
      }
      address.constant += factor * parts->constant;
      if (firstNarrow != SIZE_MAX)
        form.narrowOffset += factor * parts->constant;
      else if (parts->isCast)
        firstNarrow = address.terms.size();
      for (auto [part, own] : parts->terms)
        address.terms.push_back({part, factor * own});
    }
    form.alignment = 16;
    for (auto [number, factor] : row) {
      if (inputs[number].bits != 0)
        form.inputs.push_back(number);
      // A term with the factor 1 is taken for the start of an allocation.
      if (factor != 1)
        form.alignment = llvm::MinAlign(form.alignment, factor);
    }
    form.row = rows.try_emplace(std::move(row), rows.size()).first->second;
    form.offset = address.constant;
    return form;
  }

  std::vector<AddressInput> inputs;
  std::vector<Value> values;

protected:
  /// Gives nothing for a value that is no sum of others.
  virtual std::optional<Sum> expand(Value value) = 0;
  /// Gives 0 bits for a value that is the same in all of a workgroup.
  virtual AddressInput describe(Value value) = 0;

  /// Stands for a factor that is not a constant. It is so large that cells
  /// which it parts are never taken to be adjacent.
  uint64_t getStride(Value value, unsigned dimension = 0) {
    return (0x9e3779b9ULL * (getNumber(value) + 1) + dimension) << 12;
  }

private:
  unsigned getNumber(Value value) {
    auto [entry, isNew] = numbers.try_emplace(value, values.size());
    if (isNew) {
      values.push_back(value);
      inputs.push_back(describe(value));
    }
    return entry->second;
  }

  llvm::DenseMap<Value, unsigned> numbers;
  std::map<std::map<unsigned, uint64_t>, unsigned> rows;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_ADDRESSFORM_H
