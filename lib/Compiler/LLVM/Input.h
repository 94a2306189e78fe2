//===- Input.h - A module of LLVM IR, and places in it ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_INPUT_H
#define GPUATOMIC_LIB_COMPILER_LLVM_INPUT_H

#include "Compiler/Session.h"
#include "llvm/AsmParser/AsmParserContext.h"
#include "llvm/IR/Module.h"

namespace gpuatomic {

/// A function's or a variable's name as its author wrote it.
std::string getDisplayName(llvm::StringRef symbol);

/// Owns the module. While it lives, each diagnostic at one of its locations
/// names the function, and is given once.
class LLVMInput {
public:
  explicit LLVMInput(Session &session);

  /// Parses and verifies the session's source, for the session's target.
  mlir::LogicalResult read();

  llvm::Module &getModule() { return *module; }

  /// The place in the user's source if there is debug information, or else in
  /// the text of the IR. Ask before the module is changed.
  mlir::Location locate(const llvm::Instruction &instruction) const;
  mlir::Location locate(const llvm::Function &function) const;

  /// Fails if LLVM has reported an error through its context.
  mlir::LogicalResult getStatus() const { return mlir::failure(hasFailed); }

  Session &session;

private:
  mlir::LogicalResult parse();
  mlir::LogicalResult checkTriple();
  mlir::Location locate(const llvm::Function &function,
                        std::optional<llvm::FileLocRange> text) const;
  mlir::LogicalResult annotate(mlir::Diagnostic &diagnostic);
  void forward(const llvm::DiagnosticInfo &info);

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  llvm::AsmParserContext places;
  bool hasFailed = false;
  std::set<std::pair<const void *, std::string>> reported;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_INPUT_H
