//===- PTXRegisters.h - The registers of inline PTX -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_PTXREGISTERS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_PTXREGISTERS_H

#include "llvm/IR/IRBuilder.h"

#include <map>

namespace gpuatomic {

/// Follows the values of an assembly call's operands, and of the registers that
/// its text declares. A use that makes no sense clears `isUnderstood`, and
/// gives a value of the right type.
class PTXRegisters {
public:
  /// The builder must be at the call.
  PTXRegisters(llvm::CallInst &call, llvm::IRBuilder<> &builder);

  void declare(llvm::StringRef name, unsigned bits);

  /// Reads registers or numbers, the lowest part first, as one integer.
  llvm::Value *read(llvm::ArrayRef<llvm::StringRef> words, unsigned bits);
  void write(llvm::ArrayRef<llvm::StringRef> words, llvm::Value *value,
             bool isSigned = false);
  /// Reads `REGISTER` or `[REGISTER + OFFSET]` as a pointer.
  llvm::Value *readAddress(llvm::StringRef text, unsigned addressSpace);

  /// Runs `body` only where `condition` holds.
  void guard(llvm::Value *condition, llvm::function_ref<void()> body);

  /// What the call gives, if anything.
  llvm::Value *getResult();

  bool isUnderstood = true;

private:
  llvm::Value *readWord(llvm::StringRef word, unsigned bits);

  llvm::CallInst &call;
  llvm::IRBuilder<> &builder;
  std::map<std::string, llvm::Value *, std::less<>> values;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_NORMALIZE_PTXREGISTERS_H
