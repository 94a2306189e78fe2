//===- RecordingDriver.h - A driver that notes commands ---------*- C++ -*-===//

#ifndef GPUATOMIC_TEST_UNIT_RUNTIME_RECORDINGDRIVER_H
#define GPUATOMIC_TEST_UNIT_RUNTIME_RECORDINGDRIVER_H

#include "Runtime/DriverDevice.h"
#include "Support/Error.h"

namespace gpuatomic::test {

/// Has an address and a size, but no memory.
struct PaperBuffer final : Buffer {
  PaperBuffer(uint64_t address, uint64_t size) : address(address), size(size) {}
  uint64_t getAddress() const override { return address; }
  uint64_t getSize() const override { return size; }
  llvm::Error write(uint64_t, const void *, uint64_t) override {
    return llvm::Error::success();
  }
  llvm::Error read(uint64_t, void *, uint64_t) override {
    return llvm::Error::success();
  }

  uint64_t address;
  uint64_t size;
};

/// The Nth allocation lies at N million.
struct RecordingDriver final : detail::Driver {
  const Target &getTarget() const override { return target; }
  const detail::DeviceLimits &getLimits() const override { return limits; }

  llvm::Expected<std::unique_ptr<Buffer>> allocate(uint64_t bytes,
                                                   Placement) override {
    if (isFull)
      return makeError("out of device memory");
    return std::make_unique<PaperBuffer>(++allocations * 1000000, bytes);
  }
  llvm::Expected<std::unique_ptr<detail::Module>>
  build(const Bundle &) override {
    return std::make_unique<detail::Module>();
  }
  llvm::Expected<double> run(llvm::ArrayRef<detail::Command> commands,
                             const LaunchOptions &) override {
    for (const detail::Command &command : commands)
      log.push_back(
          std::visit([](const auto &c) { return describe(c); }, command));
    return 0;
  }

  static std::string describe(const detail::Clear &clear) {
    return "clear " + std::to_string(clear.bytes);
  }
  /// Such as `entry<grid x> argument argument`.
  static std::string describe(const detail::Dispatch &dispatch) {
    std::string text =
        dispatch.step->entry + "<" + std::to_string(dispatch.grid[0]) + ">";
    for (uint64_t argument : dispatch.arguments)
      text += " " + std::to_string(argument);
    return text;
  }

  Target target = getCUDATarget(90);
  /// A quarter of the memory makes a scratch limit of 800 bytes.
  detail::DeviceLimits limits = {
      /*maxGrid=*/{1000, 10, 10}, /*maxBlock=*/{1024, 1024, 64},
      /*maxAllocationBytes=*/100000, /*memoryBytes=*/3200, /*units=*/6};
  bool isFull = false;
  uint64_t allocations = 0;
  std::vector<std::string> log;
};

} // namespace gpuatomic::test

#endif // GPUATOMIC_TEST_UNIT_RUNTIME_RECORDINGDRIVER_H
