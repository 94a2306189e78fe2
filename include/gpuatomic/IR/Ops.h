//===- Ops.h - The gpuatomic operations -------------------------*- C++ -*-===//

#ifndef GPUATOMIC_IR_OPS_H
#define GPUATOMIC_IR_OPS_H

#include "gpuatomic/IR/Types.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "gpuatomic/IR/Interfaces.h.inc"

namespace gpuatomic {

/// A location with the clauses that every access has. Ops are built from one.
struct Cell {
  Cell(mlir::Value base, mlir::ValueRange indices = {},
       Scope scope = Scope::Device, Order order = Order::Relaxed)
      : base(base), indices(indices), scope(scope), order(order) {}
  static Cell of(AccessOp op);

  Cell withOrder(Order newOrder) const;
  Cell withView(View newView) const;

  mlir::Value base;
  llvm::SmallVector<mlir::Value, 4> indices;
  Scope scope;
  Order order;
  std::optional<Space> space;
  View view = View::Element;
  bool aligned = false;
  bool isVolatile = false;
};

class PlanOp;
class YieldOp;

} // namespace gpuatomic

#define GET_OP_CLASSES
#include "gpuatomic/IR/Ops.h.inc"

#endif // GPUATOMIC_IR_OPS_H
