//===- DeviceArguments.h - A kernel's arguments on the device ---*- C++ -*-===//

#ifndef GPUATOMIC_TOOLS_ATOMIC_RUN_DEVICEARGUMENTS_H
#define GPUATOMIC_TOOLS_ATOMIC_RUN_DEVICEARGUMENTS_H

#include "ArgumentText.h"
#include "gpuatomic/Runtime/Runtime.h"

namespace gpuatomic::run {

/// Lays out each argument as its parameter asks. Whether it suits the parameter
/// is for the launch to say.
class DeviceArguments {
public:
  DeviceArguments(Device &device, const Kernel &kernel, Placement placement)
      : device(device), kernel(kernel), placement(placement) {}

  llvm::Error add(Array array);
  llvm::Error add(const ViewArgument &view);
  llvm::Error add(LocalArgument local);
  llvm::ArrayRef<Argument> get() const { return arguments; }

  /// Notes which buffers no longer hold their first contents.
  llvm::Error findChanges();
  /// Gives the buffers noted by `findChanges` their first contents again.
  llvm::Error restore();
  /// Reads what an argument holds, after a launch has accepted it.
  llvm::Expected<Array> read(size_t index) const;

private:
  /// What lies behind one argument.
  struct Storage {
    ElementType type;
    /// Null for a scalar. A view shares the buffer of its base.
    std::shared_ptr<Buffer> buffer;
    /// The first contents are `pattern`, repeated to `bytes`. A view has none.
    std::string pattern;
    uint64_t bytes = 0;
    bool changed = false;

    llvm::Error upload() const;
    llvm::Expected<bool> differs() const;
  };

  /// The parameter of the argument being added, or null if there are too many.
  const Parameter *getNextParameter() const;

  Device &device;
  const Kernel &kernel;
  Placement placement;
  std::vector<Argument> arguments;
  std::vector<Storage> storages;
};

} // namespace gpuatomic::run

#endif // GPUATOMIC_TOOLS_ATOMIC_RUN_DEVICEARGUMENTS_H
