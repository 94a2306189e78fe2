//===- SiteIndex.cpp - The atomics of a module, as it was read ------------===//

#include "Compiler/LLVM/SiteIndex.h"

#include "Analysis/Fences.h"
#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Origins.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

using namespace mlir;
using namespace gpuatomic;

/// Cloning and inlining keep it, and it goes with the atomic.
static constexpr StringLiteral numberKind = "gpuatomic.site";

static std::optional<unsigned>
readNumber(const llvm::Instruction &instruction) {
  llvm::MDNode *node = instruction.getMetadata(numberKind);
  if (!node)
    return std::nullopt;
  return llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(0))
      ->getZExtValue();
}

LogicalResult SiteIndex::visit(llvm::Instruction &instruction) {
  llvm::Function *function = instruction.getFunction();
  instruction.setMetadata(numberKind, nullptr);
  if (auto *call = dyn_cast<llvm::CallInst>(&instruction);
      call && !recoverSign(*call))
    emitWarning(input->locate(instruction))
        << "clang does not record whether this scoped minimum or maximum is "
           "signed, and it is taken to be; if it is unsigned, compile with "
           "-gline-tables-only, which shows its origin";
  std::optional<Site> site;
  if (llvm::Error error = matchSite(instruction).moveInto(site))
    return emitError(input->locate(instruction),
                     llvm::toString(std::move(error)));
  bool isRead =
      site ? !instruction.use_empty() || site->result == Site::Result::Succeeded
           : isa<llvm::LoadInst>(instruction) && instruction.isVolatile();
  if (isRead) {
    reads.insert(&instruction);
    reading.insert(function);
  }
  if (site) {
    llvm::LLVMContext &context = function->getContext();
    instruction.setMetadata(
        numberKind,
        llvm::MDNode::get(
            context, llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(
                         llvm::Type::getInt32Ty(context), places.size()))));
    places.push_back(input->locate(instruction));
    if (site->access == Request::Access::Modify)
      updating.insert(function);
    if (site->access == Request::Access::Fence && site->order != Order::Relaxed)
      fences.addFence(function);
  } else if (auto *call = dyn_cast<llvm::CallBase>(&instruction)) {
    llvm::Function *callee = call->getCalledFunction();
    BuiltIn builtIn = getBuiltIn(*call);
    if (callee && !callee->isDeclaration())
      fences.addCall(function, callee);
    else if (builtIn.mayFence())
      fences.addFence(function);
    const CompileOptions &options = input->session.options;
    if (builtIn.isAtomic)
      return reportUnraisedAtomic(input->locate(instruction),
                                  options.requireNative  ? "--require-native"
                                  : options.reproducible ? "--reproducible"
                                                         : "");
  }
  return success();
}

void SiteIndex::findWaits(llvm::Function &function) {
  if (function.isDeclaration())
    return;
  for (auto cycle = llvm::scc_begin(&function); !cycle.isAtEnd(); ++cycle) {
    for (llvm::BasicBlock *block : *cycle) {
      for (llvm::Instruction &instruction : *block) {
        auto *call = dyn_cast<llvm::CallBase>(&instruction);
        llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
        if (callee && !callee->isDeclaration())
          waits.addCall(&function, callee);
        if (cycle.hasCycle() &&
            (reads.contains(&instruction) || reading.contains(callee)))
          waits.addFence(&function);
      }
    }
  }
}

static void
addCallers(llvm::SmallSetVector<const llvm::Function *, 8> &functions) {
  for (size_t next = 0; next < functions.size(); ++next)
    for (const llvm::User *user : functions[next]->users())
      if (const auto *call = dyn_cast<llvm::CallBase>(user))
        functions.insert(call->getFunction());
}

FailureOr<SiteIndex> SiteIndex::build(LLVMInput &input) {
  SiteIndex index(input);
  bool isValid = true;
  // Only LLVM IR is linked with more code afterwards.
  bool mayBeLinked = input.session.options.emit == OutputKind::LLVM;
  for (llvm::Function &function : input.getModule()) {
    for (llvm::Instruction &instruction : llvm::instructions(function))
      isValid &= succeeded(index.visit(instruction));
    if (!isKernel(function) && (function.hasAddressTaken() ||
                                (mayBeLinked && !function.hasLocalLinkage())))
      index.fences.addUnseenCaller(&function);
  }
  if (!isValid)
    return failure();
  index.fences.propagate();
  addCallers(index.updating);
  addCallers(index.reading);
  for (llvm::Function &function : input.getModule())
    index.findWaits(function);
  index.waits.propagate();
  return index;
}

std::optional<unsigned> SiteIndex::getNumber(const Site &site) const {
  return readNumber(*site.instruction);
}

Location SiteIndex::locate(const llvm::Instruction &instruction) const {
  std::optional<unsigned> number = readNumber(instruction);
  return number ? places[*number] : input->locate(*instruction.getFunction());
}
