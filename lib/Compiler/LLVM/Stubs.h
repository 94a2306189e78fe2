//===- Stubs.h - Functions that go through MLIR -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_STUBS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_STUBS_H

#include "Compiler/LLVM/IR/Splice.h"
#include "Compiler/Session.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/IR/Module.h"

namespace gpuatomic {

/// An MLIR module of functions that are destined for an LLVM module. Values
/// cross between the two as integers and pointers, so that lowering cannot
/// change a signature.
class Stubs {
public:
  Stubs(Session &session, llvm::Module &host);

  mlir::ModuleOp getModule() { return *module; }

  /// A new function, under a name that neither module has. `builder` is left in
  /// its empty body.
  mlir::func::FuncOp create(mlir::OpBuilder &builder, mlir::Location loc,
                            mlir::TypeRange inputs, mlir::TypeRange results);
  mlir::func::FuncOp clone(mlir::func::FuncOp stub);
  /// Its declaration in the host, which can be called before it has a body.
  llvm::Function *declare(mlir::func::FuncOp stub);

  /// What a stub calls in the place of a host's function of integers, which is
  /// inlined with the stubs.
  mlir::func::FuncOp import(llvm::Function &function);

  /// The dialect's type for a pointer of the host.
  mlir::Type getPointerType(const llvm::Value *pointer);

  /// Lowers the functions, whose ops must be legal, and adds them to the host
  /// under their names.
  mlir::LogicalResult link();
  /// Inlines each of them wherever the host calls it, and erases them.
  void inlineAll(Splicer &splicer);

  Session &session;

private:
  std::string createName();

  llvm::Module &host;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::gpu::GPUModuleOp functions;
  std::vector<std::string> names;
  llvm::MapVector<llvm::Function *, mlir::func::FuncOp> imports;
  llvm::StringMap<llvm::Function *> importedByName;
  unsigned nextNumber = 0;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_STUBS_H
