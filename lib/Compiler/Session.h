//===- Session.h - What one compilation shares ------------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_SESSION_H
#define GPUATOMIC_LIB_COMPILER_SESSION_H

#include "gpuatomic/Compiler/Compiler.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace gpuatomic {

/// Every stage reports through the context's diagnostics, and returns failure.
class Session {
public:
  Session(llvm::MemoryBufferRef source, const Target &target,
          const CompileOptions &options);

  /// Reports an error about the input as a whole.
  mlir::InFlightDiagnostic emitError();
  mlir::LogicalResult report(llvm::Error error);

  /// Runs the passes that `build` adds. The IR is verified after each of them
  /// if GPUATOMIC_VERIFY_EACH is set, and printed if GPUATOMIC_PRINT_IR is.
  mlir::LogicalResult
  run(mlir::ModuleOp module,
      llvm::function_ref<void(mlir::OpPassManager &)> build);

  /// Notes the types on which an op of `module` asks to keep subnormals.
  void notePreservedTypes(mlir::ModuleOp module);

  /// What has been reported, as a compiler prints it.
  const std::string &getLog() const { return log; }

  llvm::MemoryBufferRef source;
  const Target &target;
  const CompileOptions &options;
  mlir::MLIRContext context;
  llvm::SourceMgr sources;
  std::set<Scalar> preservedTypes;

private:
  void print(const mlir::Diagnostic &diagnostic);

  std::string log;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_SESSION_H
