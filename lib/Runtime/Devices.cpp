//===- Devices.cpp - Listing and choosing devices -------------------------===//

#include "Runtime/DriverDevice.h"
#include "Support/Error.h"
#include "Support/Text.h"
#include "Target/Names.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;

namespace {
struct Backend {
  Api api;
  Expected<std::vector<DeviceInfo>> (*listDevices)();
  Expected<std::shared_ptr<Driver>> (*openDevice)(unsigned index);
  /// Tells whether there is a GPU, without loading a driver for the CPU. Null
  /// if only the list can tell.
  bool (*hasGPU)() = nullptr;

  /// Gives at least one device, or an error.
  Expected<std::vector<DeviceInfo>> list() const;
  Expected<std::shared_ptr<Device>> open(unsigned index,
                                         const DeviceInfo &info) const;
};
} // namespace

/// In order of preference: a GPU's own API comes before Vulkan.
static constexpr Backend backends[] = {
    {Api::LevelZero, listLevelZeroDevices, openLevelZeroDevice,
     hasLevelZeroGPU},
    {Api::CUDA, listCUDADevices, openCUDADevice},
    {Api::Vulkan, listVulkanDevices, openVulkanDevice, hasVulkanGPU},
};

Expected<std::vector<DeviceInfo>> Backend::list() const {
  Expected<std::vector<DeviceInfo>> devices = listDevices();
  if (!devices || devices->empty())
    return addContext("no " + getName(api) + " device",
                      devices ? makeError("the driver reports none")
                              : devices.takeError());
  for (auto [index, info] : enumerate(*devices))
    info.id = (getName(api) + ":" + Twine(index)).str();
  return devices;
}

Expected<std::shared_ptr<Device>> Backend::open(unsigned index,
                                                const DeviceInfo &info) const {
  Expected<std::shared_ptr<Driver>> driver = openDevice(index);
  if (!driver)
    return addContext("cannot open device " + info.id, driver.takeError());
  return makeDevice(std::move(*driver), info);
}

std::vector<DeviceInfo> Device::list(std::vector<std::string> *absences) {
  std::vector<DeviceInfo> all;
  for (const Backend &backend : backends) {
    Expected<std::vector<DeviceInfo>> devices = backend.list();
    if (devices)
      append_range(all, *devices);
    else if (absences)
      absences->push_back(toString(devices.takeError()));
    else
      consumeError(devices.takeError());
  }
  return all;
}

static Expected<std::shared_ptr<Device>> openDefault() {
  // A CPU driver brings an LLVM into the process, so none is loaded until it is
  // known to be needed.
  for (const Backend &backend : backends) {
    if (backend.hasGPU && !backend.hasGPU())
      continue;
    std::optional<std::vector<DeviceInfo>> devices =
        expectedToOptional(backend.list());
    if (devices && devices->front().isGPU)
      return backend.open(0, devices->front());
  }
  std::string reasons;
  for (const Backend &backend : backends) {
    Expected<std::vector<DeviceInfo>> devices = backend.list();
    if (devices)
      return backend.open(0, devices->front());
    reasons += "\n  " + toString(devices.takeError());
  }
  return makeError("there is no device" + reasons);
}

Expected<std::shared_ptr<Device>> Device::open(StringRef id) {
  if (id.empty())
    return openDefault();
  auto [written, number] = id.split(':');
  std::optional<StringRef> name = findSameName(written, apiNames);
  if (!name)
    return makeError("unknown device " + quote(id) +
                     suggest(written, apiNames));
  unsigned index = 0;
  if (id.contains(':') && number.getAsInteger(10, index))
    return makeError("unknown device " + quote(id) +
                     ": expected a number after ':', as in '" + *name + ":0'");

  const Backend *backend = find_if(
      backends, [&](const Backend &b) { return getName(b.api) == *name; });
  Expected<std::vector<DeviceInfo>> devices = backend->list();
  if (!devices)
    return devices.takeError();
  if (index < devices->size())
    return backend->open(index, (*devices)[index]);
  SmallVector<StringRef> ids;
  for (const DeviceInfo &info : *devices)
    ids.push_back(info.id);
  return makeError("there is no device " + quote(id) + listChoices(ids));
}

Expected<std::shared_ptr<Device>>
Device::adopt(const LevelZeroHandles &handles) {
  unsigned index = 0;
  Expected<std::shared_ptr<Driver>> driver =
      adoptLevelZeroDevice(handles, index);
  if (!driver)
    return addContext("cannot adopt the Level Zero device", driver.takeError());
  return makeDevice(std::move(*driver), cantFail(backends[0].list())[index]);
}
