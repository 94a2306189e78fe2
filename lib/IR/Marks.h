//===- Marks.h - What an author can put on upstream's ops -------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_IR_MARKS_H
#define GPUATOMIC_LIB_IR_MARKS_H

#include "llvm/ADT/StringRef.h"

namespace gpuatomic {

/// Unit attributes for the atomics of the memref dialect, which need no dialect
/// of ours to be written. Each does for one op what the flag does for all.
inline constexpr llvm::StringLiteral relaxedMark = "gpuatomic.relaxed";
inline constexpr llvm::StringLiteral reassociateMark = "gpuatomic.reassociate";
inline constexpr llvm::StringLiteral reproducibleMark =
    "gpuatomic.reproducible";

/// On an `llvm.inttoptr` of a memref's address: it reaches only that memref.
inline constexpr llvm::StringLiteral basedAttrName = "gpuatomic.based";

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_IR_MARKS_H
