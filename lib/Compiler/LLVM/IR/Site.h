//===- Site.h - An atomic in LLVM IR ----------------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_SITE_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_SITE_H

#include "gpuatomic/Analysis/Strategy.h"
#include "llvm/IR/Instructions.h"

namespace gpuatomic {

/// An instruction or a call that is an atomic, whatever its spelling.
struct Site {
  /// What the instruction gives, if its type is not void.
  enum class Result : uint8_t {
    Old,
    New,
    /// The old value and whether it was the expected one, as `cmpxchg`.
    Pair,
    /// Whether the old value was other than 0.
    WasSet,
    /// Whether the old value was the expected one. `expected` is then a
    /// pointer, and the old value is stored through it if they differ.
    Succeeded,
  };

  llvm::Instruction *instruction = nullptr;
  Request::Access access = Request::Access::Modify;
  Kind kind = Kind::Assign;
  Result result = Result::Old;
  /// The cell and its type. Null for a fence.
  llvm::Value *pointer = nullptr;
  llvm::Type *type = nullptr;
  /// What is stored or combined, if anything is.
  llvm::Value *operand = nullptr;
  llvm::Value *expected = nullptr;
  Scope scope = Scope::System;
  Order order = Order::SeqCst;
  Order failure = Order::SeqCst;
  bool isVolatile = false;
  /// A vector is atomic only element by element.
  bool isElementwise = false;
  /// A float add must keep subnormals where ordinary arithmetic does.
  bool keepsSubnormals = false;
  /// For an update: gives the cell's new bits, from its old ones and from the
  /// integers of `getCaptures`.
  llvm::Function *step = nullptr;

  llvm::iterator_range<llvm::Use *> getCaptures() const;
};

/// The metadata of an `atomicrmw` that sets those two flags.
inline constexpr llvm::StringLiteral elementwiseKind = "gpuatomic.elementwise";
inline constexpr llvm::StringLiteral subnormalsKind = "gpuatomic.subnormals";

/// LLVM has no instruction for an update, so it is a call of a function with
/// this prefix. That takes the pointer, the scope, the order, the step and its
/// captures.
inline constexpr llvm::StringLiteral updatePrefix = "gpuatomic.update.";

/// LLVM's reader would turn NVVM's old relaxed intrinsics into seq_cst
/// instructions. So they are read under the second prefix, of the same length.
inline constexpr llvm::StringLiteral legacyPrefix = "llvm.nvvm.atomic.load.";
inline constexpr llvm::StringLiteral hiddenPrefix = "kept.nvvm.atomic.load.";

Order readOrder(llvm::AtomicOrdering ordering);
llvm::AtomicOrdering getOrdering(Order order);
llvm::SyncScope::ID getSyncScope(llvm::LLVMContext &context, Scope scope);

/// Gives nothing if `instruction` is no atomic, and an error if it is one that
/// no target can do.
llvm::Expected<std::optional<Site>> matchSite(llvm::Instruction &instruction);

/// Gives nothing for such an atomic either. It is reported elsewhere.
std::optional<Site> findSite(llvm::Instruction &instruction);

/// The part of `matchSite` that knows functions by their names.
llvm::Expected<std::optional<Site>> matchCall(llvm::CallInst &call);

/// NVVM's scoped minimum and maximum have one name for both signs. For such a
/// call, this looks for the function of clang's headers that it came from, and
/// notes the sign for `matchCall`. It gives false if the sign stays unknown.
bool recoverSign(llvm::CallInst &call);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_SITE_H
