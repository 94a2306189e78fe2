//===- Summarize.cpp - The summary of an MLIR function --------------------===//

#include "Analysis/Summarize.h"

#include "Analysis/Addresses.h"
#include "Analysis/Combining.h"
#include "Analysis/Memory.h"
#include "Analysis/Uniformity.h"
#include "Analysis/Waits.h"
#include "Bundle/Shorthand.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include <map>

using namespace mlir;
using namespace gpuatomic;

namespace {
/// What the ops around an op say of it.
struct Context {
  std::optional<unsigned> loop;
  /// All of a workgroup's threads get here, or none.
  bool isUniform = true;
  bool isLeaderOnly = false;
  /// A loop around it has no bound.
  bool mayRepeat = false;
  /// Up to its loop or its function, it is only in branches, and these have
  /// computed only numbers so far.
  bool canReconverge = true;
};

class Summarizer {
public:
  Summarizer(FunctionOpInterface function, const Target &target,
             const Fences &fences);

  FunctionSummary summary;

private:
  void visit(Region &region, const Context &context);
  void visit(Operation *op, const Context &context);
  void visitLoop(LoopLikeOpInterface loop, Context context);
  void visitBranch(scf::IfOp branch, Context context);
  bool visitGPUOp(Operation *op, const Context &context);
  void visitAtomic(AccessOp op, const Context &context);
  void visitEffects(Operation *op, const Context &context);

  void addSite(ModifyOp op, unsigned access, const Context &context);
  std::optional<unsigned> findInvariantLoop(ModifyOp op,
                                            std::optional<unsigned> loop);
  std::optional<unsigned> findBuffer(ModifyOp op);
  void noteRows(Operation *op);

  const Target &target;
  const Fences &fences;
  Invariance acrossThreads = Invariance::acrossThreads();
  Invariance inStep = Invariance::acrossThreadsInStep();
  Invariance acrossWorkgroups = Invariance::acrossWorkgroups();
  StrideAnalysis alongThreads;
  Addresses addresses = {acrossThreads, alongThreads};
  std::vector<Invariance> acrossRounds;
  std::vector<StrideAnalysis> alongRounds;
  std::map<SmallVector<const void *>, unsigned> cells;
  DenseMap<const void *, unsigned> buffers;
  unsigned stage = 0;
};
} // namespace

static std::optional<unsigned> getMaxThreads(gpu::GPUFuncOp kernel,
                                             const Target &target) {
  StringRef bound = getBackend(target).threadBoundAttribute;
  for (StringRef name : {kernel.getKnownBlockSizeAttrName().strref(), bound})
    if (auto sizes = kernel->getAttrOfType<DenseI32ArrayAttr>(name))
      return llvm::product_of(sizes.asArrayRef());
  return std::nullopt;
}

Summarizer::Summarizer(FunctionOpInterface function, const Target &target,
                       const Fences &fences)
    : target(target), fences(fences) {
  auto kernel = dyn_cast<gpu::GPUFuncOp>(*function);
  if (kernel && kernel.isKernel()) {
    summary.isKernel = true;
    summary.argumentsAreDisjoint = kernel->hasAttr(disjointAttrName);
    summary.workgroupBytes = getWorkgroupBytes(kernel);
    summary.hasIndependentThreads = summary.workgroupBytes == 0;
    summary.hasPrivateMemory = !kernel.getPrivateAttributions().empty();
    summary.maxThreads = getMaxThreads(kernel, target);
    if (kernel->hasAttr(foldedAttrName))
      summary.obstacle = "the grid is folded already";
  } else {
    summary.obstacle = obstacles::helper;
  }
  summary.mayWait = Waits(function).mayRunWith(function);
  // A helper may be called in a loop.
  Context context;
  context.mayRepeat = !kernel;
  visit(function.getFunctionBody(), context);
  summary.hasIndependentThreads &= !summary.hasDynamicWorkgroupMemory;
  summary.addressInputs = std::move(addresses.inputs);
  summary.addressInputValues = std::move(addresses.values);
}

