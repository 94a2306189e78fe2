//===- OlderLibstdcxx.h - Loading libraries built by GCC 14 -----*- C++ -*-===//
//
// A process has one libstdc++, and it is usually the system's by the time a
// driver is opened. conda-forge's Level Zero loader, TBB and validation layers
// want a newer one than Debian 12 has, for a single function:
// `__cxa_call_terminate`, which ends the process when an exception leaves a
// noexcept function. Before GCC 14 the same code called `std::terminate`.
//
// A second link namespace (`dlmopen`) is no way out: it brings a second C
// library, whose thread-local keys collide with those of the first.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_RUNTIME_DISCOVERY_OLDERLIBSTDCXX_H
#define GPUATOMIC_LIB_RUNTIME_DISCOVERY_OLDERLIBSTDCXX_H

#include <string>

namespace gpuatomic::detail {

/// Loads a copy in memory of the library at `path` that imports
/// `std::terminate` instead. The copy keeps its soname, but not its `$ORIGIN`.
/// Returns null if the library has no such import, or still does not load.
void *openWithOlderLibstdcxx(const std::string &path);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_DISCOVERY_OLDERLIBSTDCXX_H
