//===- Exprs.h - A plan's expressions as attributes -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_IR_EXPRS_H
#define GPUATOMIC_LIB_IR_EXPRS_H

#include "gpuatomic/Bundle/Expr.h"
#include "gpuatomic/IR/Dialect.h"

namespace gpuatomic {

/// On an argument that the runtime computes: the expression for its value.
inline constexpr llvm::StringLiteral valueAttrName = "gpuatomic.value";
/// On an argument that is scratch memory: the expression for its length.
inline constexpr llvm::StringLiteral scratchAttrName = "gpuatomic.scratch";
/// On scratch memory that each pass leaves zero: a unit attribute.
inline constexpr llvm::StringLiteral leftZeroAttrName = "gpuatomic.left_zero";

ExprAttr toAttribute(mlir::MLIRContext *context, const Expr &expr);
Expr toExpr(ExprAttr attr);
/// Also takes a string, as older releases wrote. Reports a fault at `loc`.
mlir::FailureOr<Expr> readExpr(mlir::Location loc, mlir::Attribute attr);

// The directives of the ops' assembly formats.
mlir::ParseResult parseExpr(mlir::AsmParser &parser, ExprAttr &attr);
void printExpr(mlir::AsmPrinter &printer, mlir::Operation *, ExprAttr attr);
mlir::ParseResult parseExprs(mlir::AsmParser &parser, mlir::ArrayAttr &list);
void printExprs(mlir::AsmPrinter &printer, mlir::Operation *,
                mlir::ArrayAttr list);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_IR_EXPRS_H
