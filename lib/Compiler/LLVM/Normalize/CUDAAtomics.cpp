//===- CUDAAtomics.cpp - What CUDA's atomic functions mean ----------------===//

#include "Compiler/LLVM/Normalize/Normalize.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gpuatomic;

/// The mark is a sync scope, which LLVM neither drops nor merges with another.
static constexpr StringLiteral markName = "gpuatomic.cuda";

static bool mayBeCUDAAtomic(llvm::Instruction &instruction) {
  constexpr auto seqCst = AtomicOrdering::SequentiallyConsistent;
  auto *modify = dyn_cast<AtomicRMWInst>(&instruction);
  auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return ((modify && modify->getOrdering() == seqCst) ||
          (exchange && exchange->getSuccessOrdering() == seqCst)) &&
         getAtomicSyncScopeID(&instruction) == SyncScope::System;
}

void gpuatomic::markCUDAAtomics(Module &module) {
  static const Regex builtIn("^(_ZL?[0-9]+)?__[dfilsu]+Atomic[A-Z]");
  for (Function &function : module) {
    bool isBuiltIn = builtIn.match(function.getName());
    for (llvm::Instruction &instruction : instructions(function)) {
      if (auto *call = dyn_cast<CallInst>(&instruction))
        recoverSign(*call);
      else if (isBuiltIn && mayBeCUDAAtomic(instruction))
        setAtomicSyncScopeID(
            &instruction, module.getContext().getOrInsertSyncScopeID(markName));
    }
  }
}

static bool isFromCUDA(const Module &module) {
  return module.getTargetTriple().isNVPTX() &&
         !module.getNamedMetadata("opencl.ocl.version") &&
         (module.getModuleFlag("nvvm-reflect-ftz") ||
          StringRef(module.getSourceFileName()).ends_with(".cu"));
}

static void relax(llvm::Instruction &instruction) {
  setAtomicSyncScopeID(&instruction,
                       getSyncScope(instruction.getContext(), Scope::Device));
  if (auto *modify = dyn_cast<AtomicRMWInst>(&instruction))
    return modify->setOrdering(AtomicOrdering::Monotonic);
  auto &exchange = cast<AtomicCmpXchgInst>(instruction);
  exchange.setSuccessOrdering(AtomicOrdering::Monotonic);
  exchange.setFailureOrdering(AtomicOrdering::Monotonic);
}

llvm::Instruction *gpuatomic::relaxCUDAAtomics(Module &module, bool takeAll) {
  llvm::Instruction *firstKept = nullptr;
  for (Function &function : module) {
    for (llvm::Instruction &instruction : instructions(function)) {
      if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
        continue;
      bool isMarked = module.getContext().getSyncScopeName(
                          *getAtomicSyncScopeID(&instruction)) == markName;
      if (isMarked || (takeAll && mayBeCUDAAtomic(instruction)))
        relax(instruction);
      else if (!firstKept && mayBeCUDAAtomic(instruction))
        firstKept = &instruction;
    }
  }
  return isFromCUDA(module) ? firstKept : nullptr;
}
