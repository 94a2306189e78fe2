//===- SiteIndex.cpp - The atomics of a module, as it was read ------------===//

#include "Compiler/LLVM/SiteIndex.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Origins.h"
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
  std::optional<Site> site;
  if (llvm::Error error = matchSite(instruction).moveInto(site))
    return emitError(input->locate(instruction),
                     llvm::toString(std::move(error)));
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
    if (callee && !callee->isDeclaration())
      fences.addCall(function, callee);
    else if (getBuiltIn(*call).mayFence())
      fences.addFence(function);
  }
  return success();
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
  for (size_t next = 0; next < index.updating.size(); ++next)
    for (const llvm::User *user : index.updating[next]->users())
      if (const auto *call = dyn_cast<llvm::CallBase>(user))
        index.updating.insert(call->getFunction());
  return index;
}

std::optional<unsigned> SiteIndex::getNumber(const Site &site) const {
  return readNumber(*site.instruction);
}

Location SiteIndex::locate(const llvm::Instruction &instruction) const {
  std::optional<unsigned> number = readNumber(instruction);
  return number ? places[*number] : input->locate(*instruction.getFunction());
}
