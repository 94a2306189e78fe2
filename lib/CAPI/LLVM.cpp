//===- LLVM.cpp - From one module of LLVM IR to another -------------------===//

#include "gpuatomic-c/LLVM.h"

#include "Compiler/LLVM/InProcess.h"

using namespace llvm;
using namespace gpuatomic;

namespace {
struct OwnedResult : GPUAtomicTransformResult {
  std::string bytes, messages;
};
} // namespace

const GPUAtomicTransformResult *
gpuatomicTransformModule(const void *module, size_t size,
                         const char *const *flags) {
  SmallVector<StringRef> words;
  for (; flags && *flags; ++flags)
    words.push_back(*flags);
  auto *result = new OwnedResult();
  raw_string_ostream log(result->messages);
  MemoryBufferRef source({static_cast<const char *>(module), size}, "<module>");
  Expected<Invocation> invocation = Invocation::parse(words);
  if (!invocation) {
    log << toString(invocation.takeError()) << '\n';
  } else if (Error error = transformModule(source, *invocation, log)
                               .moveInto(result->bytes)) {
    log << toString(std::move(error)) << '\n';
  } else {
    result->module = result->bytes.c_str();
    result->size = result->bytes.size();
  }
  result->log = result->messages.c_str();
  return result;
}

void gpuatomicTransformResultDestroy(const GPUAtomicTransformResult *result) {
  delete static_cast<const OwnedResult *>(result);
}
