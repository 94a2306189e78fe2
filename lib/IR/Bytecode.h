//===- Bytecode.h - Versions of the dialect's bytecode ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_IR_BYTECODE_H
#define GPUATOMIC_LIB_IR_BYTECODE_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace gpuatomic {

/// Bytecode that names no version is version 0. Version 1 adds `volatile`.
struct BytecodeVersion : mlir::DialectVersion {
  static constexpr uint64_t current = 1;

  explicit BytecodeVersion(uint64_t number) : number(number) {}
  static uint64_t of(mlir::DialectBytecodeReader &reader);

  uint64_t number;
};

struct BytecodeInterface : mlir::BytecodeDialectInterface {
  explicit BytecodeInterface(mlir::Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(mlir::DialectBytecodeWriter &writer) const final;
  std::unique_ptr<mlir::DialectVersion>
  readVersion(mlir::DialectBytecodeReader &reader) const final;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_IR_BYTECODE_H
