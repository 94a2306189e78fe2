//===- Api.cpp - The Level Zero functions that the runtime calls ----------===//

#include "Runtime/LevelZero/Api.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gpuatomic::detail;

Expected<ze::Api> ze::Api::bind(const SharedLibrary &library) {
  Api api;
  const char *missing = nullptr;
  auto bindOne = [&](const char *name, auto &function) {
    if (!library.bind(name, function))
      missing = name;
  };
#define GPUATOMIC_BIND(name) bindOne(#name, api.name);
  GPUATOMIC_ZE_FUNCTIONS(GPUATOMIC_BIND)
#undef GPUATOMIC_BIND
  if (missing)
    return createStringError(library.getPath() + " lacks " + missing);
  return api;
}

static StringRef describe(ze_result_t result) {
  switch (result) {
  case ZE_RESULT_ERROR_DEVICE_LOST:
  case ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET:
    return "the device was lost; it hung, was reset or was removed";
  case ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY:
    return "out of host memory";
  case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY:
    return "out of device memory";
  case ZE_RESULT_ERROR_MODULE_BUILD_FAILURE:
    return "the driver's compiler failed";
  case ZE_RESULT_ERROR_MODULE_LINK_FAILURE:
  case ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED:
    return "the module has unresolved imports";
  case ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS:
    return "permission denied";
  case ZE_RESULT_ERROR_UNINITIALIZED:
    return "no driver found a device";
  case ZE_RESULT_ERROR_UNSUPPORTED_FEATURE:
    return "the driver does not support it";
  case ZE_RESULT_ERROR_UNSUPPORTED_SIZE:
    return "the size is past the device's limit";
  case ZE_RESULT_ERROR_INVALID_KERNEL_NAME:
    return "the module has no such entry point";
  case ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION:
    return "the block is too large for this kernel";
  case ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION:
    return "the grid is too large";
  case ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX:
  case ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE:
    return "the entry point takes other arguments";
  default:
    return "the driver refused";
  }
}

Error ze::check(ze_result_t result, const Twine &action) {
  if (result == ZE_RESULT_SUCCESS)
    return Error::success();
  return createStringError("cannot " + action + ": " + describe(result) +
                           " (Level Zero error 0x" +
                           utohexstr(result, /*LowerCase=*/true) + ")");
}
