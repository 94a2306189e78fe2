//===- Summarize.cpp - The summary of an LLVM function --------------------===//

#include "Compiler/LLVM/IR/Summarize.h"

#include "Compiler/LLVM/IR/Addresses.h"
#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Origins.h"
#include "Compiler/LLVM/IR/Parameters.h"
#include "Compiler/LLVM/IR/Reconvergence.h"
#include "Compiler/LLVM/IR/Uniformity.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace gpuatomic;

using Sites = DenseMap<llvm::Instruction *, DescribedSite>;

namespace {
class Summarizer {
public:
  Summarizer(Function &function, const Sites &sites, bool mayRunFence,
             bool mayWait);

  LLVMSummary summary;

private:
  void readDeclaration();
  void readVariables();
  void findLoops();
  void findLeaderBlocks();
  void visit(llvm::Instruction &instruction);
  void visitAtomic(const DescribedSite &atomic);
  void visitCall(CallBase &call);
  void visitLaunchQuery(BuiltIn query);

  std::optional<unsigned> addAccess(Value *pointer, Type *type);
  Origin describeOrigin(Value *value);
  bool isReadOnly(Value *origin) const;
  void addSite(const DescribedSite &atomic, unsigned access);
  unsigned findBuffer(Value *pointer, const Footprint &footprint);

  Function &function;
  const Module &module;
  const Sites &sites;
  DominatorTree dominators;
  LoopInfo loops;
  Uniformity uniformity;
  LLVMAddresses addresses;
  bool canReconverge;
  SmallVector<ArgumentField> fields;
  std::optional<DenseSet<const BasicBlock *>> divergent;
  DenseSet<const BasicBlock *> leaderBlocks;
  DenseMap<const Loop *, unsigned> loopPositions;
  DenseMap<Value *, unsigned> cells;
  DenseMap<std::tuple<const void *, uint64_t, Type *>, unsigned> buffers;

  /// Where the walk is.
  unsigned stage = 0;
  std::optional<unsigned> loop;
  bool mayRepeat = false;
};
} // namespace

Summarizer::Summarizer(Function &function, const Sites &sites, bool mayRunFence,
                       bool mayWait)
    : function(function), module(*function.getParent()), sites(sites),
      dominators(function), loops(dominators), uniformity(function, loops),
      addresses(uniformity, module.getDataLayout()),
      canReconverge(canReconvergeIn(function)), fields(getFields(function)) {
  summary.isKernel = isKernel(function);
  summary.canShareAtomics = false;
  summary.mayWait = mayWait;
  readDeclaration();
  readVariables();
  findLoops();
  findLeaderBlocks();

  std::vector<std::pair<std::vector<BasicBlock *>, bool>> components;
  for (auto it = scc_begin(&function); !it.isAtEnd(); ++it)
    components.emplace_back(*it, it.hasCycle());
  for (const auto &[blocks, hasCycle] : reverse(components)) {
    mayRepeat = hasCycle;
    ++stage;
    for (BasicBlock *block : reverse(blocks)) {
      const Loop *around = loops.getLoopFor(block);
      loop = around ? std::optional(loopPositions[around]) : std::nullopt;
      ++summary.segment;
      for_each(*block, [&](llvm::Instruction &it) { visit(it); });
    }
  }
  for (SiteSummary &site : summary.sites)
    site.mayRunFence = mayRunFence;
  summary.addressInputs = std::move(addresses.inputs);
  append_range(summary.addressInputValues, addresses.values);
  // Each way to wait is an obstacle, and inlining may have shown that none is.
  summary.mayWait &= !summary.obstacle.empty();
}

