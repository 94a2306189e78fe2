//===- Kernels.cpp - The kernels of an LLVM module ------------------------===//

#include "Compiler/LLVM/Kernels.h"

#include "Compiler/LLVM/IR/Origins.h"
#include "Support/Text.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;
using namespace gpuatomic;

SmallVector<Function *> gpuatomic::getKernels(Module &module) {
  return to_vector(make_pointer_range(make_filter_range(module, isKernel)));
}

SmallVector<std::string> gpuatomic::getLaunchNames(ArrayRef<Function *> kernels,
                                                   StringRef wanted) {
  // From the shortest to the mangled name.
  auto listNames = [](Function *kernel) {
    StringRef symbol = kernel->getName();
    std::string name = StringRef(getDisplayName(symbol)).split('(').first.str();
    SmallVector<std::string, 3> names;
    if (symbol.starts_with("_ZTS")) {
      llvm::erase(name, ' ');
      size_t scope = StringRef(name).split('<').first.rfind("::");
      if (scope != StringRef::npos &&
          !StringRef(name).substr(scope).starts_with("::lambda"))
        names.push_back(name.substr(scope + 2));
    }
    if (!name.empty() && !StringRef(name).contains(' ') && name != symbol)
      names.push_back(name);
    names.push_back(symbol.str());
    return names;
  };
  StringMap<unsigned> counts;
  for (Function *kernel : kernels)
    for (const std::string &name : listNames(kernel))
      ++counts[name];
  return map_to_vector(kernels, [&](Function *kernel) {
    SmallVector<std::string, 3> names = listNames(kernel);
    std::string symbol = names.back();
    erase_if(names, [&](const std::string &it) {
      return counts[it] > 1 && it != symbol;
    });
    return is_contained(names, wanted) ? wanted.str() : names.front();
  });
}

LogicalResult gpuatomic::selectKernels(LLVMInput &input) {
  Session &session = input.session;
  Module &module = input.getModule();
  StringRef wanted = session.options.kernel;
  if (wanted.empty() && session.options.emit != OutputKind::Bundle)
    return success();

  SmallVector<Function *> kernels = getKernels(module);
  if (kernels.empty())
    return session.emitError() << "there is no kernel here; define a function "
                                  "as spir_kernel or ptx_kernel";
  SmallVector<std::string> names = getLaunchNames(kernels, wanted);
  if (!wanted.empty() && !is_contained(names, wanted))
    return session.emitError()
           << "no kernel is named " << quote(wanted)
           << suggest(wanted, to_vector_of<StringRef>(names));
  SmallPtrSet<const GlobalValue *, 4> kept;
  for (auto [kernel, name] : zip(kernels, names)) {
    if (!wanted.empty() && name != wanted)
      continue;
    kept.insert(kernel);
    kernel->setComdat(nullptr);
    kernel->setLinkage(GlobalValue::ExternalLinkage);
  }
  internalizeModule(
      module, [&](const GlobalValue &value) { return kept.contains(&value); });
  ModuleAnalysisManager analyses;
  GlobalDCEPass().run(module, analyses);
  return success();
}
