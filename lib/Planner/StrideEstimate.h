//===- StrideEstimate.h - How a number changes between threads --*- C++ -*-===//

#ifndef GPUATOMIC_LIB_PLANNER_STRIDEESTIMATE_H
#define GPUATOMIC_LIB_PLANNER_STRIDEESTIMATE_H

#include <cstdint>
#include <optional>

namespace gpuatomic {

/// A guess at how a number changes from one thread to the next along x, or from
/// one round of a loop to the next. It picks what is worth doing. Nothing is
/// legal because of it.
struct StrideEstimate {
  enum class Kind : uint8_t {
    /// It mostly grows by `stride`, which may be 0.
    Known,
    /// It grows by some amount other than 0.
    Apart,
    Unknown,
  };

  static StrideEstimate ofConstant(int64_t value);
  static StrideEstimate ofIndex();
  static StrideEstimate unknown();

  bool hasStride(int64_t wanted) const {
    return kind == Kind::Known && stride == wanted;
  }
  bool isShared() const { return hasStride(0); }
  bool isDistinct() const { return kind != Kind::Unknown && !isShared(); }

  StrideEstimate add(const StrideEstimate &other) const;
  StrideEstimate subtract(const StrideEstimate &other) const;
  StrideEstimate multiply(const StrideEstimate &other) const;
  StrideEstimate divide(const StrideEstimate &divisor) const;
  StrideEstimate remainder(const StrideEstimate &divisor) const;
  /// Any other function of the two.
  StrideEstimate mix(const StrideEstimate &other) const;
  /// The counter of a loop that starts at this.
  StrideEstimate count() const;
  /// What is read from this address. Workgroup memory holds other data in each
  /// workgroup.
  StrideEstimate load(bool isWorkgroupMemory) const;

  Kind kind = Kind::Known;
  int64_t stride = 0;
  std::optional<int64_t> constant;
  /// It grows with the workgroup's number, so that other workgroups mostly have
  /// other values.
  bool followsGrid = false;
  /// It is computed from the workgroup's number, though it may repeat.
  bool followsPlace = false;
  /// It is computed from a thread's number, along any dimension.
  bool followsThread = false;
  /// It depends on data that other workgroups do not read.
  bool followsData = false;
  /// It counts the rounds of a loop.
  bool counts = false;
  /// It is read from a list that each thread walks from a place of its own.
  bool followsList = false;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_PLANNER_STRIDEESTIMATE_H
