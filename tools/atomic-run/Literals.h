//===- Literals.h - Elements as text ----------------------------*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ATOMIC_RUN_LITERALS_H
#define GPUATOMIC_TOOLS_ATOMIC_RUN_LITERALS_H

#include "Array.h"

namespace gpuatomic::run {

/// Reads one value, and appends its bytes. A float is rounded to nearest; a
/// value outside the type's range is an error.
llvm::Error parseLiteral(llvm::StringRef text, ElementType type,
                         std::string &bytes);

/// Gives the values alone, with a line for each row along the last dimension.
/// `parseLiteral` reads each back to the same bits, but for a NaN's payload.
std::string formatArray(const Array &array);

} // namespace gpuatomic::run

#endif // GPUATOMIC_TOOLS_ATOMIC_RUN_LITERALS_H
