//===- Views.cpp - The pointer that a view accesses -----------------------===//

#include "Conversion/Views.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace gpuatomic;

Value gpuatomic::applyView(ImplicitLocOpBuilder &builder, Value pointer,
                           View view) {
  if (view != View::Word && view != View::Imag)
    return pointer;
  Type i64 = builder.getI64Type();
  Value bytes =
      LLVM::ConstantOp::create(builder, i64, view == View::Word ? 3 : 8);
  if (view == View::Word) {
    // Stepping back, unlike a cast from an integer, lets the driver see which
    // buffer the pointer is in.
    Value address = LLVM::PtrToIntOp::create(builder, i64, pointer);
    bytes =
        LLVM::SubOp::create(builder, LLVM::ConstantOp::create(builder, i64, 0),
                            LLVM::AndOp::create(builder, address, bytes));
  }
  return LLVM::GEPOp::create(builder, pointer.getType(), builder.getI8Type(),
                             pointer, bytes);
}
