//===- Bytecode.cpp - Versions of the dialect's bytecode ------------------===//

#include "IR/Bytecode.h"

#include "gpuatomic/IR/Dialect.h"

using namespace mlir;
using namespace gpuatomic;

uint64_t BytecodeVersion::of(DialectBytecodeReader &reader) {
  FailureOr<const DialectVersion *> version =
      reader.getDialectVersion<GPUAtomicDialect>();
  return failed(version)
             ? 0
             : static_cast<const BytecodeVersion *>(*version)->number;
}

void BytecodeInterface::writeVersion(DialectBytecodeWriter &writer) const {
  writer.writeVarInt(BytecodeVersion::current);
}

std::unique_ptr<DialectVersion>
BytecodeInterface::readVersion(DialectBytecodeReader &reader) const {
  uint64_t number = 0;
  if (failed(reader.readVarInt(number)))
    return nullptr;
  if (number <= BytecodeVersion::current)
    return std::make_unique<BytecodeVersion>(number);
  reader.emitError() << "this bytecode has version " << number
                     << " of the gpuatomic dialect, and this release reads up "
                     << "to version " << BytecodeVersion::current;
  return nullptr;
}
