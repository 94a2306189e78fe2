//===- Loader.cpp - Finding the Level Zero devices ------------------------===//
//
// The loader takes a driver from outside its own list only through
// ZE_ENABLE_ALT_DRIVERS, which replaces that list for the whole process. So it
// is given the CPU driver only where it has nothing else to do. Where it serves
// a GPU or another part of the program, or is missing, the CPU driver is called
// directly.
//
//===----------------------------------------------------------------------===//

#include "Runtime/LevelZero/Loader.h"

#include "Runtime/Discovery/FoundDevices.h"
#include "Runtime/Discovery/Search.h"
#include "Runtime/Driver.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

#include <level_zero/ze_ddi.h>
#include <list>

using namespace llvm;
using namespace gpuatomic::detail;
using namespace gpuatomic::detail::ze;

static constexpr const char *loaderName = "libze_loader.so.1";
static constexpr const char *validationName = "libze_validation_layer.so.1";
static constexpr const char *driversVariable = "ZE_ENABLE_ALT_DRIVERS";

/// Asks Intel's GPU drivers themselves for a GPU: version 1.8 of the loader
/// crashes in zeInit if a driver is installed and finds none.
static bool hasIntelGPU() {
  // Starting a driver takes time, and Intel's ends a process that runs under
  // AddressSanitizer. The second node is that of WSL.
  bool hasNode = sys::fs::exists("/dev/dri") || sys::fs::exists("/dev/dxg");
  for (const char *name :
       {"libze_intel_gpu.so.1", "libze_intel_gpu_legacy1.so.1"}) {
    if (!hasNode && !SharedLibrary::isLoaded(name))
      continue;
    std::optional<SharedLibrary> driver =
        expectedToOptional(SharedLibrary::open(name));
    ze_pfnGetGlobalProcAddrTable_t getTable = nullptr;
    if (!driver || !driver->bind("zeGetGlobalProcAddrTable", getTable))
      continue;
    // A newer driver may fill in a longer table than these headers declare.
    std::array<ze_global_dditable_t, 32> table = {};
    if (getTable(ZE_API_VERSION_CURRENT, table.data()) == ZE_RESULT_SUCCESS &&
        table[0].pfnInit && table[0].pfnInit(0) == ZE_RESULT_SUCCESS)
      return true;
  }
  return false;
}

static Error addDevices(const SharedLibrary &library,
                        std::vector<PhysicalDevice> &devices) {
  Expected<Api> api = Api::bind(library);
  if (!api)
    return api.takeError();
  if (Error error = check(api->zeInit(0), "start Level Zero"))
    return error;
  std::vector<ze_driver_handle_t> drivers;
  if (Error error = queryList(drivers, "list the drivers", api->zeDriverGet))
    return error;

  for (ze_driver_handle_t driver : drivers) {
    std::vector<ze_device_handle_t> handles;
    if (Error error = queryList(handles, "list the devices",
                                [&](uint32_t *count, auto items) {
                                  return api->zeDeviceGet(driver, count, items);
                                }))
      return error;
    for (ze_device_handle_t handle : handles) {
      auto properties = makeStruct<ze_device_properties_t>(
          ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
      if (Error error = check(api->zeDeviceGetProperties(handle, &properties),
                              "query a device"))
        return error;
      // Neural processors take graphs, not kernels.
      if (!is_contained({ZE_DEVICE_TYPE_GPU, ZE_DEVICE_TYPE_CPU},
                        properties.type))
        continue;
      PhysicalDevice device{*api, driver, handle, properties};
      devices.insert(
          device.isGPU()
              ? partition_point(devices, std::mem_fn(&PhysicalDevice::isGPU))
              : devices.end(),
          device);
    }
  }
  return Error::success();
}

/// Opens the loader, and the layers of its own version.
static Expected<SharedLibrary> openLoader() {
  if (SharedLibrary::isLoaded(loaderName))
    return SharedLibrary::open(loaderName);
  Expected<SharedLibrary> loader = SharedLibrary::find(loaderName);
  if (!loader)
    return loader;
  if (Error error = loader->preloadSibling("libze_tracing_layer.so.1"))
    return error;
  if (isVariableOn("ZE_ENABLE_VALIDATION_LAYER"))
    if (Error error = loader->preloadSibling(validationName))
      return error;
  return loader;
}

/// Adds the loader's devices: those of `onlyDriver`, if there is one.
static Error addLoaderDevices(const SharedLibrary *onlyDriver,
                              std::vector<PhysicalDevice> &devices) {
  std::list<ScopedVariable> variables;
  if (onlyDriver)
    variables.emplace_back(driversVariable, onlyDriver->getLoadedPath());
  // The check of handles' lifetimes is left to the user: it does not know the
  // log of a failed build, and refuses to read or destroy it.
  if (wantsValidation())
    for (const char *name :
         {"ZE_ENABLE_VALIDATION_LAYER", "ZE_ENABLE_PARAMETER_VALIDATION"})
      variables.emplace_back(name, "1");

  Expected<SharedLibrary> loader = openLoader();
  if (!loader)
    return loader.takeError();
  if (Error error = addDevices(*loader, devices))
    return error;
  if (wantsValidation() && !SharedLibrary::isLoaded(validationName)) {
    devices.clear();
    return createStringError("GPUATOMIC_VALIDATE is set, but the loader has "
                             "no validation layer");
  }
  return Error::success();
}

/// Opens the CPU driver, if it has a runtime to work with.
static Expected<SharedLibrary> openCPUDriver() {
  Expected<SharedLibrary> driver =
      SharedLibrary::find("libze_gpuatomic_cpu.so");
  const char *(*getFailure)() = nullptr;
  if (driver && driver->bind("gpuatomicCPUDriverGetFailure", getFailure))
    if (const char *failure = getFailure())
      return createStringError(failure);
  return driver;
}

bool gpuatomic::detail::hasLevelZeroGPU() {
  return !getVariable(driversVariable).empty() || hasIntelGPU();
}

/// Finds what devices it can, and returns what went wrong on the way.
static Error findDevices(std::vector<PhysicalDevice> &devices) {
  // A user who names the drivers gets those and no other.
  if (!getVariable(driversVariable).empty())
    return addLoaderDevices(nullptr, devices);

  bool isLoaderTaken = SharedLibrary::isLoaded(loaderName);
  bool hasGPU = hasIntelGPU();
  Error problems = hasGPU ? addLoaderDevices(nullptr, devices)
                          : createStringError("no Intel GPU was found");
  auto note = [&](Error error) {
    problems = joinErrors(std::move(problems), std::move(error));
  };

  Expected<SharedLibrary> cpuDriver = openCPUDriver();
  if (!cpuDriver) {
    note(createStringError("the CPU driver is not available: " +
                           toString(cpuDriver.takeError())));
    return problems;
  }
  if (!hasGPU && (!isLoaderTaken || wantsValidation())) {
    note(addLoaderDevices(&*cpuDriver, devices));
    // A direct call would pass the validation layer by.
    if (!devices.empty() || wantsValidation())
      return problems;
  }
  note(addDevices(*cpuDriver, devices));
  return problems;
}

Expected<ArrayRef<PhysicalDevice>> ze::getPhysicalDevices() {
  // Never destroyed: a device may be closed by another static's destructor.
  static const auto *const found =
      new FoundDevices<PhysicalDevice>(findDevices);
  return found->get();
}