void Summarizer::visit(Region &region, const Context &context) {
  Context inner = context;
  if (!region.empty() && !region.hasOneBlock()) {
    summary.addObstacle(obstacles::unstructured, context.loop);
    inner.isUniform = false;
  }
  for (Block &block : region) {
    inner.mayRepeat = context.mayRepeat;
    if (!block.isEntryBlock()) {
      SmallPtrSet<Block *, 16> none;
      inner.mayRepeat |= block.isReachable(&block, std::move(none));
    }
    Operation *owner = region.getParentOp();
    bool isBranch = isa<scf::IfOp>(owner);
    inner.canReconverge =
        isBranch
            ? context.canReconverge
            : region.hasOneBlock() &&
                  isa<scf::ForOp, scf::WhileOp, FunctionOpInterface>(owner);
    ++summary.segment;
    for (Operation &op : block) {
      visit(&op, inner);
      inner.canReconverge &=
          !isBranch || llvm::all_of(op.getResultTypes(), [](Type type) {
            return getElementTypeOrSelf(type).isIntOrIndexOrFloat() &&
                   !isa<BaseMemRefType>(type);
          });
    }
  }
  ++summary.segment;
}

static bool canInterleave(scf::ForOp loop) {
  if (!isOneInteger(loop.getStep()) || loop.getNumResults() > 0 ||
      !loop.getInductionVar().getType().isIndex() || loop.getUnsignedCmp())
    return false;
  WalkResult walk =
      loop.getBody()->walk<WalkOrder::PreOrder>([](Operation *op) {
        bool fits = isa<scf::IfOp, memref::LoadOp, ModifyOp>(op) ||
                    (op->getNumRegions() == 0 && isMemoryEffectFree(op));
        return fits ? WalkResult::advance() : WalkResult::interrupt();
      });
  return !walk.wasInterrupted();
}

void Summarizer::visitLoop(LoopLikeOpInterface loop, Context context) {
  auto counted = dyn_cast<scf::ForOp>(*loop);
  auto open = dyn_cast<scf::WhileOp>(*loop);
  LoopSummary own;
  own.parent = context.loop;
  own.rounds = assumedRounds;
  own.canInterleave = counted && canInterleave(counted);
  if (std::optional<APInt> rounds =
          counted ? counted.getStaticTripCount() : std::nullopt)
    own.rounds = rounds->getLimitedValue(assumedRounds);

  context.loop = summary.loops.size();
  summary.loops.push_back(std::move(own));
  summary.loopOps.push_back(loop);
  acrossRounds.push_back(Invariance::across(loop));
  alongRounds.emplace_back(counted ? counted.getInductionVar() : Value());
  // Another kind of loop may come to be run by several threads.
  if (!counted && !open)
    summary.addObstacle(obstacles::opaque, context.loop);
  context.mayRepeat |= !counted;
  context.isUniform &=
      counted ? inStep.holdsFor(counted.getInductionVar()) : false;
  for (Region &region : loop->getRegions())
    visit(region, context);
}

void Summarizer::visitBranch(scf::IfOp branch, Context context) {
  context.isUniform &= inStep.holdsFor(branch.getCondition());
  Context taken = context;
  auto test = branch.getCondition().getDefiningOp<arith::CmpIOp>();
  taken.isLeaderOnly |= test &&
                        test.getPredicate() == arith::CmpIPredicate::eq &&
                        alongThreads.get(test.getLhs())
                            .subtract(alongThreads.get(test.getRhs()))
                            .isDistinct();
  visit(branch.getThenRegion(), taken);
  visit(branch.getElseRegion(), context);
}

bool Summarizer::visitGPUOp(Operation *op, const Context &context) {
  summary.readsWorkgroupId |= isa<gpu::BlockIdOp, gpu::GlobalIdOp>(op);
  if (isa<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::GlobalIdOp>(op))
    summary.isLinear &=
        op->getAttrOfType<gpu::DimensionAttr>("dimension").getValue() ==
        gpu::Dimension::x;
  else if (isa<gpu::BarrierOp, gpu::ShuffleOp, gpu::SubgroupReduceOp,
               gpu::RotateOp, gpu::SubgroupBroadcastOp>(op))
    summary.addCollective(context.isUniform, context.loop);
  else if (isa<gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::SubgroupSizeOp,
               gpu::NumSubgroupsOp>(op))
    summary.hasIndependentThreads = false;
  else if (isa<gpu::DynamicSharedMemoryOp>(op))
    summary.hasDynamicWorkgroupMemory = true;
  else
    return isa<gpu::BlockDimOp, gpu::GridDimOp, gpu::ReturnOp>(op);
  return true;
}

