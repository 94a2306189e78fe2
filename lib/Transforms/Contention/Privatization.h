//===- Privatization.h - Updates that wait for the kernel's end -*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PRIVATIZATION_H
#define GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PRIVATIZATION_H

#include "Planner/Plan.h"
#include "Transforms/Contention/KernelBody.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace gpuatomic {

/// Builds, where the emitter is in `function`, the driver of a plan that
/// privatises: it clears the registers and tables, runs `body` for each logical
/// thread, and brings the results to memory. `sizes` is as for `GridLoop`.
/// The sites that it does not privatise stay tagged. Gives the bytes of
/// workgroup memory that the launch must provide.
int64_t buildDriver(Emitter &emit, mlir::FunctionOpInterface function,
                    const KernelPlan &plan, const LaunchSizes *sizes,
                    KernelBody &body, const Target &target);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_TRANSFORMS_CONTENTION_PRIVATIZATION_H
