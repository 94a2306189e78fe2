//===- Runtime.cpp - Devices, buffers and launches ------------------------===//

#include "gpuatomic-c/Runtime.h"

#include "CAPI/Arguments.h"
#include "CAPI/Handles.h"
#include "Support/Error.h"
#include "gpuatomic/Runtime/Runtime.h"

using namespace llvm;
using namespace gpuatomic;

static GPUAtomicDeviceInfo describe(const DeviceInfo &info) {
  return {info.id.c_str(), info.name.c_str(), info.isGPU};
}

struct GPUAtomicDevice {
  std::shared_ptr<Device> device;
  GPUAtomicDeviceInfo info = describe(device->getInfo());
  std::string target = device->getTarget().toJSON();
};

struct GPUAtomicBuffer {
  std::unique_ptr<Buffer> buffer;
};

struct GPUAtomicProgram {
  std::unique_ptr<Program> program;
};

const GPUAtomicDeviceInfo *gpuatomicGetDevices(size_t *count) {
  static const std::vector<DeviceInfo> devices = Device::list();
  static const auto described = to_vector(map_range(devices, describe));
  *count = described.size();
  return described.data();
}

GPUAtomicError *gpuatomicDeviceOpen(const char *id, GPUAtomicDevice **device) {
  return giveHandle(Device::open(id), device);
}

GPUAtomicError *
gpuatomicDeviceAdoptLevelZero(const GPUAtomicLevelZeroHandles *handles,
                              GPUAtomicDevice **device) {
  return giveHandle(
      Device::adopt({handles->context, handles->device, handles->queue,
                     handles->queueGroup, handles->immediateList}),
      device);
}

const GPUAtomicDeviceInfo *
gpuatomicDeviceGetInfo(const GPUAtomicDevice *device) {
  return &device->info;
}

const char *gpuatomicDeviceGetTarget(const GPUAtomicDevice *device) {
  return device->target.c_str();
}

void gpuatomicDeviceDestroy(GPUAtomicDevice *device) { delete device; }

GPUAtomicError *gpuatomicBufferAllocate(GPUAtomicDevice *device, uint64_t size,
                                        int32_t placement,
                                        GPUAtomicBuffer **buffer) {
  static constexpr Placement placements[] = {
      Placement::Device, Placement::Shared, Placement::Host};
  if (placement < GPUAtomicOnDevice || placement > GPUAtomicOnHost)
    return report(makeError("there is no placement " + Twine(placement)));
  return giveHandle(device->device->allocate(size, placements[placement]),
                    buffer);
}

uint64_t gpuatomicBufferGetAddress(const GPUAtomicBuffer *buffer) {
  return buffer->buffer->getAddress();
}

uint64_t gpuatomicBufferGetSize(const GPUAtomicBuffer *buffer) {
  return buffer->buffer->getSize();
}

GPUAtomicError *gpuatomicBufferWrite(GPUAtomicBuffer *buffer, uint64_t offset,
                                     const void *data, uint64_t size) {
  return report(buffer->buffer->write(offset, data, size));
}

GPUAtomicError *gpuatomicBufferRead(GPUAtomicBuffer *buffer, uint64_t offset,
                                    void *data, uint64_t size) {
  return report(buffer->buffer->read(offset, data, size));
}

void gpuatomicBufferDestroy(GPUAtomicBuffer *buffer) { delete buffer; }

GPUAtomicError *gpuatomicProgramLoad(GPUAtomicDevice *device,
                                     const GPUAtomicBundle *bundle,
                                     GPUAtomicProgram **program) {
  return giveHandle(device->device->load(bundle->bundle), program);
}

GPUAtomicError *gpuatomicProgramLaunch(GPUAtomicProgram *program,
                                       const char *kernel,
                                       const GPUAtomicArgument *arguments,
                                       size_t count,
                                       const GPUAtomicLaunchOptions *options,
                                       GPUAtomicLaunchResult *result) {
  return gpuatomicProgramLaunchWithSharedBytes(program, kernel, arguments,
                                               count, options, 0, result);
}

GPUAtomicError *gpuatomicProgramLaunchWithSharedBytes(
    GPUAtomicProgram *program, const char *kernel,
    const GPUAtomicArgument *arguments, size_t count,
    const GPUAtomicLaunchOptions *options, uint64_t sharedBytes,
    GPUAtomicLaunchResult *result) {
  Expected<Arguments> unwrapped = unwrapArguments({arguments, count});
  if (!unwrapped)
    return report(unwrapped.takeError());
  LaunchOptions launch;
  copy(options->grid, launch.grid.begin());
  copy(options->block, launch.block.begin());
  if (options->hasStream)
    launch.stream = options->stream;
  launch.timed = options->timed;
  launch.sharedBytes = sharedBytes;

  Expected<LaunchResult> done =
      program->program->launch(kernel, *unwrapped, launch);
  // The name is that of a step, a whole std::string, so it ends with a zero.
  if (done && result)
    *result = {done->variant.empty() ? "" : done->variant.data(),
               done->milliseconds};
  return report(done.takeError());
}

void gpuatomicProgramDestroy(GPUAtomicProgram *program) { delete program; }
