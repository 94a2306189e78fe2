//===- Module.cpp - Modules and kernels of the CPU driver -----------------===//

#include "Objects.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>
#include <set>

using namespace llvm;
using namespace gpuatomic::cpu;
using gpuatomic::detail::SPIRVModule;

static std::string getBuildLog(const OpenCL &cl, cl_program program) {
  size_t size = 0;
  cl->clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, 0,
                            nullptr, &size);
  std::vector<char> log(size + 1);
  cl->clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, size,
                            log.data(), nullptr);
  return log.data();
}

/// Passes OpenCL's own flags on. Those of Level Zero only tune Intel's GPUs.
static std::string getBuildOptions(StringRef flags) {
  // As OpenCL 1.2, the default, atomics lose their order and scope, and the f16
  // add does not link.
  std::string options = "-cl-std=CL3.0";
  for (StringRef flag : split(flags, ' '))
    if (flag.starts_with("-cl-"))
      options += (" " + flag).str();
  return options;
}

/// PoCL names an anonymous workgroup variable after the first kernel that it
/// looks at, then takes it for that kernel's. With several kernels in a module,
/// launches get the wrong variables and crash.
static std::vector<uint32_t> nameWorkgroupVariables(const SPIRVModule &module) {
  using spv::Op;
  std::set<uint32_t> anonymous;
  for (const auto &instruction : reverse(module.instructions)) {
    if (instruction.getOp() == Op::OpVariable &&
        static_cast<spv::StorageClass>(instruction[3]) ==
            spv::StorageClass::Workgroup)
      anonymous.insert(instruction.getResult());
    if (instruction.getOp() == Op::OpName)
      anonymous.erase(instruction[1]);
  }

  static constexpr Op upToNames[] = {
      Op::OpCapability,      Op::OpExtension,      Op::OpExtInstImport,
      Op::OpMemoryModel,     Op::OpEntryPoint,     Op::OpExecutionMode,
      Op::OpExecutionModeId, Op::OpString,         Op::OpSourceExtension,
      Op::OpSource,          Op::OpSourceContinued};
  constexpr uint32_t opName =
      3 << spv::WordCountShift | static_cast<uint32_t>(Op::OpName);
  std::vector<uint32_t> words(module.header.begin(), module.header.end());
  for (const auto &instruction : module.instructions) {
    // All are called "w": the runtime makes names unique.
    if (!is_contained(upToNames, instruction.getOp()))
      for (uint32_t id : std::exchange(anonymous, {}))
        words.insert(words.end(), {opName, id, 'w'});
    append_range(words, instruction.words);
  }
  return words;
}

static Error build(cl_context context, const ze_module_desc_t &desc,
                   _ze_module_handle_t &module) {
  Driver &driver = Driver::get();
  const OpenCL &cl = driver.cl;
  if (driver.settings.injectsFailure("build"))
    return createStringError("GPUATOMIC_CPU_FAIL asks for this build to fail");
  module.code = toStringRef(ArrayRef(desc.pInputModule, desc.inputSize));
  if (Error error = SPIRVModule::read(module.code).moveInto(module.spirv))
    return error;
  if (Error error = driver.report.checkModule(module.spirv))
    return error;

  cl_int status = CL_SUCCESS;
  std::vector<uint32_t> words = nameWorkgroupVariables(module.spirv);
  cl_program handle = cl->clCreateProgramWithIL(context, words.data(),
                                                4 * words.size(), &status);
  if (status != CL_SUCCESS)
    return createStringError(cl.title + " cannot read the module (error " +
                             Twine(status) + ")");
  module.program.reset(handle, cl->clReleaseProgram);
  if (cl->clBuildProgram(handle, 1, &cl.device,
                         getBuildOptions(desc.pBuildFlags).c_str(), nullptr,
                         nullptr) != CL_SUCCESS)
    return createStringError(getBuildLog(cl, handle));
  return Error::success();
}

