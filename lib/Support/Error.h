//===- Error.h - Errors that are only a message -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SUPPORT_ERROR_H
#define GPUATOMIC_LIB_SUPPORT_ERROR_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace gpuatomic {

inline llvm::Error makeError(const llvm::Twine &message) {
  return llvm::createStringError(message);
}

/// Puts the place where an error arose in front of its message.
inline llvm::Error addContext(const llvm::Twine &place, llvm::Error error) {
  if (!error)
    return error;
  return makeError(place + ": " + llvm::toString(std::move(error)));
}

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_SUPPORT_ERROR_H
