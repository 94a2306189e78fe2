//===- Site.cpp - Reads LLVM's atomic instructions ------------------------===//

#include "Compiler/LLVM/IR/Site.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Origins.h"
#include "IR/LLVMNames.h"
#include "Support/Error.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace gpuatomic;

using Access = Request::Access;

Order gpuatomic::readOrder(AtomicOrdering ordering) {
  if (ordering == AtomicOrdering::SequentiallyConsistent)
    return Order::SeqCst;
  return join(isAcquireOrStronger(ordering) ? Order::Acquire : Order::Relaxed,
              isReleaseOrStronger(ordering) ? Order::Release : Order::Relaxed);
}

AtomicOrdering gpuatomic::getOrdering(Order order) {
  static constexpr AtomicOrdering orderings[] = {
      AtomicOrdering::Monotonic, AtomicOrdering::Acquire,
      AtomicOrdering::Release, AtomicOrdering::AcquireRelease,
      AtomicOrdering::SequentiallyConsistent};
  return orderings[static_cast<unsigned>(order)];
}

SyncScope::ID gpuatomic::getSyncScope(LLVMContext &context, Scope scope) {
  return scope == Scope::System
             ? SyncScope::ID(SyncScope::System)
             : context.getOrInsertSyncScopeID(stringifyEnum(scope));
}

iterator_range<Use *> Site::getCaptures() const {
  if (!step)
    return {nullptr, nullptr};
  Use *end = cast<CallInst>(instruction)->arg_end();
  return {end - (step->arg_size() - 1), end};
}

static Expected<std::optional<Site>>
matchInstruction(llvm::Instruction &instruction) {
  Site site;
  StringRef scope = *instruction.getContext().getSyncScopeName(
      *getAtomicSyncScopeID(&instruction));
  if (Error error = readSyncScope(scope).moveInto(site.scope))
    return error;
  if (auto *fence = dyn_cast<FenceInst>(&instruction)) {
    site.access = Access::Fence;
    site.order = readOrder(fence->getOrdering());
    return site;
  }

  Align alignment;
  auto read = [&](Access access, auto *op, AtomicOrdering ordering) {
    site.access = access;
    site.pointer = op->getPointerOperand();
    site.order = readOrder(ordering);
    site.isVolatile = op->isVolatile();
    alignment = op->getAlign();
  };
  if (auto *modify = dyn_cast<AtomicRMWInst>(&instruction)) {
    read(Access::Modify, modify, modify->getOrdering());
    site.kind =
        *readLLVMKind(AtomicRMWInst::getOperationName(modify->getOperation()));
    site.operand = modify->getValOperand();
    site.isElementwise = modify->hasMetadata(elementwiseKind);
    site.keepsSubnormals = modify->hasMetadata(subnormalsKind);
  } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    read(Access::CompareExchange, exchange, exchange->getSuccessOrdering());
    site.failure = readOrder(exchange->getFailureOrdering());
    site.expected = exchange->getCompareOperand();
    site.operand = exchange->getNewValOperand();
    site.result = Site::Result::Pair;
  } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
    read(Access::Store, store, store->getOrdering());
    site.operand = store->getValueOperand();
  } else {
    auto *load = cast<LoadInst>(&instruction);
    read(Access::Load, load, load->getOrdering());
  }
  site.type = site.operand ? site.operand->getType() : instruction.getType();

  uint64_t bytes = instruction.getDataLayout().getTypeStoreSize(site.type);
  if (Error error = checkAtomicAlignment(bytes, alignment.value()))
    return error;
  return site;
}

static Error checkType(const Site &site) {
  Type *element = site.type->getScalarType();
  uint64_t bits =
      site.instruction->getDataLayout().getTypeSizeInBits(site.type);
  bool isFloat = element->isFloatingPointTy();
  bool suitsKind = site.access != Access::Modify || site.kind == Kind::Assign ||
                   (isFloatKind(site.kind) ? isFloat : element->isIntegerTy());
  if (suitsKind && is_contained({8U, 16U, 32U, 64U, 128U}, bits))
    return Error::success();
  std::string name;
  raw_string_ostream(name) << *site.type;
  if (!suitsKind)
    return makeError(stringifyEnum(site.kind) + " cannot apply to " + name);
  return makeError(
      "an atomic on " + name + " needs " + Twine(bits) +
      "-bit atomics, and those of a GPU have 8, 16, 32, 64 or 128 bits");
}

/// A library call takes a pointer in address space 0, which is private memory
/// in SPIR, and compilers cast to it from wherever the cell is.
static Value *undoLibraryCast(Value *pointer) {
  auto *cast = dyn_cast<AddrSpaceCastOperator>(pointer);
  return cast && cast->getDestAddressSpace() == 0 ? cast->getPointerOperand()
                                                  : pointer;
}

Expected<std::optional<Site>>
gpuatomic::matchSite(llvm::Instruction &instruction) {
  auto *call = dyn_cast<CallInst>(&instruction);
  if (!call && !instruction.isAtomic())
    return std::nullopt;
  Expected<std::optional<Site>> match =
      call ? matchCall(*call) : matchInstruction(instruction);
  if (!match || !*match)
    return match;

  Site &site = **match;
  site.instruction = &instruction;
  if (site.access == Access::Fence)
    return match;
  if (Error error = checkType(site))
    return error;
  const Module &module = *instruction.getModule();
  if (getBackend(module).addressSpaces.threadPrivate == 0) {
    site.pointer = undoLibraryCast(site.pointer);
    if (site.result == Site::Result::Succeeded)
      site.expected = undoLibraryCast(site.expected);
  }
  if (Error error = checkPointer(site.pointer, module))
    return error;
  return match;
}

std::optional<Site> gpuatomic::findSite(llvm::Instruction &instruction) {
  return expectedToOptional(matchSite(instruction)).value_or(std::nullopt);
}
