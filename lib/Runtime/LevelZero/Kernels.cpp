//===- Kernels.cpp - A bundle's entry points, built on demand -------------===//

#include "Runtime/LevelZero/Kernels.h"

#include "Runtime/Modules/EntryPoint.h"
#include "Support/Error.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail::ze;

static std::string readLog(const gpuatomic::detail::ze::Api &api,
                           ze_module_build_log_handle_t log) {
  size_t size = 0;
  if (!log ||
      api.zeModuleBuildLogGetString(log, &size, nullptr) != ZE_RESULT_SUCCESS)
    return {};
  std::vector<char> text(size + 1);
  api.zeModuleBuildLogGetString(log, &size, text.data());
  return StringRef(text.data()).trim().str();
}

Error Builder::build(StringRef code, Owned<ze_module_handle_t> &module) const {
  auto desc = makeStruct<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
  desc.format = ZE_MODULE_FORMAT_IL_SPIRV;
  desc.inputSize = code.size();
  desc.pInputModule = code.bytes_begin();
  desc.pBuildFlags = flags;

  ze_module_handle_t handle = nullptr;
  ze_module_build_log_handle_t logHandle = nullptr;
  ze_result_t result =
      api.zeModuleCreate(context, device, &desc, &handle, &logHandle);
  Owned<ze_module_build_log_handle_t> log(logHandle,
                                          api.zeModuleBuildLogDestroy);
  if (Error error = check(result, "build the module")) {
    std::string text = readLog(api, log.get());
    return makeError(toString(std::move(error)) + (text.empty() ? "" : "\n") +
                     text);
  }
  module.reset(handle);
  return Error::success();
}

static StringRef getBytes(ArrayRef<uint32_t> words) {
  return {reinterpret_cast<const char *>(words.data()), 4 * words.size()};
}

/// Each build has a fixed cost, so cutting pays only if some entry points are
/// likely never to run.
static bool isWorthCutting(const Bundle &bundle) {
  // A bundle of more kernels is taken for a batch that runs from end to end.
  constexpr size_t maxKernels = 8;
  size_t choices = 0;
  for (const Kernel &kernel : bundle.kernels)
    choices += kernel.variants.size();
  return choices > 1 && bundle.kernels.size() <= maxKernels;
}

Error Kernels::open(const Bundle &bundle) {
  code = bundle.code;
  if (Error error = SPIRVModule::read(code).moveInto(spirv))
    return addContext("cannot build the module", std::move(error));
  if (isWorthCutting(bundle) && canSeparateEntryPoints(spirv))
    return Error::success();
  Error error = builder.build(code, whole);
  if (!error)
    return error;

  // A tuned form that does not build must not take the plain ones with it.
  SmallVector<StringRef> plain;
  bool hasTuned = false;
  for (const Kernel &kernel : bundle.kernels) {
    hasTuned |= kernel.variants.size() > 1;
    plain.push_back(kernel.variants.back().step.entry);
    for (const Step &step : kernel.after)
      plain.push_back(step.entry);
  }
  std::vector<uint32_t> words = extractEntryPoints(spirv, plain);
  if (!hasTuned || words.empty())
    return error;
  consumeError(std::move(error));
  return builder.build(getBytes(words), whole);
}

Error Kernels::create(const std::string &name, Entry &entry) const {
  std::string action = "create the kernel '" + name + "'";
  if (!spirv.findEntryPoint(name))
    return makeError("cannot " + action +
                     ": the module has no such entry point");
  if (!whole && !entry.module) {
    if (Error error = builder.build(
            getBytes(extractEntryPoints(spirv, StringRef(name))), entry.module))
      return addContext("entry point '" + name + "'", std::move(error));
  }

  const Api &api = builder.api;
  auto desc = makeStruct<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
  desc.pKernelName = name.c_str();
  Owned<ze_kernel_handle_t> kernel(nullptr, api.zeKernelDestroy);
  ze_result_t result = ze::create(kernel, api.zeKernelCreate,
                                  (whole ? whole : entry.module).get(), &desc);
  // A kernel may follow pointers that it loads, and the driver makes only its
  // arguments resident unless it is told so.
  if (result == ZE_RESULT_SUCCESS)
    result = api.zeKernelSetIndirectAccess(
        kernel.get(), ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST |
                          ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                          ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
  if (result == ZE_RESULT_SUCCESS)
    entry.kernel = std::move(kernel);
  return check(result, action);
}

Expected<ze_kernel_handle_t> Kernels::get(const std::string &name) {
  std::unique_lock entriesLock(entriesMutex);
  // A StringMap never moves its values.
  Entry &entry = entries.try_emplace(name, builder.api).first->second;
  entriesLock.unlock();

  std::lock_guard lock(entry.mutex);
  if (!entry.kernel)
    if (Error error = create(name, entry))
      return error;
  return entry.kernel.get();
}