void Summarizer::readDeclaration() {
  if (!isKernel(function))
    summary.obstacle = obstacles::helper;
  else if (any_of(function.users(), IsaPred<CallBase>))
    summary.obstacle = "the kernel is also called as a function";
  else if (any_of(function.getAttributes().getFnAttrs(), [](Attribute it) {
             return it.isStringAttribute() &&
                    it.getKindAsString().contains("cluster");
           }))
    summary.obstacle = "the kernel runs in clusters";

  uint64_t threads = 1, size = 0;
  StringRef bound = getBackend(module).threadBoundAttribute;
  for (StringRef name : {bound, StringRef("nvvm.reqntid")}) {
    if (summary.maxThreads || !function.hasFnAttribute(name))
      continue;
    for (StringRef text :
         split(function.getFnAttribute(name).getValueAsString(), ','))
      threads *= to_integer(text.trim(), size) ? size : 1;
    summary.maxThreads = threads;
  }
  summary.canReshape = !function.hasMetadata("reqd_work_group_size");

  for (Argument &argument : function.args()) {
    summary.hasPrivateMemory |=
        argument.hasByValAttr() && !uniformity.isUnchanged(&argument);
    if (argument.getType()->isPointerTy() &&
        getDeclaredSpace(&argument, module) == Space::Workgroup)
      summary.hasDynamicWorkgroupMemory = true;
  }
}

void Summarizer::readVariables() {
  SmallSetVector<Constant *, 16> used;
  for (llvm::Instruction &instruction : instructions(function))
    for (Value *operand : instruction.operands())
      if (isa<GlobalVariable, ConstantExpr, ConstantAggregate>(operand))
        used.insert(cast<Constant>(operand));
  for (size_t next = 0; next < used.size(); ++next) {
    auto *variable = dyn_cast<GlobalVariable>(used[next]);
    if (!variable) {
      if (!isa<GlobalValue>(used[next]))
        for (Value *operand : used[next]->operands())
          used.insert(cast<Constant>(operand));
    } else if (isBuiltInVariable(variable)) {
      summary.addObstacle(obstacles::opaque, std::nullopt);
    } else if (getDeclaredSpace(variable, module) == Space::Workgroup) {
      summary.hasDynamicWorkgroupMemory |= variable->isDeclaration();
      if (!variable->isDeclaration())
        summary.workgroupBytes += alignTo(
            module.getDataLayout().getTypeAllocSize(variable->getValueType()),
            std::max(variable->getAlign().valueOrOne(), Align(16)));
    }
  }
  summary.hasIndependentThreads =
      summary.workgroupBytes == 0 && !summary.hasDynamicWorkgroupMemory;
}

/// The bound of a loop whose latch compares a counter with a small constant.
static unsigned guessRounds(const Loop &loop) {
  using namespace PatternMatch;
  ICmpInst *test = loop.getLatchCmpInst();
  uint64_t bound = 0;
  if (test && match(test->getOperand(1), m_ConstantInt(bound)) && bound > 1)
    return std::min<uint64_t>(bound, assumedRounds);
  return assumedRounds;
}

void Summarizer::findLoops() {
  ReversePostOrderTraversal<const Function *> order(&function);
  bool isIrreducible = containsIrreducibleCFG<const BasicBlock *>(order, loops);
  canReconverge &= !isIrreducible;
  if (isIrreducible)
    summary.addObstacle(obstacles::unstructured, std::nullopt);
  for (Loop *each : loops.getLoopsInPreorder()) {
    loopPositions[each] = summary.loops.size();
    summary.loopHeaders.push_back(each->getHeader());
    LoopSummary &own = summary.loops.emplace_back();
    own.rounds = guessRounds(*each);
    if (each->getParentLoop())
      own.parent = loopPositions[each->getParentLoop()];
    // A thread that never leaves would never bring its updates to memory.
    if (isIrreducible || each->hasNoExitBlocks())
      summary.addObstacle(obstacles::unstructured, loopPositions[each]);
  }
}

