//===- Progression.cpp - How a number changes between threads -------------===//

#include "Planner/Progression.h"

#include "llvm/Support/MathExtras.h"

using namespace gpuatomic;

/// Below this, a remainder repeats within any subgroup.
constexpr int64_t minPeriod = 16;

Progression Progression::ofConstant(int64_t value) {
  Progression result;
  result.constant = value;
  return result;
}

Progression Progression::ofIndex() {
  Progression result;
  result.stride = 1;
  return result;
}

Progression Progression::unknown() {
  Progression result;
  result.step = Step::Unknown;
  result.followsData = result.followsThread = true;
  return result;
}

Progression Progression::mix(const Progression &other) const {
  Progression result;
  result.step = isShared() && other.isShared() ? Step::Known : Step::Unknown;
  result.followsGrid = followsGrid || other.followsGrid;
  result.followsPlace = followsPlace || other.followsPlace;
  result.followsThread = followsThread || other.followsThread;
  result.counts = counts || other.counts;
  result.followsList = followsList || other.followsList;
  result.followsData = followsData || other.followsData;
  return result;
}

Progression Progression::add(const Progression &other) const {
  Progression result = mix(other);
  if (step == Step::Known && other.step == Step::Known)
    result.step = llvm::AddOverflow(stride, other.stride, result.stride)
                      ? Step::Unknown
                      : Step::Known;
  else if (step != Step::Unknown && other.step != Step::Unknown)
    result.step = Step::Apart;
  return result;
}

Progression Progression::subtract(const Progression &other) const {
  return add(other.multiply(ofConstant(-1)));
}

Progression Progression::multiply(const Progression &other) const {
  if (isShared() && !other.isShared())
    return other.multiply(*this);
  Progression result = mix(other);
  if (!isDistinct() || !other.isShared())
    return result;
  bool isKnown = step == Step::Known && other.constant &&
                 !llvm::MulOverflow(stride, *other.constant, result.stride);
  result.step = isKnown ? Step::Known : Step::Apart;
  return result;
}

Progression Progression::divide(const Progression &divisor) const {
  Progression result = mix(divisor);
  if (step != Step::Known || !divisor.isShared())
    return result;
  int64_t by = divisor.constant.value_or(0);
  if (by > 0 && stride % by == 0) {
    result.step = Step::Known;
    result.stride = stride / by;
  } else if (stride == 1) {
    result.step = Step::Known;
  }
  return result;
}

Progression Progression::remainder(const Progression &divisor) const {
  Progression result = mix(divisor);
  result.followsGrid = false;
  if (hasStride(1) && divisor.isShared() &&
      divisor.constant.value_or(minPeriod) >= minPeriod) {
    result.step = Step::Known;
    result.stride = 1;
  }
  return result;
}

Progression Progression::count() const {
  Progression result = add({});
  result.counts = true;
  return result;
}

Progression Progression::load(bool isWorkgroupMemory) const {
  Progression result = mix({});
  result.followsData |= followsPlace || isWorkgroupMemory;
  result.followsGrid = result.followsPlace = result.counts = false;
  result.followsList |= counts && step == Step::Unknown && followsData;
  return result;
}
