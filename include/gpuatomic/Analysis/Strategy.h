//===- Strategy.h - How an op is lowered for a target -----------*- C++ -*-===//
//
// The one decision. Legalisation, diagnostics, the optimiser and the support
// table all ask `chooseStrategy`.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_ANALYSIS_STRATEGY_H
#define GPUATOMIC_ANALYSIS_STRATEGY_H

#include "gpuatomic/Analysis/Spaces.h"

namespace gpuatomic {

/// Everything about an op that its lowering depends on.
struct Request {
  enum class Access : uint8_t {
    Modify,
    CompareExchange,
    Load,
    Store,
    Update,
    Fence,
  };

  /// Describes an `AccessOp` or a `FenceOp`.
  static Request of(mlir::Operation *op);

  /// The kind of a modify, or else the op's name.
  llvm::StringRef getVerb() const;

  Access access = Access::Modify;
  Kind kind = Kind::Assign;
  /// Null for a fence.
  mlir::Type type;
  SpaceSet spaces = Space::Global;
  Scope scope = Scope::Device;
  Order order = Order::Relaxed;
  bool resultUsed = true;
  /// A vector's address is known to be a multiple of its size.
  bool aligned = false;
  /// From `subnormals(preserve)` and `fastmath<nnan>`.
  bool preserveSubnormals = false;
  bool noNaNs = false;
  /// The width that `index` will have. `of` cannot know it, and leaves 64.
  unsigned indexBits = 64;
};

/// What an op ends as, from the cheapest to the most expensive.
enum class Method : uint8_t {
  /// An ordinary load and store.
  Plain,
  Native,
  /// One instruction on the 32-bit word around the cell.
  MaskedWord,
  /// An integer minimum or maximum on the bits of a float.
  IntegerMinMax,
  /// One instruction, which the driver makes a loop of.
  DriverLoop,
  Loop,
  MaskedLoop,
  /// Made of instructions for which the driver takes a lock.
  DriverLock,
  Unsupported,
};

/// The next rewrite on the way there. Each gives simpler ops, which get
/// strategies of their own. A later release may add cases.
enum class Expansion : uint8_t {
  /// The op is legal, or is refused.
  None,
  Plain,
  /// Test at run time which space the location is in.
  TestSpace,
  /// Test at run time whether a vector instruction can be used.
  TestAlignment,
  SplitVector,
  SplitComplex,
  AsInteger,
  Negate,
  /// A relaxed op between fences.
  Fences,
  IntegerMinMax,
  MaskedWord,
  Loop,
  MaskedLoop,
  /// An `assign` in the place of a store.
  StoreByExchange,
  /// An op on the byte that holds an i1.
  AsByte,
};

struct Strategy {
  bool isSupported() const { return method != Method::Unsupported; }
  bool isLegal() const { return isSupported() && expansion == Expansion::None; }
  /// True if the emitted code has a loop.
  bool needsLoop() const {
    return method == Method::Loop || method == Method::MaskedLoop ||
           expansion == Expansion::Loop;
  }
  /// True if contention makes the op go round again, here or in the driver.
  bool retries() const {
    return needsLoop() || method == Method::DriverLoop ||
           method == Method::DriverLock;
  }

  Method method = Method::Native;
  Expansion expansion = Expansion::None;
  /// Why this method. If unsupported, the feature that the target lacks. These
  /// two are for people, and their words may change.
  std::string reason;
  /// The way out of a refusal.
  std::string advice;
};

Strategy chooseStrategy(const Request &request, const Target &target);

/// Such as `native add` or `compare-exchange loop`.
std::string getMethodName(const Request &request, Method method);

/// The most elements that one instruction adds, or 1 if there is no vector add.
unsigned getWidestAdd(Request request, const Target &target);

/// Tells whether ordinary arithmetic keeps subnormals. `type` must be f16,
/// bf16, f32 or f64.
bool keepsSubnormals(mlir::Type type, const Target &target);

/// Reports that `op` is refused, with the reason and the advice.
mlir::LogicalResult emitRefusal(mlir::Operation *op, const Request &request,
                                const Strategy &strategy, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_ANALYSIS_STRATEGY_H
