//===- OwnFolder.h - Where this code was loaded from ------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SUPPORT_OWNFOLDER_H
#define GPUATOMIC_LIB_SUPPORT_OWNFOLDER_H

#include <string>

namespace gpuatomic {

/// The folder of the executable or shared library that holds this code, or
/// nothing if it is not known.
std::string findOwnFolder();

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_SUPPORT_OWNFOLDER_H
