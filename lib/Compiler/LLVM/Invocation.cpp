//===- Invocation.cpp - Flags for the LLVM path inside a program ----------===//

#include "Compiler/LLVM/InProcess.h"

#include "Compiler/LLVM/Versions/Versions.h"
#include "Support/Error.h"
#include "Support/Text.h"

using namespace llvm;
using namespace gpuatomic;

static constexpr std::pair<StringLiteral, bool CompileOptions::*> switches[] = {
    {"--reassociate", &CompileOptions::reassociate},
    {"--assume-relaxed", &CompileOptions::assumeRelaxed},
    {"--assume-disjoint", &CompileOptions::assumeDisjoint},
    {"--cuda-atomics", &CompileOptions::cudaAtomics},
    {"--explain", &CompileOptions::explain},
    {"--require-native", &CompileOptions::requireNative}};
static constexpr StringRef valued[] = {"--target", "--atomics",
                                       "--llvm-version"};

static Error applyValue(Invocation &invocation, StringRef flag,
                        StringRef value) {
  if (flag == "--target")
    return loadTarget(value).moveInto(invocation.target);
  unsigned &version = invocation.options.llvmVersion;
  if (flag == "--atomics")
    invocation.atomics = value.str();
  else if (value.getAsInteger(10, version) || version < oldestLLVM)
    return makeError("--llvm-version must be " + Twine(oldestLLVM) +
                     " or more, not " + quote(value));
  return Error::success();
}

static Error applySwitch(CompileOptions &options, StringRef flag) {
  if (flag == "-O0" || flag == "-O2") {
    options.optimize = flag == "-O2";
    return Error::success();
  }
  if (flag == "--reproducible")
    return makeError("--reproducible needs further launches, which a module "
                     "cannot carry; compile a bundle with atomic-compile");
  SmallVector<StringRef> known = to_vector(valued);
  for (auto [name, field] : switches) {
    known.push_back(name);
    if (flag != name)
      continue;
    options.*field = true;
    return Error::success();
  }
  return makeError("unknown flag " + quote(flag) + suggest(flag, known));
}

Expected<Invocation> Invocation::parse(ArrayRef<StringRef> flags) {
  Invocation invocation;
  invocation.options.emit = OutputKind::LLVM;
  while (!flags.empty()) {
    StringRef word = flags.consume_front();
    auto [flag, value] = word.split('=');
    bool isValued = is_contained(valued, flag);
    if (isValued && flag == word) {
      if (flags.empty())
        return makeError(flag + " needs a value");
      value = flags.consume_front();
    }
    if (Error error = isValued ? applyValue(invocation, flag, value)
                               : applySwitch(invocation.options, word))
      return error;
  }
  return invocation;
}