/// Narrows the footprint of `op` to one cell, if its indices are constants.
static void findOffset(AccessOp op, Footprint &footprint) {
  auto memref = dyn_cast<MemRefType>(op.getBase().getType());
  auto indices = getConstantIntValues(getAsOpFoldResult(op.getIndices()));
  if (!memref || memref.getRank() != 1 || !memref.getLayout().isIdentity() ||
      !isKernelArgument(op.getBase()) || !indices ||
      op.getView() != View::Element)
    return;
  footprint.offset = uint64_t(indices->front()) *
                     (getStorageBits(memref.getElementType()) / 8);
  footprint.bytes = getStorageBits(op.getAccessType()) / 8;
}

void Summarizer::visitAtomic(AccessOp op, const Context &context) {
  MemoryAccess access;
  access.footprint = getFootprint(op.getBase());
  access.footprint.memories = getMemories(getSpaces(op));
  findOffset(op, access.footprint);
  access.stage = stage;
  access.loop = context.loop;

  bool mayWait = !access.footprint.memories.isPrivate() &&
                 (isa<LoadOp>(*op) || (context.mayRepeat && !op->use_empty()));
  if (!getAccessedBases(op))
    summary.addObstacle(obstacles::order, context.loop);
  else if (mayWait)
    summary.addObstacle(obstacles::wait, context.loop);
  if (op.getScope() == Scope::Cluster)
    summary.addObstacle(obstacles::clusters, std::nullopt);

  auto modify = dyn_cast<ModifyOp>(*op);
  if (modify)
    access.site = summary.sites.size();
  summary.hasOtherAtomics |= !isa<ModifyOp, UpdateOp>(*op);
  unsigned position = summary.addAccess(std::move(access));
  if (modify) {
    addSite(modify, position, context);
    summary.sites.back().mayWait = summary.sites.back().endsLoop = mayWait;
  } else if (auto exchange = dyn_cast<CompareExchangeOp>(*op);
             exchange && canReadFirst(op, target)) {
    summary.exchanges.push_back(
        {position, matchPattern(exchange.getExpected(), m_Constant()),
         alongThreads.getForAddress(op), context.isLeaderOnly, mayWait});
    summary.exchangeOps.push_back(exchange);
  }
}

void Summarizer::visitEffects(Operation *op, const Context &context) {
  if (isa<memref::AllocaOp, memref::AllocOp, LLVM::AllocaOp>(op))
    summary.hasPrivateMemory = true;
  if (isa<LLVM::AddressOfOp, memref::GetGlobalOp>(op) &&
      getSpaces(op->getResult(0)).contains(Space::Workgroup)) {
    auto memref = dyn_cast<MemRefType>(op->getResult(0).getType());
    summary.hasIndependentThreads = false;
    summary.hasDynamicWorkgroupMemory |=
        !memref || !memref.hasStaticShape() || memref.getNumElements() == 0;
  }

  auto bases = getAccessedBases(op);
  if (isa<CallOpInterface>(op))
    return summary.addObstacle(obstacles::call, context.loop);
  if (isFence(op))
    return summary.addObstacle(obstacles::fence, context.loop);
  if (isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op))
    return summary.addObstacle(obstacles::order, context.loop);
  if (!bases || (!bases->empty() && mayDependOnLaunch(op)))
    return summary.addObstacle(obstacles::opaque, context.loop);
  // Asking for the launch does a loop no harm.
  if (mayDependOnLaunch(op))
    summary.addObstacle(obstacles::opaque, std::nullopt);
  for (Value base : *bases)
    summary.addAccess({getFootprint(base), stage, context.loop, std::nullopt,
                       isa<memref::LoadOp>(op)});
}

void Summarizer::visit(Operation *op, const Context &context) {
  stage += !context.loop;
  if (!op->hasTrait<OpTrait::ConstantLike>())
    summary.addWork(
        context.loop,
        isa<arith::DivUIOp, arith::DivSIOp, arith::RemUIOp, arith::RemSIOp>(
            op) &&
            !getConstantIntValue(op->getOperand(1)));
  if (auto load = dyn_cast<memref::LoadOp>(op); load && context.loop)
    summary.addRepeatedLoad(
        alongThreads.getForAddress(load.getMemRef(), load.getIndices()),
        sizeof(float));
  noteRows(op);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    return visitLoop(loop, context);
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return visitBranch(branch, context);
  if (auto access = dyn_cast<AccessOp>(op))
    visitAtomic(access, context);
  else if (!visitGPUOp(op, context))
    visitEffects(op, context);

  if (isa<FunctionOpInterface>(op) || op->getNumRegions() == 0)
    return;
  Context inner = context;
  inner.isUniform &= isa<scf::ExecuteRegionOp>(op);
  for (Region &region : op->getRegions())
    visit(region, inner);
}

