//===- Bundle.cpp - Compiling, saving and inspecting kernels --------------===//

#include "CAPI/Handles.h"
#include "Support/Error.h"
#include "Support/RunCompiler.h"

using namespace llvm;
using namespace gpuatomic;

struct GPUAtomicTarget {
  explicit GPUAtomicTarget(const Target &target) : json(target.toJSON()) {}
  std::string json;
};

GPUAtomicError *gpuatomicTargetLoad(const char *description,
                                    GPUAtomicTarget **target) {
  return giveHandle(loadTarget(description), target);
}

const char *gpuatomicTargetGetJSON(const GPUAtomicTarget *target) {
  return target->json.c_str();
}

void gpuatomicTargetDestroy(GPUAtomicTarget *target) { delete target; }

static GPUAtomicParameter describe(const Parameter &parameter) {
  static_assert(Parameter::Kind{GPUAtomicMemRef} == Parameter::Kind::MemRef &&
                Parameter::Kind{GPUAtomicPointer} == Parameter::Kind::Pointer &&
                Parameter::Kind{GPUAtomicLocal} == Parameter::Kind::Local);
  return {static_cast<int32_t>(parameter.kind),
          static_cast<GPUAtomicType>(parameter.type), parameter.sizes.size(),
          parameter.sizes.data(),
          parameter.strides.empty() ? nullptr : parameter.strides.data()};
}

GPUAtomicBundle::GPUAtomicBundle(Bundle contents, std::string bytes)
    : bundle(std::move(contents)), bytes(std::move(bytes)),
      parameters(bundle.kernels.size()) {
  for (auto [kernel, described] : zip_equal(bundle.kernels, parameters)) {
    append_range(described, map_range(kernel.parameters, describe));
    kernels.push_back(
        {kernel.name.c_str(), described.size(), described.data()});
  }
  for (const Explanation &e : bundle.explanations)
    explanations.push_back({e.function.c_str(), e.file.c_str(), e.line,
                            e.column, e.operation.c_str(), e.strategy.c_str(),
                            e.message.c_str()});
}

GPUAtomicError *gpuatomicBundleParse(const void *bytes, size_t size,
                                     GPUAtomicBundle **bundle) {
  StringRef data(static_cast<const char *>(bytes), size);
  Expected<Bundle> parsed = Bundle::parse(data);
  if (!parsed)
    return report(parsed.takeError());
  *bundle = new GPUAtomicBundle(std::move(*parsed), data.str());
  return nullptr;
}

static GPUAtomicError *compile(const char *path, StringRef input,
                               const char *target, const char *const *flags,
                               GPUAtomicBundle **bundle) {
  std::vector<std::string> arguments = {"--target", target};
  for (; flags && *flags; ++flags)
    arguments.emplace_back(*flags);
  arguments.insert(arguments.end(), {"--", path});

  Expected<CompilerResult> result = runCompiler(arguments, input);
  if (!result)
    return report(result.takeError());
  StringRef log = StringRef(result->diagnostics).rtrim();
  if (!result->succeeded)
    return report(makeError(log));
  GPUAtomicError *error = gpuatomicBundleParse(result->output.data(),
                                               result->output.size(), bundle);
  if (!error)
    (*bundle)->log = log.str();
  return error;
}

GPUAtomicError *gpuatomicCompileFile(const char *path, const char *target,
                                     const char *const *flags,
                                     GPUAtomicBundle **bundle) {
  return compile(path, "", target, flags, bundle);
}

GPUAtomicError *gpuatomicCompile(const void *source, size_t size,
                                 const char *target, const char *const *flags,
                                 GPUAtomicBundle **bundle) {
  return compile("-", {static_cast<const char *>(source), size}, target, flags,
                 bundle);
}

const char *gpuatomicGetCompilerPath() {
  thread_local std::string path;
  path = findCompiler();
  return path.c_str();
}

const void *gpuatomicBundleGetBytes(const GPUAtomicBundle *bundle,
                                    size_t *size) {
  *size = bundle->bytes.size();
  return bundle->bytes.data();
}

const char *gpuatomicBundleGetLog(const GPUAtomicBundle *bundle) {
  return bundle->log.c_str();
}

void gpuatomicBundleDestroy(GPUAtomicBundle *bundle) { delete bundle; }

const GPUAtomicKernel *gpuatomicBundleGetKernels(const GPUAtomicBundle *bundle,
                                                 size_t *count) {
  *count = bundle->kernels.size();
  return bundle->kernels.data();
}

const GPUAtomicExplanation *
gpuatomicBundleGetExplanations(const GPUAtomicBundle *bundle, size_t *count) {
  *count = bundle->explanations.size();
  return bundle->explanations.data();
}

GPUAtomicError *gpuatomicBundleFindKernel(const GPUAtomicBundle *bundle,
                                          const char *name,
                                          const GPUAtomicKernel **kernel) {
  Expected<const Kernel *> found = bundle->bundle.findKernel(name);
  if (!found)
    return report(found.takeError());
  *kernel = &bundle->kernels[*found - bundle->bundle.kernels.data()];
  return nullptr;
}
