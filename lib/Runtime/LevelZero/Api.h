//===- Api.h - The Level Zero functions that the runtime calls --*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_LEVELZERO_API_H
#define GPUATOMIC_LIB_RUNTIME_LEVELZERO_API_H

#include "Runtime/Discovery/SharedLibrary.h"
#include "llvm/ADT/Twine.h"

#include <level_zero/ze_api.h>
#include <memory>
#include <vector>

namespace gpuatomic::detail::ze {

#define GPUATOMIC_ZE_FUNCTIONS(X)                                              \
  X(zeInit)                                                                    \
  X(zeDriverGet)                                                               \
  X(zeDriverGetApiVersion)                                                     \
  X(zeDriverGetExtensionProperties)                                            \
  X(zeDeviceGet)                                                               \
  X(zeDeviceGetProperties)                                                     \
  X(zeDeviceGetComputeProperties)                                              \
  X(zeDeviceGetModuleProperties)                                               \
  X(zeDeviceGetMemoryProperties)                                               \
  X(zeDeviceGetMemoryAccessProperties)                                         \
  X(zeDeviceGetCommandQueueGroupProperties)                                    \
  X(zeContextCreate)                                                           \
  X(zeContextDestroy)                                                          \
  X(zeMemAllocDevice)                                                          \
  X(zeMemAllocShared)                                                          \
  X(zeMemAllocHost)                                                            \
  X(zeMemFree)                                                                 \
  X(zeContextMakeMemoryResident)                                               \
  X(zeModuleCreate)                                                            \
  X(zeModuleDestroy)                                                           \
  X(zeModuleBuildLogGetString)                                                 \
  X(zeModuleBuildLogDestroy)                                                   \
  X(zeKernelCreate)                                                            \
  X(zeKernelDestroy)                                                           \
  X(zeKernelSetGroupSize)                                                      \
  X(zeKernelSetArgumentValue)                                                  \
  X(zeKernelSetIndirectAccess)                                                 \
  X(zeCommandQueueCreate)                                                      \
  X(zeCommandQueueDestroy)                                                     \
  X(zeCommandQueueExecuteCommandLists)                                         \
  X(zeCommandQueueSynchronize)                                                 \
  X(zeCommandListCreate)                                                       \
  X(zeCommandListDestroy)                                                      \
  X(zeCommandListClose)                                                        \
  X(zeCommandListReset)                                                        \
  X(zeCommandListAppendBarrier)                                                \
  X(zeCommandListAppendMemoryCopy)                                             \
  X(zeCommandListAppendMemoryFill)                                             \
  X(zeCommandListAppendLaunchKernel)                                           \
  X(zeEventPoolCreate)                                                         \
  X(zeEventPoolDestroy)                                                        \
  X(zeEventCreate)                                                             \
  X(zeEventDestroy)                                                            \
  X(zeEventHostReset)                                                          \
  X(zeEventHostSynchronize)                                                    \
  X(zeEventQueryKernelTimestamp)

/// The entry points of the loader, or of a driver that is called without one.
struct Api {
  static llvm::Expected<Api> bind(const SharedLibrary &library);

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name.
#define GPUATOMIC_DECLARE(name) decltype(&::name) name = nullptr;
  GPUATOMIC_ZE_FUNCTIONS(GPUATOMIC_DECLARE)
#undef GPUATOMIC_DECLARE
};

/// Turns a failure into an error that reads "cannot ACTION: CAUSE".
llvm::Error check(ze_result_t result, const llvm::Twine &action);

/// A zeroed structure with its type set, as every call wants them.
template <typename T>
T makeStruct(ze_structure_type_t type) {
  T value = {};
  value.stype = type;
  return value;
}

/// Calls `query(&count, items)` for the count, and again for the items, which
/// start as copies of `blank`.
template <typename T, typename Query>
llvm::Error queryList(std::vector<T> &items, const llvm::Twine &action,
                      Query query, const T &blank = {}) {
  uint32_t count = 0;
  if (llvm::Error error = check(query(&count, nullptr), action))
    return error;
  items.assign(count, blank);
  if (count == 0)
    return llvm::Error::success();
  ze_result_t result = query(&count, items.data());
  items.resize(count);
  return check(result, action);
}

/// Owns a handle, given the function that destroys it.
template <typename Handle>
using Owned =
    std::unique_ptr<std::remove_pointer_t<Handle>, ze_result_t (*)(Handle)>;

/// Holds another's handle, and never destroys it.
template <typename Handle>
Owned<Handle> borrow(void *handle) {
  return {static_cast<Handle>(handle),
          [](Handle) { return ZE_RESULT_SUCCESS; }};
}

/// Calls `function(arguments..., &handle)`, and gives the handle to `owner`.
template <typename Handle, typename Function, typename... Arguments>
ze_result_t create(Owned<Handle> &owner, Function function,
                   Arguments... arguments) {
  Handle handle = nullptr;
  ze_result_t result = function(arguments..., &handle);
  if (result == ZE_RESULT_SUCCESS)
    owner.reset(handle);
  return result;
}

} // namespace gpuatomic::detail::ze

#endif // GPUATOMIC_LIB_RUNTIME_LEVELZERO_API_H
