//===- Descriptor.h - A memref as separate values ---------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_DESCRIPTOR_H
#define GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_DESCRIPTOR_H

#include "Transforms/Emitter.h"
#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/ADT/SmallBitVector.h"

namespace gpuatomic {

/// A base pointer, and an offset, sizes and strides in elements. Unlike a
/// struct, these pass through SPIR-V, and the unused ones simply die.
struct Descriptor {
  /// Reads the values that a memref of `type` was converted to. What the type
  /// knows statically becomes a constant.
  static Descriptor unpack(Emitter &emit, mlir::MemRefType type,
                           mlir::ValueRange values);
  /// Describes memory whose first element is at `first`. `dynamic` holds the
  /// dynamic sizes, then the dynamic strides of a layout that is not dense.
  static Descriptor at(Emitter &emit, mlir::MemRefType type, mlir::Value first,
                       mlir::ValueRange dynamic = {});
  llvm::SmallVector<mlir::Value> pack() const;

  mlir::Value getPointer(Emitter &emit, mlir::ValueRange indices) const;

  // The views of `memref.subview`, `collapse_shape` and `expand_shape`.
  using Groups = llvm::ArrayRef<llvm::SmallVector<int64_t, 2>>;
  Descriptor slice(Emitter &emit, mlir::ValueRange firsts,
                   mlir::ValueRange counts, mlir::ValueRange steps,
                   const llvm::SmallBitVector &dropped) const;
  Descriptor collapse(Emitter &emit, Groups groups) const;
  Descriptor expand(Emitter &emit, Groups groups,
                    mlir::ValueRange newSizes) const;

  mlir::Type element;
  mlir::Value base, offset;
  llvm::SmallVector<mlir::Value, 4> sizes, strides;
};

/// The `!llvm.ptr` for a memref's or a pointer's space.
mlir::LLVM::LLVMPointerType getPointerType(mlir::Type baseType);

mlir::Value addBytes(Emitter &emit, mlir::Value pointer, mlir::Value bytes);
mlir::Value castPointer(Emitter &emit, mlir::Value pointer, mlir::Type type);

/// Adds the patterns for the ops that make, view and access memrefs, and for
/// the `ptr` dialect.
void populateMemRefToPointerPatterns(const mlir::TypeConverter &converter,
                                     mlir::RewritePatternSet &patterns);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_MEMREFTOPOINTERS_DESCRIPTOR_H