ze_result_t zeModuleCreate(ze_context_handle_t hContext, ze_device_handle_t,
                           const ze_module_desc_t *desc,
                           ze_module_handle_t *phModule,
                           ze_module_build_log_handle_t *phBuildLog) {
  if (desc->format != ZE_MODULE_FORMAT_IL_SPIRV ||
      (desc->pConstants && desc->pConstants->numConstants != 0))
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;

  auto module = std::make_unique<_ze_module_handle_t>();
  Error error = build(hContext->context.get(), *desc, *module);
  bool hasFailed = static_cast<bool>(error);
  std::string log = toString(std::move(error));
  if (phBuildLog) {
    *phBuildLog = new _ze_module_build_log_handle_t;
    (*phBuildLog)->text = std::move(log);
  }
  if (hasFailed)
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  *phModule = module.release();
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeModuleDestroy(ze_module_handle_t hModule) {
  return destroy(hModule);
}

ze_result_t
zeModuleBuildLogGetString(ze_module_build_log_handle_t hModuleBuildLog,
                          size_t *pSize, char *pBuildLog) {
  StringRef text = hModuleBuildLog->text;
  if (pBuildLog && *pSize != 0) {
    text = text.take_front(*pSize - 1);
    *copy(text, pBuildLog) = 0;
  }
  *pSize = text.size() + 1;
  return ZE_RESULT_SUCCESS;
}

ze_result_t
zeModuleBuildLogDestroy(ze_module_build_log_handle_t hModuleBuildLog) {
  return destroy(hModuleBuildLog);
}

/// OpenCL sets pointers through a function of their own, but does not tell
/// which arguments of a SPIR-V kernel they are.
static std::vector<_ze_kernel_handle_t::Argument>
getArguments(const SPIRVModule &module, StringRef name) {
  std::vector<_ze_kernel_handle_t::Argument> arguments;
  const auto *entry = module.findEntryPoint(name);
  std::set<uint32_t> pointerTypes;
  for (const auto &instruction : module.instructions) {
    if (instruction.getOp() == spv::Op::OpTypePointer &&
        is_contained({spv::StorageClass::CrossWorkgroup,
                      spv::StorageClass::UniformConstant},
                     static_cast<spv::StorageClass>(instruction[2])))
      pointerTypes.insert(instruction.getResult());
    if (instruction.getOp() == spv::Op::OpFunctionParameter && entry &&
        instruction.function == (*entry)[2])
      arguments.push_back({pointerTypes.count(instruction[1]) != 0, {}});
  }
  return arguments;
}

ze_result_t zeKernelCreate(ze_module_handle_t hModule,
                           const ze_kernel_desc_t *desc,
                           ze_kernel_handle_t *phKernel) {
  const OpenCL &cl = Driver::get().cl;
  cl_int status = CL_SUCCESS;
  cl_kernel handle =
      cl->clCreateKernel(hModule->program.get(), desc->pKernelName, &status);
  if (status != CL_SUCCESS)
    return toResult(status);
  *phKernel = new _ze_kernel_handle_t;
  (*phKernel)->kernel.reset(handle, cl->clReleaseKernel);
  (*phKernel)->arguments = getArguments(hModule->spirv, desc->pKernelName);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelDestroy(ze_kernel_handle_t hKernel) {
  return destroy(hKernel);
}

ze_result_t zeKernelSetGroupSize(ze_kernel_handle_t hKernel,
                                 uint32_t groupSizeX, uint32_t groupSizeY,
                                 uint32_t groupSizeZ) {
  const ze_device_compute_properties_t &limits = Driver::get().report.compute;
  uint64_t total = uint64_t{groupSizeX} * groupSizeY * groupSizeZ;
  if (groupSizeX > limits.maxGroupSizeX || groupSizeY > limits.maxGroupSizeY ||
      groupSizeZ > limits.maxGroupSizeZ || total == 0 ||
      total > limits.maxTotalGroupSize)
    return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  hKernel->groupSize = {groupSizeX, groupSizeY, groupSizeZ};
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetArgumentValue(ze_kernel_handle_t hKernel,
                                     uint32_t argIndex, size_t argSize,
                                     const void *pArgValue) {
  if (argIndex >= hKernel->arguments.size())
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  _ze_kernel_handle_t::Argument &argument = hKernel->arguments[argIndex];
  if (argSize == 0 || (argument.isPointer && argSize != sizeof(void *)))
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
  // With no value, anything but a pointer is workgroup memory of a given size.
  argument.isLocal = !pArgValue && !argument.isPointer;
  argument.value.assign(argSize, 0);
  if (pArgValue)
    std::memcpy(argument.value.data(), pArgValue, argSize);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeKernelSetIndirectAccess(ze_kernel_handle_t,
                                      ze_kernel_indirect_access_flags_t) {
  // Kernels can reach all of the process's memory as it is.
  return ZE_RESULT_SUCCESS;
}

static cl_int setArguments(const OpenCL &cl, cl_kernel kernel,
                           ArrayRef<_ze_kernel_handle_t::Argument> arguments) {
  for (auto [index, argument] : enumerate(arguments)) {
    const std::vector<char> &value = argument.value;
    cl_int status =
        argument.isPointer
            ? cl->clSetKernelArgSVMPointer(
                  kernel, index, *reinterpret_cast<void *const *>(value.data()))
            : cl->clSetKernelArg(kernel, index, value.size(),
                                 argument.isLocal ? nullptr : value.data());
    if (status != CL_SUCCESS)
      return status;
  }
  return CL_SUCCESS;
}

std::optional<Command>
_ze_kernel_handle_t::makeLaunch(const ze_group_count_t &grid) const {
  if (any_of(arguments,
             [](const Argument &argument) { return argument.value.empty(); }))
    return std::nullopt;
  std::array<size_t, 3> threads = {grid.groupCountX * groupSize[0],
                                   grid.groupCountY * groupSize[1],
                                   grid.groupCountZ * groupSize[2]};
  Command command;
  command.isLaunch = true;
  command.enqueue = [kernel = kernel, mutex = mutex, arguments = arguments,
                     groupSize = groupSize,
                     threads](cl_command_queue queue, cl_event *event) {
    const OpenCL &cl = Driver::get().cl;
    std::lock_guard lock(*mutex);
    if (cl_int status = setArguments(cl, kernel.get(), arguments))
      return status;
    return cl->clEnqueueNDRangeKernel(queue, kernel.get(), 3, nullptr,
                                      threads.data(), groupSize.data(), 0,
                                      nullptr, event);
  };
  return command;
}
