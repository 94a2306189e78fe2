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
};

/// Gives nothing if `instruction` is no atomic, and an error if it is one that
/// no target can do.
llvm::Expected<std::optional<Site>> matchSite(llvm::Instruction &instruction);

/// The part of `matchSite` that knows functions by their names.
llvm::Expected<std::optional<Site>> matchCall(llvm::CallInst &call);

/// NVVM's scoped minimum and maximum have one name for both signs. For such a
/// call, this looks for the function of clang's headers that it came from, and
/// notes the sign for `matchCall`. It gives false if the sign stays unknown.
bool recoverSign(llvm::CallInst &call);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_SITE_H
