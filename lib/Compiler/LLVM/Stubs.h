//===- Stubs.h - Functions that go through MLIR -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_STUBS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_STUBS_H

#include "Compiler/Session.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/IR/Module.h"

namespace gpuatomic {

/// An MLIR module of functions that are destined for an LLVM module.
class Stubs {
public:
  Stubs(Session &session, llvm::Module &host);

  mlir::ModuleOp getModule() { return *module; }
  /// Inserts after the functions there are.
  mlir::OpBuilder getBuilder() {
    return mlir::OpBuilder::atBlockEnd(functions.getBody());
  }
  /// A name that neither module has.
  std::string createName();

  /// Lowers the functions, whose ops must be legal, and adds them to the host
  /// under their names.
  mlir::LogicalResult link();

private:
  Session &session;
  llvm::Module &host;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::gpu::GPUModuleOp functions;
  unsigned nextNumber = 0;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_STUBS_H
