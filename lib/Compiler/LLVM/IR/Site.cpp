//===- Site.cpp - Reads LLVM's atomic instructions ------------------------===//

#include "Compiler/LLVM/IR/Site.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Origins.h"
#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace gpuatomic;

using Access = Request::Access;

static Order readOrder(AtomicOrdering ordering) {
  if (ordering == AtomicOrdering::SequentiallyConsistent)
    return Order::SeqCst;
  return join(isAcquireOrStronger(ordering) ? Order::Acquire : Order::Relaxed,
              isReleaseOrStronger(ordering) ? Order::Release : Order::Relaxed);
}

/// Front ends mix the names of SPIR-V, OpenCL, NVPTX and AMDGPU. A scope that
/// the dialect lacks takes the next wider one.
static Expected<Scope> readScope(const llvm::Instruction &instruction) {
  StringRef name = *instruction.getContext().getSyncScopeName(
      *getAtomicSyncScopeID(&instruction));
  StringRef stem = name;
  stem.consume_back("one-as");
  std::optional<Scope> scope =
      StringSwitch<std::optional<Scope>>(stem.rtrim('-'))
          .Cases({"singlethread", "work_item"}, Scope::Subgroup)
          .Cases({"subgroup", "sub_group", "wavefront"}, Scope::Subgroup)
          .Cases({"workgroup", "work_group", "block"}, Scope::Workgroup)
          .Cases({"cluster", "device", "agent"}, Scope::Device)
          .Cases({"", "system", "all_svm_devices"}, Scope::System)
          .Default(std::nullopt);
  if (!scope)
    return makeError("the sync scope " + quote(name) +
                     " is unknown; use subgroup, workgroup, block or device, "
                     "or none for the whole system");
  return *scope;
}

static std::optional<Kind> readKind(AtomicRMWInst::BinOp operation) {
  using Op = AtomicRMWInst;
  static constexpr std::pair<Op::BinOp, Kind> kinds[] = {
      {Op::Xchg, Kind::Assign},       {Op::Add, Kind::AddI},
      {Op::Sub, Kind::SubI},          {Op::And, Kind::AndI},
      {Op::Nand, Kind::NandI},        {Op::Or, Kind::OrI},
      {Op::Xor, Kind::XOrI},          {Op::Max, Kind::MaxS},
      {Op::Min, Kind::MinS},          {Op::UMax, Kind::MaxU},
      {Op::UMin, Kind::MinU},         {Op::FAdd, Kind::AddF},
      {Op::FSub, Kind::SubF},         {Op::FMax, Kind::MaxNumF},
      {Op::FMin, Kind::MinNumF},      {Op::FMaximum, Kind::MaximumF},
      {Op::FMinimum, Kind::MinimumF}, {Op::UIncWrap, Kind::IncWrap},
      {Op::UDecWrap, Kind::DecWrap},  {Op::USubCond, Kind::SubUCond},
      {Op::USubSat, Kind::SubUSat}};
  static_assert(std::size(kinds) == Op::LAST_BINOP + 1);
  for (auto [known, kind] : kinds)
    if (known == operation)
      return kind;
  return std::nullopt;
}

static Expected<std::optional<Site>>
matchInstruction(llvm::Instruction &instruction) {
  Site site;
  if (Error error = readScope(instruction).moveInto(site.scope))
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
    alignment = op->getAlign();
  };
  if (auto *modify = dyn_cast<AtomicRMWInst>(&instruction)) {
    read(Access::Modify, modify, modify->getOrdering());
    site.kind = *readKind(modify->getOperation());
    site.operand = modify->getValOperand();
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
  if (alignment < bytes)
    return makeError("this atomic is on " + countOf(bytes, "byte") +
                     " but is aligned to " + Twine(alignment.value()) +
                     "; a GPU needs the alignment to be the size");
  return site;
}

static Error checkType(const Site &site) {
  Type *element = site.type->getScalarType();
  uint64_t bits =
      site.instruction->getDataLayout().getTypeSizeInBits(site.type);
  bool isFloat = element->isFloatingPointTy();
  bool suitsKind = site.access != Access::Modify || site.kind == Kind::Assign ||
                   (isFloatKind(site.kind) ? isFloat : element->isIntegerTy());
  if (suitsKind && is_contained({8U, 16U, 32U, 64U}, bits))
    return Error::success();
  std::string name;
  raw_string_ostream(name) << *site.type;
  if (!suitsKind)
    return makeError(stringifyEnum(site.kind) + " cannot apply to " + name);
  return makeError(
      "an atomic on " + name + " needs " + Twine(bits) +
      "-bit atomics, and those of a GPU have 8, 16, 32 or 64 bits");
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