void Summarizer::findLeaderBlocks() {
  for (DomTreeNode *node : depth_first(dominators.getRootNode())) {
    BasicBlock *block = node->getBlock(), *from = block->getSinglePredecessor();
    auto *branch = from ? dyn_cast<BranchInst>(from->getTerminator()) : nullptr;
    if ((node->getIDom() &&
         leaderBlocks.contains(node->getIDom()->getBlock())) ||
        (branch && branch->isConditional() &&
         uniformity.selectsOneLane(branch->getCondition(),
                                   branch->getSuccessor(0) == block)))
      leaderBlocks.insert(block);
  }
}

bool Summarizer::isReadOnly(Value *origin) const {
  auto *variable = dyn_cast<GlobalVariable>(origin);
  return (variable && variable->isConstant()) ||
         origin->getType()->getPointerAddressSpace() ==
             getBackend(module).addressSpaces.constant ||
         uniformity.isUnchanged(dyn_cast<Argument>(origin));
}

Origin Summarizer::describeOrigin(Value *value) {
  Origin origin;
  origin.object = value;
  auto *argument = dyn_cast<Argument>(value);
  std::optional<ArgumentField> field = getReadField(value);
  if (isa<AllocaInst>(value) || (argument && argument->hasByValAttr())) {
    origin.kind = Origin::Kind::Local;
  } else if (auto *variable = dyn_cast<GlobalVariable>(value)) {
    // Each array that is sized at launch starts at the same address.
    if (!variable->isDeclaration() ||
        getDeclaredSpace(variable, module) != Space::Workgroup)
      origin.kind = Origin::Kind::Variable;
  } else if (isKernel(function) &&
             (argument || (field && uniformity.isSameInWorkgroup(value)))) {
    origin.kind = Origin::Kind::Argument;
    origin.object = argument ? argument : field->argument;
    origin.field = argument ? 0 : field->offset;
    const auto *found = find_if(fields, [&](const ArgumentField &it) {
      return it.argument == origin.object && it.offset == origin.field &&
             it.type->isPointerTy();
    });
    if (found != fields.end())
      origin.parameter = found - fields.begin();
  }
  if (argument && argument->getParent() == &function) {
    origin.isRestrict = argument->hasNoAliasAttr();
    origin.staysUnstored = argument->hasNoCaptureAttr();
  }
  return origin;
}

/// Gives nothing for memory that cannot change. `type` is null for an access of
/// unknown size.
std::optional<unsigned> Summarizer::addAccess(Value *pointer, Type *type) {
  SmallVector<Value *, 2> origins = getOrigins(pointer);
  if (!origins.empty() &&
      all_of(origins, [&](Value *origin) { return isReadOnly(origin); }))
    return std::nullopt;
  MemoryAccess access;
  Footprint &footprint = access.footprint;
  for (Value *origin : origins)
    footprint.origins.push_back(describeOrigin(origin));
  footprint.memories = getMemories(pointer, module);

  const DataLayout &layout = module.getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(pointer->getType()), 0);
  Value *base = pointer->stripAndAccumulateConstantOffsets(
      layout, offset, /*AllowNonInbounds=*/true);
  if (type && !type->isScalableTy() && origins.size() == 1 &&
      base == origins.front()) {
    footprint.offset = offset.getSExtValue();
    footprint.bytes = layout.getTypeStoreSize(type);
  }
  access.stage = stage;
  access.loop = loop;
  return summary.addAccess(std::move(access));
}

unsigned Summarizer::findBuffer(Value *pointer, const Footprint &footprint) {
  Value *base =
      footprint.origins.size() == 1 ? getOrigins(pointer).front() : nullptr;
  bool hasBase = base && footprint.memories.isGlobal() &&
                 uniformity.isSameInWorkgroup(base) &&
                 uniformity.isSameAcrossWorkgroups(base) &&
                 footprint.origins.front().kind != Origin::Kind::Unknown;
  Origin origin = hasBase ? footprint.origins.front() : Origin();
  auto [entry, isNew] =
      buffers.try_emplace({origin.object, origin.field, pointer->getType()},
                          summary.buffers.size());
  if (isNew) {
    summary.buffers.emplace_back().hasBase = hasBase;
    summary.bufferBases.push_back(hasBase ? base : nullptr);
  }
  return entry->second;
}

