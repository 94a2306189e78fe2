//===- Detect.cpp - Which LLVM wrote a module -----------------------------===//

#include "Compiler/LLVM/Versions/Versions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gpuatomic;

static unsigned findNumberAfter(StringRef text, StringRef words) {
  unsigned number = 0;
  text.split(words).second.consumeInteger(10, number);
  return number;
}

static unsigned findStatedVersion(MemoryBufferRef source,
                                  const Module &module) {
  unsigned version = findNumberAfter(
      expectedToOptional(getBitcodeProducerString(source)).value_or(""),
      "LLVM");
  const NamedMDNode *idents = module.getNamedMetadata("llvm.ident");
  if (version != 0 || !idents)
    return version;
  // A library that is linked in, such as libdevice, has its own and older one.
  for (const MDNode *ident : idents->operands())
    if (auto *text = dyn_cast_if_present<MDString>(
            ident->getNumOperands() ? ident->getOperand(0).get() : nullptr))
      version = std::max(version,
                         findNumberAfter(text->getString(), "clang version "));
  return version;
}

unsigned gpuatomic::findLLVMVersion(MemoryBufferRef source,
                                    const Module &module) {
  if (unsigned version = findStatedVersion(source, module))
    return std::clamp<unsigned>(version, oldestLLVM, LLVM_VERSION_MAJOR);
  // A lifetime marker with a size, or a typed pointer.
  static const Regex old(
      R"(^(declare|define) .*(lifetime\.[a-z]+\.p[0-9]\(i64|[a-z0-9)]\*))");
  for (StringRef line : split(source.getBuffer(), '\n'))
    if (line.starts_with("de") && old.match(line))
      return oldestLLVM;
  return 0;
}
