//===- StrideEstimate.cpp - How a number changes between threads ----------===//

#include "Planner/StrideEstimate.h"

#include "llvm/Support/MathExtras.h"

using namespace gpuatomic;

/// Below this, a remainder repeats within any subgroup.
constexpr int64_t minPeriod = 16;

StrideEstimate StrideEstimate::ofConstant(int64_t value) {
  StrideEstimate result;
  result.constant = value;
  return result;
}

StrideEstimate StrideEstimate::ofIndex() {
  StrideEstimate result;
  result.stride = 1;
  return result;
}

StrideEstimate StrideEstimate::unknown() {
  StrideEstimate result;
  result.kind = Kind::Unknown;
  result.followsData = result.followsThread = true;
  return result;
}

StrideEstimate StrideEstimate::mix(const StrideEstimate &other) const {
  StrideEstimate result;
  result.kind = isShared() && other.isShared() ? Kind::Known : Kind::Unknown;
  result.followsGrid = followsGrid || other.followsGrid;
  result.followsPlace = followsPlace || other.followsPlace;
  result.followsThread = followsThread || other.followsThread;
  result.counts = counts || other.counts;
  result.followsList = followsList || other.followsList;
  result.followsData = followsData || other.followsData;
  return result;
}

StrideEstimate StrideEstimate::add(const StrideEstimate &other) const {
  StrideEstimate result = mix(other);
  if (kind == Kind::Known && other.kind == Kind::Known)
    result.kind = llvm::AddOverflow(stride, other.stride, result.stride)
                      ? Kind::Unknown
                      : Kind::Known;
  else if (kind != Kind::Unknown && other.kind != Kind::Unknown)
    result.kind = Kind::Apart;
  return result;
}

StrideEstimate StrideEstimate::subtract(const StrideEstimate &other) const {
  return add(other.multiply(ofConstant(-1)));
}

StrideEstimate StrideEstimate::multiply(const StrideEstimate &other) const {
  if (isShared() && !other.isShared())
    return other.multiply(*this);
  StrideEstimate result = mix(other);
  if (!isDistinct() || !other.isShared())
    return result;
  bool isKnown = kind == Kind::Known && other.constant &&
                 !llvm::MulOverflow(stride, *other.constant, result.stride);
  result.kind = isKnown ? Kind::Known : Kind::Apart;
  return result;
}

StrideEstimate StrideEstimate::divide(const StrideEstimate &divisor) const {
  StrideEstimate result = mix(divisor);
  if (kind != Kind::Known || !divisor.isShared())
    return result;
  int64_t by = divisor.constant.value_or(0);
  if (by > 0 && stride % by == 0) {
    result.kind = Kind::Known;
    result.stride = stride / by;
  } else if (stride == 1) {
    result.kind = Kind::Known;
  }
  return result;
}

StrideEstimate StrideEstimate::remainder(const StrideEstimate &divisor) const {
  StrideEstimate result = mix(divisor);
  result.followsGrid = false;
  if (hasStride(1) && divisor.isShared() &&
      divisor.constant.value_or(minPeriod) >= minPeriod) {
    result.kind = Kind::Known;
    result.stride = 1;
  }
  return result;
}

StrideEstimate StrideEstimate::count() const {
  StrideEstimate result = add({});
  result.counts = true;
  return result;
}

StrideEstimate StrideEstimate::load(bool isWorkgroupMemory) const {
  StrideEstimate result = mix({});
  result.followsData |= followsPlace || isWorkgroupMemory;
  result.followsGrid = result.followsPlace = result.counts = false;
  result.followsList |= counts && kind == Kind::Unknown && followsData;
  return result;
}