/// Guesses whether the result of `atomic` decides a way out of its loop.
static bool endsLoop(llvm::Instruction &atomic, const LoopInfo &loops) {
  constexpr size_t maxUsers = 32;
  const Loop *loop = loops.getLoopFor(atomic.getParent());
  SmallSetVector<llvm::Instruction *, 8> reached;
  reached.insert(&atomic);
  for (size_t next = 0; loop && next < std::min(reached.size(), maxUsers);
       ++next) {
    llvm::Instruction *user = reached[next];
    if (!loop->contains(user))
      continue;
    if (user->isTerminator() && loop->isLoopExiting(user->getParent()))
      return true;
    reached.insert_range(map_range(user->users(), CastTo<llvm::Instruction>));
  }
  return false;
}

void Summarizer::addSite(const DescribedSite &atomic, unsigned access) {
  Value *pointer = atomic.site->pointer;
  BasicBlock *block = atomic.site->instruction->getParent();
  SiteSummary site;
  site.update = *atomic.update;
  site.access = access;
  site.cell = cells.try_emplace(pointer, cells.size()).first->second;
  site.buffer = findBuffer(pointer, summary.accesses[access].footprint);
  for (const Loop *around = loops.getLoopFor(block);
       around && uniformity.isInvariant(pointer, around);
       around = around->getParentLoop())
    site.invariantLoop = loopPositions[around];
  site.isSameInWorkgroup = uniformity.isSameInWorkgroup(pointer);
  site.isSameAcrossWorkgroups = uniformity.isSameAcrossWorkgroups(pointer);
  site.acrossThreads = uniformity.estimateStride(pointer);
  if (site.acrossThreads.stride % site.update.cellBytes == 0)
    site.acrossThreads.stride /= site.update.cellBytes;
  site.isLeaderOnly = leaderBlocks.contains(block);
  site.address = addresses.find({{{pointer, 1}}});
  site.segment = summary.segment;
  site.canReconverge = canReconverge;
  site.endsLoop = endsLoop(*atomic.site->instruction, loops);
  summary.accesses[access].site = summary.sites.size();
  summary.sites.push_back(site);
  summary.siteInstructions.push_back(atomic.site->instruction);
}

void Summarizer::visitAtomic(const DescribedSite &atomic) {
  const Site &site = *atomic.site;
  if (site.access == Request::Access::Fence) {
    if (atomic.isOrdered)
      summary.addObstacle(obstacles::fence, loop);
    return;
  }
  bool isRead =
      !site.instruction->use_empty() || site.result == Site::Result::Succeeded;
  // A helper may be called in a loop.
  bool mayWait =
      site.access == Request::Access::Load ||
      (isRead && (mayRepeat || (!isKernel(function) && summary.mayWait)));
  if (site.scope == Scope::Cluster)
    summary.addObstacle(obstacles::clusters, std::nullopt);
  if (atomic.isOrdered)
    summary.addObstacle(obstacles::order, loop);
  else if (mayWait)
    summary.addObstacle(obstacles::wait, loop);
  if (site.result == Site::Result::Succeeded)
    addAccess(site.expected, site.type);

  std::optional<unsigned> access = addAccess(site.pointer, site.type);
  summary.hasOtherAtomics |= !atomic.update;
  if (atomic.canReadFirst && access) {
    summary.exchanges.push_back(
        {*access, isa<ConstantData>(site.expected),
         uniformity.estimateStride(site.pointer),
         leaderBlocks.contains(site.instruction->getParent()),
         endsLoop(*site.instruction, loops)});
    summary.exchangeInstructions.push_back(site.instruction);
  }
  if (!atomic.update || !access)
    return;
  addSite(atomic, *access);
  summary.sites.back().mayWait = mayWait;
}

