//===- Candidates.cpp - Which sums can be made exact ----------------------===//

#include "Compiler/LLVM/ExactSum/Candidates.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Origins.h"
#include "Compiler/LLVM/IR/Parameters.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace gpuatomic;

static bool computesFloat(const Value *value) {
  return isa<BinaryOperator, CallBase>(value) &&
         value->getType()->isFPOrFPVectorTy();
}

/// Tells whether `bits` may be those of a float that was computed.
static bool holdsComputedFloat(Value *bits) {
  auto getSources = [](Value *value) {
    SmallVector<Value *, 2> sources;
    if (isa<CastInst, PHINode, SelectInst, FreezeInst, BinaryOperator,
            InsertElementInst>(value) &&
        !computesFloat(value))
      append_range(sources, cast<User>(value)->operand_values());
    return sources;
  };
  return any_of(traceBack(bits, getSources), computesFloat);
}

bool gpuatomic::roundsInOrder(llvm::Instruction &instruction) {
  std::optional<Site> site = findSite(instruction);
  if (!site || !site->pointer ||
      getSpaces(site->pointer, *instruction.getModule()) == Space::Private)
    return false;
  if (site->step)
    return any_of(make_pointer_range(instructions(*site->step)), computesFloat);
  if (site->access == Request::Access::CompareExchange)
    return holdsComputedFloat(site->operand);
  return site->access == Request::Access::Modify &&
         is_contained({Kind::AddF, Kind::SubF, Kind::MulF}, site->kind);
}

static std::optional<ArgumentField> findField(Value *pointer) {
  SmallVector<Value *, 2> origins = getOrigins(pointer);
  if (origins.size() != 1)
    return std::nullopt;
  auto *argument = dyn_cast<Argument>(origins.front());
  if (argument && !isAggregate(*argument))
    return ArgumentField{argument, argument->getType(), 0};
  return getReadField(origins.front());
}

static StringRef findObstacle(const Site &site) {
  if (site.step || (site.kind != Kind::AddF && site.kind != Kind::SubF))
    return "only a sum can be exact, and this result depends on the order of "
           "the threads";
  if (!site.instruction->use_empty())
    return "its old value is used, and depends on the order of the threads";
  if (site.isVolatile)
    return "it is volatile, so each addend must reach the cell";
  if (site.type->getScalarSizeInBits() > 64)
    return "its floats have more than 64 bits";
  if (getSpaces(site.pointer, *site.instruction->getModule()) ==
      Space::Workgroup)
    return "the sum is in workgroup memory; add straight to the global buffer, "
           "which the optimiser makes as fast";
  return "";
}

/// Finds what may use the pointer in `field` other than to add to it.
static User *findOtherUser(const ArgumentField &field, const BufferSum &sum) {
  const DataLayout &layout = field.argument->getParent()->getDataLayout();
  // An aggregate that holds the pointer is followed as the pointer is.
  SmallSetVector<PointerIntPair<Value *, 1, bool>, 16> reached;
  reached.insert({field.argument, isAggregate(*field.argument)});
  for (size_t next = 0; next < reached.size(); ++next) {
    auto [value, isHolder] = reached[next];
    for (User *user : value->users()) {
      auto isUser = [&](const Site &site) { return site.instruction == user; };
      if (auto read = isHolder ? getReadField(user) : std::nullopt) {
        if (read->offset < field.offset + layout.getTypeStoreSize(field.type) &&
            field.offset < read->offset + layout.getTypeStoreSize(read->type))
          reached.insert({user, !read->type->isPointerTy()});
      } else if (isa<GetElementPtrInst, AddrSpaceCastInst>(user) &&
                 user->getOperand(0) == value) {
        reached.insert({user, isHolder});
      } else if (!isHolder &&
                 isa<BitCastInst, FreezeInst, PHINode, SelectInst>(user)) {
        reached.insert({user, false});
      } else if (!isa<ICmpInst, AssumeInst>(user) &&
                 none_of(sum.sites, isUser)) {
        return user;
      }
    }
  }
  return nullptr;
}

mlir::FailureOr<SmallVector<BufferSum, 2>>
gpuatomic::findBufferSums(Function &kernel, const SiteIndex &index,
                          const LLVMInput &input) {
  bool isValid = true;
  auto refuse = [&](const Site &site) {
    isValid = false;
    return mlir::emitError(index.locate(*site.instruction),
                           "this atomic cannot be made reproducible: ");
  };

  SmallVector<ArgumentField> fields = getFields(kernel);
  std::map<unsigned, BufferSum> sums;
  for (llvm::Instruction &instruction : instructions(kernel)) {
    if (!roundsInOrder(instruction))
      continue;
    Site site = *findSite(instruction);
    if (StringRef obstacle = findObstacle(site); !obstacle.empty()) {
      refuse(site) << obstacle;
      continue;
    }
    std::optional<ArgumentField> own = findField(site.pointer);
    const auto *field = find_if(fields, [&](const ArgumentField &it) {
      return own && it.argument == own->argument && it.offset == own->offset &&
             it.type->isPointerTy();
    });
    if (field == fields.end()) {
      refuse(site)
          << "the location must be in one buffer that the kernel is "
             "launched with, whose size says how much scratch it needs";
      continue;
    }
    unsigned position = field - fields.begin();
    Type *element = site.type->getScalarType();
    BufferSum &sum =
        sums.insert({position, {position, element, {}}}).first->second;
    if (sum.element != element)
      refuse(site) << "the buffer also gets sums of another type";
    sum.sites.push_back(site);
  }
  if (!isValid)
    return failure();

  for (const BufferSum &sum : make_second_range(sums))
    if (User *other = findOtherUser(fields[sum.parameter], sum))
      (refuse(sum.sites.front())
       << "the kernel may also read or write the buffer, whose sums exist only "
          "once it has ended")
              .attachNote(input.locate(*cast<llvm::Instruction>(other)))
          << "its pointer is also used here";
  if (!isValid)
    return failure();
  return SmallVector<BufferSum, 2>(make_second_range(sums));
}

static bool mayWriteOutside(llvm::Instruction &instruction) {
  auto isOutside = [&](Value *pointer) {
    return pointer && pointer->getType()->isPointerTy() &&
           getSpaces(pointer, *instruction.getModule()).contains(Space::Global);
  };
  if (std::optional<Site> site = findSite(instruction))
    return site->access != Request::Access::Load && isOutside(site->pointer) &&
           !roundsInOrder(instruction);
  if (!instruction.mayWriteToMemory())
    return false;
  if (auto *store = dyn_cast<StoreInst>(&instruction))
    return isOutside(store->getPointerOperand());
  if (auto *fill = dyn_cast<MemIntrinsic>(&instruction))
    return isOutside(fill->getRawDest());
  auto *call = dyn_cast<CallBase>(&instruction);
  using Effect = BuiltIn::Kind;
  Effect effect = call ? getBuiltIn(*call).kind : Effect::Unknown;
  if (effect == Effect::AccessesOperands)
    return any_of(call->args(), isOutside);
  return effect == Effect::Unknown || effect == Effect::Opaque;
}

bool gpuatomic::isRepeatable(Function &kernel) {
  return none_of(instructions(kernel), mayWriteOutside);
}
