//===- Registration.h - gpuatomic in another MLIR tool ----------*- C++ -*-===//

#ifndef GPUATOMIC_COMPILER_REGISTRATION_H
#define GPUATOMIC_COMPILER_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace gpuatomic {

/// Adds the dialect, and the interface through which upstream's conversions to
/// LLVM lower it.
void registerDialect(mlir::DialectRegistry &registry);

/// Makes every pass and pipeline known by its name.
void registerPasses();

} // namespace gpuatomic

#endif // GPUATOMIC_COMPILER_REGISTRATION_H
