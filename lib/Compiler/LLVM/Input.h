//===- Input.h - A module of LLVM IR, and places in it ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_INPUT_H
#define GPUATOMIC_LIB_COMPILER_LLVM_INPUT_H

#include "Compiler/Session.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueMap.h"

namespace gpuatomic {

/// A function's or a variable's name as its author wrote it.
std::string getDisplayName(llvm::StringRef symbol);

/// Holds the module. While it lives, each diagnostic at one of its locations
/// names the function, and is given once.
class LLVMInput {
public:
  explicit LLVMInput(Session &session);
  /// Works on a module of the caller's, which needs no `read`.
  LLVMInput(Session &session, llvm::Module &given);

  /// Parses and verifies the session's source.
  mlir::LogicalResult read();
  /// Checks that the module is for the session's target. One that names no
  /// triple gets the target's.
  mlir::LogicalResult checkTriple();

  llvm::Module &getModule() { return *module; }

  /// The place in the user's source if there is debug information, or else in
  /// the text of the IR.
  mlir::Location locate(const llvm::Instruction &instruction) const;
  mlir::Location locate(const llvm::Function &function) const;

  /// Gives `to` the place of `from` in the text.
  void inheritPlace(const llvm::Value &from, const llvm::Value &to);

  /// Fails if LLVM has reported an error through its context.
  mlir::LogicalResult getStatus() const { return mlir::failure(hasFailed); }

  Session &session;
  /// False once CUDA's atomics have been told from explicit ones.
  bool warnsOfCUDAAtomics = true;

private:
  mlir::LogicalResult parse();
  mlir::LogicalResult parseText(llvm::StringRef text);
  mlir::Location locate(const llvm::Function &function,
                        const llvm::Value &part) const;
  mlir::LogicalResult annotate(mlir::Diagnostic &diagnostic);
  void forward(const llvm::DiagnosticInfo &info);

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> parsed;
  llvm::Module *module = nullptr;
  struct Untracked : llvm::ValueMapConfig<const llvm::Value *> {
    static constexpr bool FollowRAUW = false; // NOLINT: LLVM's name.
  };
  llvm::ValueMap<const llvm::Value *, std::pair<unsigned, unsigned>, Untracked>
      places;
  bool hasFailed = false;
  std::set<std::pair<const void *, std::string>> reported;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_INPUT_H
