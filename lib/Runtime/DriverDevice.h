//===- DriverDevice.h - The public device over a driver ---------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_DRIVERDEVICE_H
#define GPUATOMIC_LIB_RUNTIME_DRIVERDEVICE_H

#include "Runtime/Driver.h"

namespace gpuatomic::detail {

/// Adds to a driver the checks, launch plans and scratch memory that are the
/// same for every API.
llvm::Expected<std::shared_ptr<Device>>
makeDevice(std::shared_ptr<Driver> driver, DeviceInfo info);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_RUNTIME_DRIVERDEVICE_H
