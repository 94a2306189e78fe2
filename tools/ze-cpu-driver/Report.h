//===- Report.h - What the CPU driver says of its device --------*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ZE_CPU_DRIVER_REPORT_H
#define GPUATOMIC_TOOLS_ZE_CPU_DRIVER_REPORT_H

#include "OpenCL.h"
#include "Runtime/Modules/SPIRVModule.h"
#include "Settings.h"

#include <level_zero/ze_api.h>

namespace gpuatomic::cpu {

/// The runtime's own properties in Level Zero's terms, less what the settings
/// take away.
struct Report {
  Report() = default;
  Report(const OpenCL &cl, const Settings &settings);

  /// Refuses a SPIR-V module that uses what is not reported. The runtime would
  /// either accept it or end the process.
  llvm::Error checkModule(const detail::SPIRVModule &spirv) const;

  /// `timerResolution` is in ticks a second.
  ze_device_properties_t device = {};
  ze_device_compute_properties_t compute = {};
  ze_device_module_properties_t module = {};
  ze_float_atomic_ext_properties_t floatAtomics = {};
  ze_device_memory_properties_t memory = {};
  ze_device_memory_access_properties_t access = {};
  std::vector<ze_driver_extension_properties_t> extensions;

private:
  void readDevice(const OpenCL &cl);
  void readCompute(const OpenCL &cl);
  void readModule(const OpenCL &cl);
  void imitateIrisXe();
  void hide(const Settings &settings);
  llvm::StringRef findMissing(spv::Capability capability) const;

  bool hasFloatAtomics = false;
  bool hasSubgroups = false;
};

} // namespace gpuatomic::cpu

#endif // GPUATOMIC_TOOLS_ZE_CPU_DRIVER_REPORT_H
