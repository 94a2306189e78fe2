//===- CompileFlags.cpp - The flags that the tools share ------------------===//

#include "Support/CompileFlags.h"

using namespace llvm;
using namespace gpuatomic;

CompileFlags::CompileFlags(cl::OptionCategory &category)
    : atomics("atomics", cl::value_desc("list"), cl::cat(category),
              cl::desc("Replace the target's optional atomic instructions: "
                       "'none', or names such as 'int64,add.f32.global'")),
      level(cl::desc("Optimisation level:"), cl::init(Level::O2),
            cl::cat(category),
            cl::values(clEnumValN(Level::O0, "O0", "Only legalise"),
                       clEnumValN(Level::O2, "O2",
                                  "Also optimise for contention (default)"))),
      reassociate("reassociate", cl::cat(category),
                  cl::desc("Treat every float op as fastmath<reassoc>")),
      assumeRelaxed("assume-relaxed", cl::cat(category),
                    cl::desc("Make every atomic relaxed: the kernel does not "
                             "synchronise through them")),
      assumeDisjoint("assume-disjoint", cl::cat(category),
                     cl::desc("Promise that a kernel's distinct pointer "
                              "arguments do not overlap")),
      cudaAtomics("cuda-atomics", cl::cat(category),
                  cl::desc("Take a seq_cst update with no scope for CUDA's "
                           "atomicAdd and its kin: relaxed, on one device")),
      reproducible("reproducible", cl::cat(category),
                   cl::desc("Make float sums exact, rounded once")),
      explain("explain", cl::cat(category),
              cl::desc("Print each atomic's strategy, and the reason for it")),
      requireNative("require-native", cl::cat(category),
                    cl::desc("Make an atomic that needs a loop an error")) {}

std::vector<std::string> CompileFlags::getArguments() const {
  std::vector<std::string> arguments;
  if (hasAtomics())
    arguments.push_back("--atomics=" + atomics);
  if (level.getNumOccurrences() > 0)
    arguments.push_back(optimize() ? "-O2" : "-O0");
  for (const cl::opt<bool> *flag :
       {&reassociate, &assumeRelaxed, &assumeDisjoint, &cudaAtomics,
        &reproducible, &explain, &requireNative})
    if (*flag)
      arguments.push_back("--" + flag->ArgStr.str());
  return arguments;
}
