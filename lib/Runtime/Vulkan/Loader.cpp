//===- Loader.cpp - Finding the Vulkan devices ----------------------------===//

#include "Runtime/Vulkan/Loader.h"

#include "Runtime/Discovery/FoundDevices.h"
#include "Runtime/Discovery/SecondLLVM.h"
#include "Runtime/Discovery/SharedLibrary.h"
#include "Runtime/Driver.h"
#include "Runtime/Vulkan/Validation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace gpuatomic::detail;
using namespace gpuatomic::detail::vk;

static constexpr const char *loaderName = "libvulkan.so.1";

template <typename Function>
static Function getFunction(PFN_vkGetInstanceProcAddr lookUp,
                            VkInstance instance, const char *name) {
  return reinterpret_cast<Function>(lookUp(instance, name));
}

/// Makes an instance of the installed drivers, or else of `onlyDriver`.
static Expected<VkInstance>
createInstance(PFN_vkGetInstanceProcAddr lookUp,
               PFN_vkGetInstanceProcAddrLUNARG onlyDriver) {
  auto application =
      makeStruct<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.pEngineName = "gpuatomic";
  application.apiVersion = VK_API_VERSION_1_2;
  auto info =
      makeStruct<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;
  std::vector<const char *> extensions;

  auto driver = makeStruct<VkDirectDriverLoadingInfoLUNARG>(
      VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_INFO_LUNARG);
  driver.pfnGetInstanceProcAddr = onlyDriver;
  VkDirectDriverLoadingListLUNARG drivers = {
      VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_LIST_LUNARG, nullptr,
      VK_DIRECT_DRIVER_LOADING_MODE_EXCLUSIVE_LUNARG, 1, &driver};
  if (onlyDriver) {
    extensions.push_back(VK_LUNARG_DIRECT_DRIVER_LOADING_EXTENSION_NAME);
    info.pNext = &drivers;
  }

  ValidationLayerScope validation;
  if (wantsValidation()) {
    if (Error error = validation.enter())
      return error;
    extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &validationLayerName;
  }
  info.enabledExtensionCount = extensions.size();
  info.ppEnabledExtensionNames = extensions.data();

  VkInstance instance = VK_NULL_HANDLE;
  auto create =
      getFunction<PFN_vkCreateInstance>(lookUp, nullptr, "vkCreateInstance");
  if (Error error = check(create(&info, nullptr, &instance), "start Vulkan"))
    return error;
  return instance;
}

/// The messenger lasts as long as the instance, which is never destroyed.
static Error addFatalMessenger(PFN_vkGetInstanceProcAddr lookUp,
                               VkInstance instance) {
  VkDebugUtilsMessengerCreateInfoEXT info = getFatalMessengerInfo();
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  return check(getFunction<PFN_vkCreateDebugUtilsMessengerEXT>(
                   lookUp, instance, "vkCreateDebugUtilsMessengerEXT")(
                   instance, &info, nullptr, &messenger),
               "listen to the validation layer");
}

/// Adds the devices that are fit for use, and returns why the others are not.
static Error addDevices(const SharedLibrary &loader,
                        PFN_vkGetInstanceProcAddrLUNARG onlyDriver,
                        std::vector<PhysicalDevice> &devices) {
  PFN_vkGetInstanceProcAddr lookUp = nullptr;
  if (!loader.bind("vkGetInstanceProcAddr", lookUp))
    return createStringError(loader.getPath() + " is not a Vulkan loader");
  Expected<VkInstance> instance = createInstance(lookUp, onlyDriver);
  if (!instance)
    return instance.takeError();
  Expected<vk::Api> api = vk::Api::bind(lookUp, *instance);
  if (!api)
    return api.takeError();
  if (wantsValidation())
    if (Error error = addFatalMessenger(lookUp, *instance))
      return error;

  uint32_t count = 0;
  VkResult result = api->vkEnumeratePhysicalDevices(*instance, &count, nullptr);
  std::vector<VkPhysicalDevice> handles(count);
  if (result == VK_SUCCESS && count != 0)
    result = api->vkEnumeratePhysicalDevices(*instance, &count, handles.data());
  if (Error error = check(result, "list the devices"))
    return error;

  Error problems = Error::success();
  for (VkPhysicalDevice handle : ArrayRef(handles).take_front(count)) {
    Expected<Description> description = describe(*api, handle);
    if (!description) {
      problems = joinErrors(std::move(problems), description.takeError());
      continue;
    }
    auto place = partition_point(devices, [&](const PhysicalDevice &device) {
      return device.description.rank <= description->rank;
    });
    devices.insert(place, {*api, handle, std::move(*description)});
  }
  return problems;
}

