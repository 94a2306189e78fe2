//===- Settings.cpp - What the environment asks of the CPU driver ---------===//

#include "Settings.h"

#include "Runtime/Discovery/Search.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gpuatomic::cpu;
using gpuatomic::detail::getVariable;

static Error checkChoice(StringRef variable, StringRef value,
                         ArrayRef<StringRef> choices) {
  if (value.empty() || is_contained(choices, value))
    return Error::success();
  return createStringError(variable + " has the unknown value '" + value +
                           "'; it takes " + join(choices, ", "));
}

Error Settings::readEnvironment() {
  reportsLeaks = gpuatomic::detail::isVariableOn("GPUATOMIC_CPU_LEAKS");

  runtime = getVariable("GPUATOMIC_CPU_RUNTIME");
  if (Error error =
          checkChoice("GPUATOMIC_CPU_RUNTIME", runtime, {"intel", "pocl"}))
    return error;

  StringRef profile = getVariable("GPUATOMIC_CPU_PROFILE");
  if (Error error = checkChoice("GPUATOMIC_CPU_PROFILE", profile, {"iris-xe"}))
    return error;
  isIrisXe = !profile.empty();

  for (StringRef feature : split(getVariable("GPUATOMIC_CPU_HIDE"), ',')) {
    if (Error error = checkChoice("GPUATOMIC_CPU_HIDE", feature,
                                  {"float-atomics", "local-float-atomics",
                                   "int64-atomics", "fp16", "fp64", "subgroups",
                                   "host-atomics", "shared-atomics"}))
      return error;
    hidden.insert(feature);
  }

  auto [operation, count] = getVariable("GPUATOMIC_CPU_FAIL").split(':');
  failingOperation = operation;
  if (!count.empty() &&
      (count.getAsInteger(10, failingCount) || failingCount == 0))
    return createStringError("GPUATOMIC_CPU_FAIL has the count '" + count +
                             "', which is not a positive number");
  return checkChoice("GPUATOMIC_CPU_FAIL", operation,
                     {"allocate", "build", "launch"});
}
