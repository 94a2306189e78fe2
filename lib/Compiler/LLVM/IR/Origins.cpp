//===- Origins.cpp - Where an LLVM pointer points -------------------------===//

#include "Compiler/LLVM/IR/Origins.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Parameters.h"
#include "Support/Error.h"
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
  const AddressSpaces &spaces = getBackend(module).addressSpaces;
  unsigned number = pointer->getType()->getPointerAddressSpace();
  if (number == spaces.global || is_contained(spaces.alsoGlobal, number))
    return Space::Global;
  if (number == spaces.workgroup)
    return Space::Workgroup;
  if (number == spaces.threadPrivate)
    return Space::Private;
  if (number == spaces.cluster)
    return Space::Cluster;
  if (number == spaces.generic)
    return Space::Generic;
  return std::nullopt;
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
  return traceBack(pointer, [&](Value *value) {
    Values sources = isEnd(value) ? Values() : getSources(value);
    erase_if(sources, [](Value *source) {
      return isa<UndefValue, ConstantPointerNull>(source) ||
             !source->getType()->isPointerTy();
    });
    return sources;
  });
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
  // A host has no other pointers to put in a struct.
  std::optional<ArgumentField> field = getReadField(value);
  if (field && isKernel(*field->argument->getParent()) &&
      (!field->argument->hasByValAttr() || isOnlyLoaded(*field->argument)))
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

Memories gpuatomic::getMemories(Value *pointer, const Module &module) {
  SpaceSet spaces = getSpaces(pointer, module);
  return {spaces.contains(Space::Global), spaces.contains(Space::Workgroup),
          spaces.contains(Space::Private)};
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
    if (from && from != Space::Generic &&
        SpaceSet(*from).getMembers() != SpaceSet(*space).getMembers())
      return makeError("the pointer of this atomic is cast from " +
                       stringifyEnum(*from) + " to " + stringifyEnum(*space) +
                       " memory; cast it to a generic pointer instead");
  }
  return Error::success();
}
