//===- Words.h - The memory that masked words reach -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_WORDS_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_WORDS_H

#include "gpuatomic/Analysis/Spaces.h"
#include "llvm/IR/Module.h"

namespace gpuatomic {

/// The objects whose cells are accessed through the 32-bit words around them.
class WordReach {
public:
  explicit WordReach(llvm::Module &module) : module(module) {}

  void add(llvm::Value *pointer);

  /// Takes a kernel's argument, a global or an alloca.
  bool mayReach(llvm::Value *object) const;

  /// Tells whether a word in `space` may be in any object at all.
  bool mayReachAny(Space space) const { return untraced.contains(space); }

  /// Aligns each global and alloca that may be reached, and pads it to whole
  /// words.
  void padObjects();

private:
  llvm::Module &module;
  llvm::DenseSet<llvm::Value *> objects;
  /// The spaces that a pointer of unknown origin may be in.
  SpaceSet untraced;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_WORDS_H
