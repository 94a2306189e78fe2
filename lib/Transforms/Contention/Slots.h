//===- Slots.h - Partial results in workgroup memory ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_SLOTS_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_SLOTS_H

#include "Transforms/Contention/Partial.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace gpuatomic {

/// The workgroup that really runs, whatever it stands for.
struct Workgroup {
  /// An array that its threads share. That of a lone thread is private.
  mlir::Value declare(Emitter &emit, mlir::Type element, unsigned count) const;
  /// Shares the numbers below `count` among its threads.
  void forEach(Emitter &emit, Emitter::Operand count,
               llvm::function_ref<void(mlir::Value)> body) const {
    emit.forEach(thread, count, size, body);
  }
  bool hasOneThread() const;

  mlir::FunctionOpInterface function;
  const Target &target;
  /// A thread's number in it, and how many there are, as i32.
  mlir::Value thread, size;
  /// If the arrays are in the launch's memory, the bytes that they take so far.
  int64_t *launchBytes = nullptr;
};

/// The cell of `array` at an i32 position, for an atomic within the workgroup.
Cell getSlot(Emitter &emit, mlir::Value array, mlir::Value slot);
mlir::Value readSlot(Emitter &emit, mlir::Value array, mlir::Value slot);
void writeSlot(Emitter &emit, mlir::Value array, mlir::Value slot,
               mlir::Value value);

/// A number of `bits` bits that spreads any run of i32 words evenly.
mlir::Value hashWord(Emitter &emit, mlir::Value word, unsigned bits);

/// An array of partial results. Barriers must part `clear`, `update` and
/// `read`.
class Slots {
public:
  Slots(Emitter &emit, const Workgroup &workgroup, const Partial &partial,
        unsigned capacity, bool addsInHalves);

  void clear(Emitter &emit, mlir::Value slot) const;
  void update(Emitter &emit, mlir::Value slot, mlir::Value operand) const;
  mlir::Value read(Emitter &emit, mlir::Value slot) const;

private:
  Partial partial;
  /// With `highHalves`, `values` holds the low ones.
  mlir::Value values, highHalves;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_SLOTS_H
