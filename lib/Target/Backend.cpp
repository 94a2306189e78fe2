//===- Backend.cpp - Finds a back end's table -----------------------------===//

#include "Target/Backend.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace gpuatomic;

static constexpr Api apis[] = {Api::LevelZero, Api::Vulkan, Api::CUDA};

const Backend &gpuatomic::getBackend(Api api) {
  switch (api) {
  case Api::LevelZero:
    return getLevelZeroBackend();
  case Api::Vulkan:
    return getVulkanBackend();
  case Api::CUDA:
    return getCUDABackend();
  }
  llvm_unreachable("unknown API");
}

const Backend *gpuatomic::findBackend(StringRef architecture) {
  for (Api api : apis)
    if (is_contained(getBackend(api).architectures, architecture))
      return &getBackend(api);
  return nullptr;
}

BuiltIn gpuatomic::findBuiltIn(StringRef symbol) {
  for (Api api : apis)
    if (BuiltIn found = getBackend(api).findBuiltIn(symbol);
        found.kind != BuiltIn::Kind::Unknown)
      return found;
  return {};
}

BuiltIn gpuatomic::classifyAssembly(StringRef text, bool isVolatile) {
  auto mentions = [&](std::initializer_list<StringRef> words) {
    return any_of(words, [&](StringRef word) { return text.contains(word); });
  };
  if (mentions({"fence", "membar", "call"}))
    return {BuiltIn::Kind::Fence};
  // These mark a special register, an address and the ops among lanes.
  bool looksBeyondOperands = mentions({"%", "[", ".sync", "activemask"});
  return {isVolatile || looksBeyondOperands ? BuiltIn::Kind::Opaque
                                            : BuiltIn::Kind::Pure};
}
