//===- Print.cpp - Text that an older LLVM reads --------------------------===//

#include "Compiler/LLVM/Versions/Versions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gpuatomic;

/// The flags of `getelementptr` go from the text, since constants have them
/// too.
static void dropNewFlags(Instruction &instruction, unsigned version) {
  if (version < 20 && isa<FPTruncInst, FPExtInst>(instruction))
    instruction.copyFastMathFlags(FastMathFlags());
  unsigned since = isa<ICmpInst>(instruction)                         ? 20
                   : isa<TruncInst, UIToFPInst>(instruction)          ? 19
                   : isa<ZExtInst, PossiblyDisjointInst>(instruction) ? 18
                                                                      : 0;
  if (version < since)
    instruction.dropPoisonGeneratingFlags();
  if (version < 20)
    instruction.setMetadata(LLVMContext::MD_noalias_addrspace, nullptr);
}

/// Writes each `splat (T V)` out. Its type is the last vector of T before it.
static std::string expandSplats(std::string code, StringRef before) {
  constexpr StringLiteral keyword = "splat (";
  for (size_t at; (at = code.find(keyword)) != std::string::npos;) {
    StringRef element =
        StringRef(code).substr(at + keyword.size()).split(')').first;
    std::string left = before.str() + code.substr(0, at);
    StringRef type = StringRef(left)
                         .rsplit((" x " + element.split(' ').first + ">").str())
                         .first;
    unsigned count = 0;
    if (!to_integer(type.rsplit('<').second, count))
      break;
    code.replace(at, keyword.size() + element.size() + 1,
                 "<" + join(SmallVector<StringRef>(count, element), ", ") +
                     ">");
  }
  return code;
}

/// Rewrites a piece of a line that is outside quotes.
static std::string respell(StringRef piece, StringRef before,
                           unsigned version) {
  static const Regex wrapping("(getelementptr( inbounds)?)( nusw)?( nuw)? ");
  static const Regex stepping(
      ", (atomGroup: [0-9]+, atomRank: [0-9]+|keyInstructions: true)");
  std::string code = piece.str();
  if (version < 19 && piece.contains("getelementptr")) {
    code.clear();
    SmallVector<StringRef, 5> parts;
    for (; wrapping.match(piece, &parts);
         piece = piece.drop_front(parts[0].end() - piece.begin()))
      code += std::string(piece.begin(), parts[1].end()) + " ";
    code += piece;
  }
  if (version < 21 &&
      (piece.contains("atomGroup") || piece.contains("keyInst")))
    code = stepping.sub("", code);
  auto rename = [&](StringRef now, StringRef then) {
    if (size_t at = code.find(now); at != std::string::npos)
      code.replace(at, now.size(), then);
  };
  rename(" ptrtoaddr ", " ptrtoint ");
  if (version < 21)
    rename("DW_CC_LLVM_DeviceKernel", "DW_CC_LLVM_OpenCLKernel");
  return version < 18 ? expandSplats(code, before) : code;
}

std::string gpuatomic::printForLLVM(Module &module, unsigned version,
                                    unsigned sourceVersion) {
  std::string text, older;
  if (version >= LLVM_VERSION_MAJOR) {
    raw_string_ostream(text) << module;
    return text;
  }
  if (version < sourceVersion)
    stripNonLineTableDebugInfo(module);
  if (version < 19)
    module.convertFromNewDbgValues();
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      dropNewFlags(instruction, version);
  downgradeIntrinsics(module, version);
  downgradeKernelAttributes(module, version);
  downgradeAttributes(module, version);
  raw_string_ostream(text) << module;

  // A string holds its quotes escaped, so every other piece is one.
  for (StringRef line : split(StringRef(text).rtrim('\n'), '\n')) {
    bool isString = false;
    for (StringRef piece : split(line, '"')) {
      StringRef before(line.begin(), piece.begin() - line.begin());
      if (!isString)
        older += respell(piece, before, version);
      else if (piece.consume_front(oldAttributePrefix))
        older += piece;
      else
        older += ("\"" + piece + (piece.end() == line.end() ? "" : "\"")).str();
      isString = !isString;
    }
    older += '\n';
  }
  return older;
}
