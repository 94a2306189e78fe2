//===- Expr.h - Values that are computed at launch --------------*- C++ -*-===//

#ifndef GPUATOMIC_BUNDLE_EXPR_H
#define GPUATOMIC_BUNDLE_EXPR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>
#include <vector>

namespace gpuatomic {

/// An unsigned 64-bit expression over the facts of one launch. Its text is a
/// decimal number or `(op operand...)`, such as `(le (cells 0) 4096)`.
class Expr {
public:
  /// Each is spelt as its name in lower case, with `_` between words.
  enum class Op : uint8_t {
    Constant,

    // Facts. Their operands are constants. A counts the user's arguments, then
    // the scratch buffers. D is a dimension.
    Grid,         ///< (grid D): the workgroups that the user asked for.
    Block,        ///< (block D): the user's workgroup size.
    Address,      ///< (address A): where a buffer's first element lies.
    Value,        ///< (value A): the bits of a scalar.
    Size,         ///< (size A D)
    Stride,       ///< (stride A D), in elements.
    Cells,        ///< (cells A): the product of a buffer's sizes.
    Alone,        ///< (alone A): 1 if nothing overlaps A, itself included.
    Units,        ///< (units): multiprocessors, Xe cores or CPU threads.
    ScratchLimit, ///< (scratch_limit): the bytes of scratch to stay within.
    Pass,         ///< (pass): which of the plan's passes is running.
    SharedBytes,  ///< (shared_bytes): the user's dynamic shared memory.

    // Two operands each. Results saturate; dividing by 0 gives 0.
    Add,
    Sub,
    Mul,
    Div,
    CeilDiv,
    Mod,
    Min,
    Max,
    Le,
    Eq,
  };

  Expr(uint64_t constant = 0) : constant(constant) {}
  /// There must be as many operands as `op` takes.
  static Expr get(Op op, std::vector<Expr> operands = {});

  static llvm::Expected<Expr> parse(llvm::StringRef text);
  std::string str() const;

  /// Gives the value of a fact, from its op and its constant operands.
  using Facts = llvm::function_ref<uint64_t(Op, uint64_t, uint64_t)>;
  uint64_t evaluate(Facts facts) const;

  Op getOp() const { return op; }
  uint64_t getConstant() const { return constant; }
  llvm::ArrayRef<Expr> getOperands() const { return operands; }

private:
  Op op = Op::Constant;
  uint64_t constant = 0;
  std::vector<Expr> operands;
};

} // namespace gpuatomic

#endif // GPUATOMIC_BUNDLE_EXPR_H