/// The system's loader comes first: it knows where the system keeps drivers.
static Error addInstalledDevices(std::vector<PhysicalDevice> &devices) {
  Expected<SharedLibrary> loader = SharedLibrary::open(loaderName);
  if (!loader) {
    consumeError(loader.takeError());
    loader = SharedLibrary::find(loaderName);
  }
  return loader ? addDevices(*loader, nullptr, devices) : loader.takeError();
}

/// Adds the lavapipe of the library folders, which no loader knows of.
static Error addLavapipe(std::vector<PhysicalDevice> &devices) {
  std::vector<std::string> paths = findLibraries("libvulkan_lvp.so");
  if (paths.empty())
    return Error::success();
  Expected<SharedLibrary> loader = SharedLibrary::find(loaderName);
  if (!loader)
    return loader.takeError();
  if (Error error = keepLLVMsApart(paths.front()))
    return error;
  Expected<SharedLibrary> driver = SharedLibrary::open(paths.front());
  if (!driver)
    return driver.takeError();
  PFN_vkGetInstanceProcAddrLUNARG lookUp = nullptr;
  if (!driver->bind("vk_icdGetInstanceProcAddr", lookUp))
    return createStringError(paths.front() + " is not a Vulkan driver");
  return addDevices(*loader, lookUp, devices);
}

static bool areDriversNamed() {
  return !getVariable("VK_DRIVER_FILES").empty() ||
         !getVariable("VK_ICD_FILENAMES").empty();
}

static bool isGPU(const PhysicalDevice &device) {
  return !device.description.target.isCPU;
}

/// Finds what devices it can, and returns what went wrong on the way.
static Error findDevices(std::vector<PhysicalDevice> &devices) {
  Error problems = addInstalledDevices(devices);
  // A user who names the drivers gets those and no other.
  if (areDriversNamed() || any_of(devices, isGPU))
    return problems;

  std::vector<PhysicalDevice> own;
  problems = joinErrors(std::move(problems), addLavapipe(own));
  if (!own.empty())
    devices = std::move(own);
  return problems;
}

Expected<ArrayRef<PhysicalDevice>> vk::getPhysicalDevices() {
  // Never destroyed: a device may be closed by another static's destructor.
  static const auto *const found =
      new FoundDevices<PhysicalDevice>(findDevices);
  return found->get();
}

static bool findGPU() {
  // The loader starts every installed driver, and several of Mesa's link LLVM.
  static constexpr const char *nodes[] = {
      "/dev/dri", "/dev/dxg", "/dev/kgsl-3d0", "/dev/mali0", "/dev/nvidiactl"};
  if (!areDriversNamed() &&
      none_of(nodes, [](const char *node) { return sys::fs::exists(node); }))
    return false;
  const char *disabled = "VK_LOADER_DRIVERS_DISABLE";
  std::string others = getVariable(disabled).str();
  ScopedVariable withoutLavapipe(disabled,
                                 others.empty() ? "*lvp*" : others + ",*lvp*");
  std::vector<PhysicalDevice> devices;
  consumeError(addInstalledDevices(devices));
  return any_of(devices, isGPU);
}

bool gpuatomic::detail::hasVulkanGPU() {
  static const bool found = findGPU();
  return found;
}
