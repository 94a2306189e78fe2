//===- OpenCL.cpp - The OpenCL runtime under the CPU driver ---------------===//

#include "OpenCL.h"

#include "Runtime/Discovery/Search.h"
#include "Runtime/Discovery/SharedLibrary.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace llvm;
using namespace gpuatomic::cpu;
using namespace gpuatomic::detail;

namespace {
struct Runtime {
  StringLiteral name;
  StringLiteral title;
  StringLiteral library;
};
} // namespace

static constexpr Runtime runtimes[] = {
    {"intel", "Intel OpenCL", "libintelocl.so"},
    {"pocl", "PoCL", "libpocl.so.2"}};

/// The places where a runtime is, or is said to be, installed.
static std::vector<std::string> findRuntime(StringRef library) {
  std::vector<std::string> paths = findLibraries(library);
  // conda-forge keeps Intel's runtime in a folder of its own.
  append_range(paths, findLibraries(("intel-ocl-cpu/" + library).str()));

  std::error_code code;
  for (sys::fs::directory_iterator entry("/etc/OpenCL/vendors", code), end;
       !code && entry != end; entry.increment(code))
    if (auto file = MemoryBuffer::getFile(entry->path()))
      if (StringRef path = (*file)->getBuffer().trim();
          sys::path::filename(path).starts_with(library))
        paths.push_back(path.str());
  return paths;
}

/// Intel's runtime needs the TBB that lies beside it, which in turn may need
/// the help that `SharedLibrary` gives with libstdc++.
static Error preloadTBB(StringRef runtimePath) {
  const char *name = "libtbb.so.12";
  std::string path = (sys::path::parent_path(runtimePath) + "/" + name).str();
  if (!sys::fs::exists(path) || SharedLibrary::isLoaded(name))
    return Error::success();
  return SharedLibrary::open(path).takeError();
}

static Expected<OpenCL> openAt(const std::string &path,
                               const Runtime &runtime) {
  if (runtime.name == "intel")
    if (Error error = preloadTBB(path))
      return error;
  // Intel's compiler uses freed memory when it copies instructions across the
  // barriers of a kernel that has many.
  if (runtime.name == "intel")
    setenv("CL_CONFIG_LLVM_OPTIONS",
           "-sycl-barrier-copy-instruction-threshold=0", /*overwrite=*/0);
  // PoCL's default method runs a workgroup of one thread twice if the kernel
  // has a barrier in a branch. It reads the variable at each kernel's first
  // launch.
  if (runtime.name == "pocl")
    setenv("POCL_WORK_GROUP_METHOD", "cbs", /*overwrite=*/0);
  // PoCL's clang would bind to the program's LLVM, as in mlir-runner, and
  // crash. Other programs keep the usual binding, which sanitizers need.
  bool meetsLLVM =
      runtime.name == "pocl" && dlsym(RTLD_DEFAULT, "LLVMContextCreate");
  Expected<SharedLibrary> library =
      SharedLibrary::open(path, meetsLLVM ? RTLD_DEEPBIND : 0);
  if (!library)
    return library.takeError();

  void *(*lookUp)(const char *) = nullptr;
  clIcdGetPlatformIDsKHR_fn getPlatforms = nullptr;
  if (library->bind("clGetExtensionFunctionAddress", lookUp))
    getPlatforms = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(
        lookUp("clIcdGetPlatformIDsKHR"));
  cl_platform_id platform = nullptr;
  if (!getPlatforms || getPlatforms(1, &platform, nullptr) != CL_SUCCESS)
    return createStringError(path + " has no OpenCL platform");

  // By cl_khr_icd, every object starts with a pointer to the dispatch table.
  OpenCL cl{runtime.title, *reinterpret_cast<cl_icd_dispatch **>(platform)};
  if (cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cl.device,
                         nullptr) != CL_SUCCESS)
    return createStringError(path + " has no device for this CPU");
  if (!StringRef(cl.getString(CL_DEVICE_IL_VERSION)).contains("SPIR-V"))
    return createStringError(path + " was built without SPIR-V");
  if (!(cl.get<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) &
        CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
    return createStringError(path + " cannot share the process's memory");
  return cl;
}

Expected<OpenCL> OpenCL::open(StringRef name) {
  std::vector<std::string> problems;
  for (const Runtime &runtime : runtimes) {
    if (!name.empty() && name != runtime.name)
      continue;
    std::vector<std::string> paths = findRuntime(runtime.library);
    if (paths.empty())
      paths.push_back(runtime.library.str());
    for (const std::string &path : paths) {
      Expected<OpenCL> cl = openAt(path, runtime);
      if (cl)
        return cl;
      problems.push_back(toString(cl.takeError()));
    }
  }
  return createStringError("it needs Intel's OpenCL runtime (intel-opencl-rt, "
                           "from PyPI with intel-cmplr-lib-rt) or PoCL (" +
                           join(problems, "; ") + ")");
}

std::string OpenCL::getString(cl_device_info property) const {
  std::vector<char> text = getList<char>(property);
  text.push_back(0);
  return StringRef(text.data()).trim().str();
}

bool OpenCL::hasExtension(StringRef extension) const {
  std::string extensions = getString(CL_DEVICE_EXTENSIONS);
  return is_contained(split(extensions, ' '), extension);
}
