//===- Origins.cpp - Where an LLVM pointer points -------------------------===//

#include "Conversion/LLVMToGPUAtomic/Origins.h"

#include "Support/Error.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace gpuatomic;

using Values = SmallVector<Value *, 2>;

bool gpuatomic::isKernel(const Function &function) {
  return !function.isDeclaration() && function.hasKernelCallingConv();
}

std::optional<Space> gpuatomic::getDeclaredSpace(const Value *pointer,
                                                 const Module &module) {
  bool isPTX = module.getTargetTriple().isNVPTX();
  switch (pointer->getType()->getPointerAddressSpace()) {
  case 0:
    return isPTX ? Space::Generic : Space::Private;
  case 1:
    return Space::Global;
  case 3:
    return Space::Workgroup;
  case 4:
    return isPTX ? std::nullopt : std::optional(Space::Generic);
  // In SPIR, 5 and 6 are the device's and the host's parts of global memory.
  case 5:
    return isPTX ? Space::Private : Space::Global;
  case 6:
    return isPTX ? std::nullopt : std::optional(Space::Global);
  default:
    return std::nullopt;
  }
}

/// The values that `value` is one step removed from. None for an origin.
static Values getSources(Value *value) {
  if (isa<GEPOperator, AddrSpaceCastOperator, BitCastOperator, FreezeInst>(
          value))
    return {cast<User>(value)->getOperand(0)};
  if (auto *select = dyn_cast<SelectInst>(value))
    return {select->getTrueValue(), select->getFalseValue()};
  if (auto *phi = dyn_cast<PHINode>(value))
    return Values(phi->incoming_values());

  auto *argument = dyn_cast<Argument>(value);
  Function *function = argument ? argument->getParent() : nullptr;
  if (!function || !function->hasLocalLinkage() || isKernel(*function) ||
      argument->hasByValAttr())
    return {};
  Values passed;
  for (Use &use : function->uses()) {
    auto *call = dyn_cast<CallBase>(use.getUser());
    if (!call || !call->isCallee(&use) || call->getCalledFunction() != function)
      return {};
    passed.push_back(call->getArgOperand(argument->getArgNo()));
  }
  return passed;
}

/// Walks back from `pointer`, up to the origins or to where `isEnd` holds.
static Values trace(Value *pointer, function_ref<bool(Value *)> isEnd) {
  Values ends;
  SmallSetVector<Value *, 8> seen;
  seen.insert(pointer);
  for (size_t next = 0; next < seen.size(); ++next) {
    Value *value = seen[next];
    Values sources = isEnd(value) ? Values() : getSources(value);
    if (sources.empty())
      ends.push_back(value);
    for (Value *source : sources)
      if (!isa<UndefValue, ConstantPointerNull>(source) &&
          source->getType()->isPointerTy())
        seen.insert(source);
  }
  return ends;
}

Values gpuatomic::getOrigins(Value *pointer) {
  return trace(pointer, [](Value *) { return false; });
}

static std::optional<Space> getKnownSpace(Value *value, const Module &module) {
  std::optional<Space> declared = getDeclaredSpace(value, module);
  if (declared != Space::Generic)
    return declared;
  auto *argument = dyn_cast<Argument>(value);
  if (isa<AllocaInst>(value) || (argument && argument->hasByValAttr()))
    return Space::Private;
  if (isa<GlobalVariable>(value) ||
      (argument && isKernel(*argument->getParent())))
    return Space::Global;
  return std::nullopt;
}

SpaceSet gpuatomic::getSpaces(Value *pointer, const Module &module) {
  SpaceSet spaces;
  for (Value *end : trace(pointer, [&](Value *value) {
         return getKnownSpace(value, module).has_value();
       })) {
    std::optional<Space> space = getKnownSpace(end, module);
    spaces |= space ? *space : SpaceSet::all();
  }
  return spaces == SpaceSet() ? SpaceSet::all() : spaces;
}

Error gpuatomic::checkPointer(Value *pointer, const Module &module) {
  std::optional<Space> space = getDeclaredSpace(pointer, module);
  if (!space)
    return makeError("this atomic is in address space " +
                     Twine(pointer->getType()->getPointerAddressSpace()) +
                     "; it needs global, workgroup, private or generic memory");
  if (space == Space::Generic)
    return Error::success();

  auto isCast = [](Value *value) { return isa<AddrSpaceCastOperator>(value); };
  for (Value *end : trace(pointer, isCast)) {
    if (!isCast(end))
      continue;
    std::optional<Space> from =
        getDeclaredSpace(cast<User>(end)->getOperand(0), module);
    if (from && from != Space::Generic && from != space)
      return makeError("the pointer of this atomic is cast from " +
                       stringifyEnum(*from) + " to " + stringifyEnum(*space) +
                       " memory; cast it to a generic pointer instead");
  }
  return Error::success();
}

static bool isThreadIndex(const CallInst &call) {
  StringRef name = call.getCalledOperand()->getName();
  if (name == "llvm.nvvm.read.ptx.sreg.tid.x")
    return true;
  bool isQuery = name.contains("get_global_id") ||
                 name.contains("get_local_id") ||
                 name.contains("BuiltInGlobalInvocationId") ||
                 name.contains("BuiltInLocalInvocationId");
  auto *dimension = isQuery && call.arg_size() == 1
                        ? dyn_cast<ConstantInt>(call.getArgOperand(0))
                        : nullptr;
  return dimension && dimension->isZero();
}

/// Looks through the ops that keep different numbers different, as a rule.
static bool followsThreadWithin(const Value *value, unsigned steps) {
  auto *op = dyn_cast<llvm::Instruction>(value);
  if (!op || steps == 0)
    return false;
  if (auto *call = dyn_cast<CallInst>(op))
    return isThreadIndex(*call);
  bool keepsApart =
      isa<CastInst, GetElementPtrInst>(op) ||
      is_contained({llvm::Instruction::Add, llvm::Instruction::Shl},
                   op->getOpcode()) ||
      (isa<PossiblyExactOperator>(op) && op->isExact()) ||
      (isa<PossiblyDisjointInst>(op) &&
       cast<PossiblyDisjointInst>(op)->isDisjoint());
  return keepsApart && any_of(op->operands(), [&](const Value *operand) {
           return followsThreadWithin(operand, steps - 1);
         });
}

bool gpuatomic::followsThread(const Value *pointer) {
  return followsThreadWithin(pointer, /*steps=*/8);
}
