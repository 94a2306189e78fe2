//===- PTXModule.h - PTX that the driver has compiled -----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_RUNTIME_CUDA_PTXMODULE_H
#define GPUATOMIC_LIB_RUNTIME_CUDA_PTXMODULE_H

#include "Runtime/CUDA/Context.h"
#include "Runtime/Driver.h"
#include "llvm/ADT/StringMap.h"

namespace gpuatomic::detail::cuda {

class PTXModule final : public Module {
public:
  struct Entry {
    FunctionHandle function = nullptr;
    /// Below the device's limit if the function needs many registers.
    int maxThreads = 0;
    /// What a launch can ask for beside the arrays of static size.
    uint64_t maxSharedBytes = 0;
  };

  /// Compiles the code and looks up the entry points, so that a launch only
  /// reads the module. `workgroupBytes` is the most that a block can have.
  static llvm::Expected<std::unique_ptr<PTXModule>>
  build(std::shared_ptr<Context> context, const std::string &code,
        llvm::ArrayRef<const Step *> steps, unsigned workgroupBytes);

  explicit PTXModule(std::shared_ptr<Context> context)
      : context(std::move(context)) {}
  ~PTXModule() override;

  /// `name` is that of a step given to `build`.
  const Entry &getEntry(llvm::StringRef name) const { return entries.at(name); }

private:
  llvm::Error compile(const std::string &code);
  llvm::Error lookUp(const Step &step, unsigned workgroupBytes);

  std::shared_ptr<Context> context;
  ModuleHandle handle = nullptr;
  llvm::StringMap<Entry> entries;
};

} // namespace gpuatomic::detail::cuda

#endif // GPUATOMIC_LIB_RUNTIME_CUDA_PTXMODULE_H