std::optional<unsigned>
Summarizer::findInvariantLoop(ModifyOp op, std::optional<unsigned> loop) {
  std::optional<unsigned> found;
  for (; loop && acrossRounds[*loop].holdsForAddress(op);
       loop = summary.loops[*loop].parent)
    found = loop;
  return found;
}

std::optional<unsigned> Summarizer::findBuffer(ModifyOp op) {
  SmallVector<Value, 2> origins = getOrigins(op.getBase());
  Value base = origins.front();
  Type type = op.getBase().getType();
  BufferSummary buffer;
  buffer.hasBase = origins.size() == 1 && acrossThreads.holdsFor(base) &&
                   acrossWorkgroups.holdsFor(base);
  if (isa<LLVM::LLVMPointerType>(type)) {
    buffer.hasBase &= base.getType() == type;
  } else {
    auto memref = dyn_cast<MemRefType>(base.getType());
    if (!buffer.hasBase || !memref || !memref.isStrided() ||
        !isa<MemRefType>(type) || memref.getElementType() != op.getType())
      return std::nullopt;
    buffer.rank = memref.getRank();
    if (isKernelArgument(base))
      buffer.span = getSpan(cast<BlockArgument>(base));
  }

  auto [entry, isNew] = buffers.try_emplace(
      buffer.hasBase ? base.getAsOpaquePointer() : type.getAsOpaquePointer(),
      summary.buffers.size());
  if (isNew) {
    summary.bufferBases.push_back(buffer.hasBase ? base : Value());
    summary.buffers.push_back(std::move(buffer));
  }
  return entry->second;
}

void Summarizer::addSite(ModifyOp op, unsigned access, const Context &context) {
  SmallVector<const void *> address;
  for (Value part : op->getOperands().drop_front())
    address.push_back(part.getAsOpaquePointer());

  SiteSummary site;
  site.update = getUpdateTraits(op, target);
  site.access = access;
  site.cell = cells.try_emplace(address, cells.size()).first->second;
  site.buffer = findBuffer(op);
  site.invariantLoop = findInvariantLoop(op, context.loop);
  site.isSameInWorkgroup = acrossThreads.holdsForAddress(op);
  site.isSameAcrossWorkgroups = acrossWorkgroups.holdsForAddress(op);
  site.acrossThreads = alongThreads.getForAddress(op);
  site.isContiguousInLoop =
      context.loop && isa<scf::ForOp>(summary.loopOps[*context.loop]) &&
      isa<MemRefType>(op.getBase().getType()) &&
      alongRounds[*context.loop].getForAddress(op).hasStride(1);
  site.isLeaderOnly = context.isLeaderOnly;
  site.address = addresses.getForm(op);
  site.segment = summary.segment;
  site.canReconverge = context.canReconverge;
  site.mayRunFence = fences.mayRunWith(op);
  summary.canShareAtomics &= isa<MemRefType>(op.getBase().getType()) ||
                             !site.acrossThreads.hasStride(1);
  summary.sites.push_back(site);
  summary.siteOps.push_back(op);
}

void Summarizer::noteRows(Operation *op) {
  using namespace launch;
  auto getPosition = [](Value argument) -> uint64_t {
    return cast<BlockArgument>(argument).getArgNumber();
  };
  if (auto division = dyn_cast<arith::DivUIOp>(op)) {
    auto size = division.getRhs().getDefiningOp<memref::DimOp>();
    if (size && size.getConstantIndex() && isKernelArgument(size.getSource()) &&
        alongThreads.get(division.getLhs()).hasStride(1))
      summary.rowLengths.push_back(apply(Expr::Op::Size,
                                         getPosition(size.getSource()),
                                         *size.getConstantIndex()));
  }
  auto modify = dyn_cast<ModifyOp>(op);
  if (!modify || !isKernelArgument(modify.getBase()) ||
      !alongThreads.getForAddress(modify).hasStride(1))
    return;
  uint64_t position = getPosition(modify.getBase());
  summary.rowAddresses.push_back(fact(Expr::Op::Address, position));
  if (size_t rank = modify.getIndices().size(); rank > 1)
    summary.rowLengths.push_back(apply(Expr::Op::Stride, position, rank - 2));
}

FunctionSummary gpuatomic::summarize(FunctionOpInterface function,
                                     const Target &target,
                                     const Fences &fences) {
  return std::move(Summarizer(function, target, fences).summary);
}
