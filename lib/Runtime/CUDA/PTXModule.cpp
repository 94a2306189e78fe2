//===- PTXModule.cpp - PTX that the driver has compiled -------------------===//

#include "Runtime/CUDA/PTXModule.h"

#include "Support/Error.h"
#include "Support/Text.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail::cuda;

PTXModule::~PTXModule() {
  if (handle)
    context->releaseWhenIdle([&] { context->api.cuModuleUnload(handle); });
}

Error PTXModule::compile(const std::string &code) {
  std::vector<char> log(16384);
  JitOption options[] = {JitOption::ErrorLogBuffer,
                         JitOption::ErrorLogBufferBytes};
  // The size travels in the place of a pointer, not behind one.
  void *values[] = {log.data(), reinterpret_cast<void *>(log.size() - 1)};
  const Functions &api = context->api;
  ModuleHandle loaded = nullptr;
  if (Error error =
          api.check(api.cuModuleLoadDataEx(&loaded, code.c_str(),
                                           std::size(options), options, values),
                    "compile the PTX")) {
    std::string message = toString(std::move(error)) + "\n" + log.data();
    return makeError(StringRef(message).rtrim());
  }
  handle = loaded;
  return Error::success();
}

Error PTXModule::lookUp(const Step &step, unsigned workgroupBytes) {
  StringRef name = step.entry;
  const Functions &api = context->api;
  Entry &entry = entries[name];
  Result result =
      api.cuModuleGetFunction(&entry.function, handle, name.str().c_str());
  if (result == 0)
    result = api.cuFuncGetAttribute(&entry.maxThreads,
                                    FunctionAttribute::MaxThreadsPerBlock,
                                    entry.function);
  if (result == 0 && step.sharedBytes.str() != "0") {
    int declared = 0;
    result = api.cuFuncGetAttribute(
        &declared, FunctionAttribute::StaticSharedBytes, entry.function);
    entry.maxSharedBytes = workgroupBytes - declared;
    if (result == 0)
      result = api.cuFuncSetAttribute(entry.function,
                                      FunctionAttribute::MaxDynamicSharedBytes,
                                      entry.maxSharedBytes);
  }
  return api.check(result, "load the entry point " + quote(name));
}

Expected<std::unique_ptr<PTXModule>>
PTXModule::build(std::shared_ptr<Context> context, const std::string &code,
                 ArrayRef<const Step *> steps, unsigned workgroupBytes) {
  auto module = std::make_unique<PTXModule>(context);
  auto load = [&]() -> Error {
    if (Error error = module->compile(code))
      return error;
    for (const Step *step : steps)
      if (Error error = module->lookUp(*step, workgroupBytes))
        return error;
    return Error::success();
  };
  if (Error error = context->enter(load))
    return error;
  return module;
}
