//===- Backend.cpp - Finds a back end's table -----------------------------===//

#include "Target/Backend.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Regex.h"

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

/// Tells whether a name that a compiler reserves is that of an atomic.
static bool namesAtomic(StringRef symbol) {
  static const Regex pattern(
      R"(^(llvm|nvvm)\.(.*\.)?(atomic|atom\.|cp\.async\.bulk.*reduce|sured))"
      R"(|^(llvm\.)?nvvm\.(red|multimem)\.|^_Z[0-9]+atom(ic)?_)");
  return (symbol.contains("atom") || symbol.contains("red") ||
          symbol.contains("multimem")) &&
         pattern.match(symbol);
}

BuiltIn gpuatomic::findBuiltIn(StringRef symbol) {
  BuiltIn found;
  for (Api api : apis)
    if (found.kind == BuiltIn::Kind::Unknown)
      found = getBackend(api).findBuiltIn(symbol);
  found.isAtomic = namesAtomic(symbol);
  return found;
}

BuiltIn gpuatomic::classifyAssembly(StringRef text, bool isVolatile) {
  auto mentions = [&](std::initializer_list<StringRef> words) {
    return any_of(words, [&](StringRef word) { return text.contains(word); });
  };
  // These mark a special register, an address and the ops among lanes.
  // Cooperative groups read a register that is the same in all of a launch.
  bool looksBeyondOperands =
      mentions({"[", ".sync", "activemask"}) ||
      text.count('%') > text.count("%reserved_smem_offset");
  BuiltIn builtIn = {isVolatile || looksBeyondOperands ? BuiltIn::Kind::Opaque
                                                       : BuiltIn::Kind::Pure};
  if (mentions(
          {"fence", "membar", "call", "barrier.cluster", "griddepcontrol"}))
    builtIn.kind = BuiltIn::Kind::Fence;
  static const Regex atomic(
      R"((^|[^[:alnum:]_.%$])((atom|red|sured|multimem|cp\.reduce)\.)"
      R"(|(ld|st)\.([[:alnum:]:.]*\.)?(relaxed|acquire|release|mmio)))");
  builtIn.isAtomic = mentions({"[", "red"}) && atomic.match(text);
  return builtIn;
}