void Summarizer::visitLaunchQuery(BuiltIn query) {
  using Kind = BuiltIn::Kind;
  bool isId = is_contained({Kind::ThreadId, Kind::WorkgroupId, Kind::GlobalId},
                           query.kind);
  summary.readsWorkgroupId |= isId && query.kind != Kind::ThreadId;
  summary.isLinear &= !isId || query.dimension == 0U;
  // In other workgroups than the user's, each of these takes a division.
  summary.canReshape &= !isId || query.kind == Kind::GlobalId;
}

void Summarizer::visitCall(CallBase &call) {
  using Kind = BuiltIn::Kind;
  BuiltIn builtIn = getBuiltIn(call);
  if (builtIn.isLaunchQuery())
    return visitLaunchQuery(builtIn);
  switch (builtIn.kind) {
  case Kind::Unknown:
    return summary.addObstacle(obstacles::call, loop);
  case Kind::Fence:
    return summary.addObstacle(obstacles::fence, loop);
  case Kind::Opaque:
    return summary.addObstacle(
        obstacles::opaque, call.mayReadOrWriteMemory() ? loop : std::nullopt);
  case Kind::Collective:
    if (!divergent)
      divergent = findDivergentBlocks(function);
    return summary.addCollective(!divergent->contains(call.getParent()), loop);
  case Kind::LaneId:
  case Kind::SubgroupQuery:
    summary.hasIndependentThreads = false;
    return;
  case Kind::AccessesOperands:
    for (Value *operand : call.args())
      if (operand->getType()->isPointerTy())
        addAccess(operand, nullptr);
      else if (operand->getType()->isPtrOrPtrVectorTy())
        summary.addObstacle(obstacles::opaque, loop);
    return;
  default:
    return;
  }
}

void Summarizer::visit(llvm::Instruction &instruction) {
  stage += !mayRepeat;
  if (!isa<PHINode, CastInst, GetElementPtrInst>(instruction))
    summary.addWork(loop, instruction.isIntDivRem() &&
                              !isa<Constant>(instruction.getOperand(1)));
  if (auto found = sites.find(&instruction); found != sites.end())
    return visitAtomic(found->second);
  if (auto *call = dyn_cast<CallBase>(&instruction))
    return visitCall(*call);
  if (auto *alloca = dyn_cast<AllocaInst>(&instruction)) {
    summary.hasPrivateMemory = true;
    if (!alloca->isStaticAlloca())
      summary.addObstacle(obstacles::opaque, std::nullopt);
  } else if (isa<LoadInst, StoreInst>(instruction)) {
    Value *pointer = getLoadStorePointerOperand(&instruction);
    if (instruction.isVolatile() && getMemories(pointer, module).global)
      summary.addObstacle(obstacles::wait, loop);
    // Such code counts on a subgroup's lanes to keep in step.
    else if (instruction.isVolatile())
      summary.addCollective(/*isUniform=*/false, loop);
    if (loop && isa<LoadInst>(instruction))
      summary.addRepeatedLoad(uniformity.estimateStride(pointer), 1);
    if (auto access = addAccess(pointer, getLoadStoreType(&instruction)))
      summary.accesses[*access].isLoad = isa<LoadInst>(instruction);
  } else if (instruction.mayReadOrWriteMemory() ||
             isa<IndirectBrInst>(instruction)) {
    summary.addObstacle(obstacles::opaque, loop);
  }
}

LLVMSummary gpuatomic::summarize(Function &function, const Sites &sites,
                                 bool mayRunFence, bool mayWait) {
  LLVMSummary summary =
      std::move(Summarizer(function, sites, mayRunFence, mayWait).summary);
  summary.canReshape &= summary.hasIndependentThreads;
  return summary;
}
