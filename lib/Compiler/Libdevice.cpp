//===- Libdevice.cpp - NVIDIA's library of math ---------------------------===//

#include "Compiler/Libdevice.h"

#include "Support/Error.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;

static std::optional<std::string> findLibdevice() {
  SmallVector<std::string> roots;
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"})
    if (std::optional<std::string> root = sys::Process::GetEnv(variable))
      roots.push_back(*root);
  roots.append({GPUATOMIC_CUDA_TOOLKIT, "/usr/local/cuda", "/usr/lib/cuda"});
  for (const std::string &root : roots)
    if (std::string path = root + "/nvvm/libdevice/libdevice.10.bc";
        sys::fs::exists(path))
      return path;
  return std::nullopt;
}

/// MLIR calls libdevice even for a square root. With these as intrinsics, only
/// a kernel with functions such as `exp` needs that library.
static void useIntrinsics(Module &module) {
  const std::pair<StringRef, Intrinsic::ID> exact[] = {
      {"ceil", Intrinsic::ceil},   {"copysign", Intrinsic::copysign},
      {"fabs", Intrinsic::fabs},   {"floor", Intrinsic::floor},
      {"fma", Intrinsic::fma},     {"fmax", Intrinsic::maxnum},
      {"fmin", Intrinsic::minnum}, {"rint", Intrinsic::roundeven},
      {"sqrt", Intrinsic::sqrt},   {"trunc", Intrinsic::trunc}};
  for (auto [name, id] : exact) {
    for (StringRef suffix : {"", "f"}) {
      Function *function = module.getFunction(("__nv_" + name + suffix).str());
      if (!function || !function->isDeclaration())
        continue;
      function->replaceAllUsesWith(Intrinsic::getOrInsertDeclaration(
          &module, id, function->getReturnType()));
      function->eraseFromParent();
    }
  }
}

Error gpuatomic::linkLibdevice(Module &module) {
  useIntrinsics(module);
  auto call = find_if(module, [](Function &function) {
    return function.isDeclaration() && function.getName().starts_with("__nv_");
  });
  if (call == module.end())
    return Error::success();
  std::optional<std::string> path = findLibdevice();
  if (!path)
    return makeError(call->getName() +
                     " is in NVIDIA's libdevice, which was not "
                     "found; set CUDA_HOME to a CUDA toolkit");
  SMDiagnostic diagnostic;
  std::unique_ptr<Module> library =
      getLazyIRFileModule(*path, diagnostic, module.getContext());
  if (!library)
    return makeError(*path + ": " + diagnostic.getMessage());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  auto hide = [](Module &linked, const StringSet<> &added) {
    internalizeModule(linked, [&](const GlobalValue &value) {
      return !added.contains(value.getName());
    });
  };
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded,
                          hide))
    return makeError("cannot link " + *path);
  return Error::success();
}
