//===- Driver.cpp - The driver loop of an LLVM kernel ---------------------===//
//
// The driver is a stub that the kernel calls first. It runs the user's code by
// calling placeholders, which become copies of that code once it is lowered.
//
//===----------------------------------------------------------------------===//

#include "Compiler/LLVM/ApplyPlan.h"

#include "Compiler/LLVM/IR/Body.h"
#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Uniformity.h"
#include "Compiler/LLVM/Raise.h"
#include "Transforms/Contention/Partial.h"
#include "Transforms/Contention/Privatization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/IR/IRBuilder.h"

using namespace mlir;
using namespace gpuatomic;

namespace {
/// What connects a lowered driver with its kernel, by the names of the stubs.
struct Seams {
  /// A site's stub in the body, and the hook that takes its place. The hook
  /// takes the arguments of the call of `state` too.
  struct Hook {
    std::string site, hook, state;
  };

  void stitch() const;

  llvm::Function *kernel = nullptr, *body = nullptr, *guard = nullptr;
  std::string driver, runBody, runGuard;
  SmallVector<Hook> hooks;
};

class OutlinedBody : public KernelBody {
public:
  OutlinedBody(llvm::Function &kernel, const LLVMSummary &summary,
               const KernelPlan &plan, ArrayRef<CalledSite> sites,
               Stubs &stubs);

  void build();

  void run(Emitter &emit, const Position &position, Value exists) override;
  void runAsLaunched(Emitter &emit) override {
    runsAsLaunched->set(emit, emit.constant(emit.getInt(32), 1));
  }
  ArrayRef<Operation *> getHooks() override { return hooks; }
  Value isRegularLaunch(Emitter &emit) override;
  ModifyOp getModel(unsigned site) override {
    return cast<ModifyOp>(getAtomic(sites[site].stub));
  }
  Cell getCell(Emitter &emit, unsigned site) override {
    Cell cell = Cell::of(getModel(site));
    cell.base = pass(sites[site].pointer, cell.base.getType());
    return cell;
  }
  Value getBase(Emitter &emit, unsigned buffer) override;

  Seams seams;

private:
  /// Makes `value` an argument of the driver.
  Value pass(llvm::Value *value, Type type);
  LaunchSizes passLaunchSizes(Emitter &emit);
  func::FuncOp createPlaceholder(TypeRange inputs, TypeRange results);
  void replayRecords(Emitter &emit, ValueRange records);
  void passState(func::FuncOp hook, Seams::Hook &seam);
  void callDriver();

  llvm::Function &kernel;
  const LLVMSummary &summary;
  const KernelPlan &plan;
  ArrayRef<CalledSite> sites;
  Stubs &stubs;

  func::FuncOp driver, guard, body;
  SmallVector<llvm::Value *> arguments;
  std::optional<Register> runsAsLaunched;
  SmallVector<unsigned> recorded;
  SmallVector<Operation *> hooks;
  SmallVector<PassedQuery> queries;
};
} // namespace

OutlinedBody::OutlinedBody(llvm::Function &kernel, const LLVMSummary &summary,
                           const KernelPlan &plan, ArrayRef<CalledSite> sites,
                           Stubs &stubs)
    : kernel(kernel), summary(summary), plan(plan), sites(sites), stubs(stubs) {
  for (auto [position, own] : llvm::enumerate(plan.sites)) {
    func::FuncOp stub = sites[position].stub;
    if (own.table && plan.grid.width > 1) {
      recorded.push_back(position);
    } else if (own.isPrivatized()) {
      func::FuncOp hook = stubs.clone(stub);
      tagSite(cast<ModifyOp>(getAtomic(hook)), position);
      hooks.push_back(hook);
      seams.hooks.push_back({stub.getName().str(), hook.getName().str(), ""});
    }
  }
}

Value OutlinedBody::pass(llvm::Value *value, Type type) {
  arguments.push_back(value);
  (void)driver.insertArgument(driver.getNumArguments(), type, {},
                              driver.getLoc());
  return driver.getArguments().back();
}

Value OutlinedBody::getBase(Emitter &emit, unsigned buffer) {
  llvm::Value *base = summary.bufferBases[buffer];
  const TablePlan *table = llvm::find_if(
      plan.tables, [&](const TablePlan &it) { return it.buffer == buffer; });
  return base ? pass(base, getModel(table->sites.front()).getBase().getType())
              : Value();
}

/// OpenCL lets the last workgroups be smaller, and the grid start anywhere.
Value OutlinedBody::isRegularLaunch(Emitter &emit) {
  llvm::Module &module = *kernel.getParent();
  StringRef symbol = getBackend(module).globalSizeSymbol;
  Value isRegular = emit.boolean(true);
  for (unsigned i = 0; i < 3 && !symbol.empty(); ++i) {
    llvm::IRBuilder<> entry(&*kernel.front().getFirstNonPHIOrDbgOrAlloca());
    llvm::CallInst *call =
        entry.CreateCall(declareLaunchQuery(module, symbol), entry.getInt32(i));
    call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    Value threads = emit.resize(pass(call, emit.getInt(64)), emit.getIndex());

    auto axis = gpu::Dimension(i);
    Value size = emit.create<gpu::BlockDimOp>(axis);
    Value whole = emit.mul(emit.create<gpu::GridDimOp>(axis), size);
    Value id = emit.mul(emit.create<gpu::BlockIdOp>(axis), size);
    id = emit.add(id, emit.create<gpu::ThreadIdOp>(axis));
    isRegular = emit.bitAnd(isRegular, emit.eq(threads, whole));
    isRegular =
        emit.bitAnd(isRegular, emit.eq(id, emit.create<gpu::GlobalIdOp>(axis)));
  }
  return isRegular;
}

/// It has a body only because upstream would wrap a declaration.
func::FuncOp OutlinedBody::createPlaceholder(TypeRange inputs,
                                             TypeRange results) {
  OpBuilder builder(driver.getContext());
  Emitter emit(builder, driver.getLoc());
  func::FuncOp placeholder = stubs.create(builder, emit.loc, inputs, results);
  emit.create<func::ReturnOp>(
      llvm::map_to_vector(results, [&](Type type) -> Value {
        return emit.create<LLVM::PoisonOp>(type);
      }));
  return placeholder;
}

void OutlinedBody::replayRecords(Emitter &emit, ValueRange records) {
  for (unsigned site : recorded) {
    func::FuncOp stub = sites[site].stub;
    emit.ifThen(records.front(), [&] {
      IRMapping mapping;
      mapping.map(stub.getArguments(),
                  records.slice(1, stub.getNumArguments()));
      for (Operation &op : stub.front().without_terminator())
        emit.builder.clone(op, mapping);
      tagSite(cast<ModifyOp>(mapping.lookup(getAtomic(stub))), site);
    });
    records = records.drop_front(1 + stub.getNumArguments());
  }
}

void OutlinedBody::run(Emitter &emit, const Position &position, Value exists) {
  SmallVector<Value> ids;
  // They are the same at each call.
  queries.clear();
  for (auto [kind, values] :
       {std::pair(BuiltIn::Kind::ThreadId, position.thread),
        std::pair(BuiltIn::Kind::WorkgroupId, position.workgroup),
        std::pair(BuiltIn::Kind::GlobalId, position.global)})
    for (auto [dimension, id] : llvm::enumerate(values))
      if (id) {
        queries.push_back({kind, dimension});
        ids.push_back(emit.toBits(id));
      }
  SmallVector<Type> idTypes(ids.size(), emit.getInt(64)), records;
  for (unsigned site : recorded) {
    records.push_back(emit.getInt(1));
    llvm::append_range(records,
                       func::FuncOp(sites[site].stub).getArgumentTypes());
  }

  // Where every logical thread passes the kernel's first tests, their code has
  // no branch between them.
  if (plan.grid.width > 1) {
    if (!guard)
      guard = createPlaceholder(idTypes, emit.getInt(1));
    seams.runGuard = guard.getName().str();
    exists =
        emit.bitAnd(exists, emit.create<func::CallOp>(guard, ids).getResult(0));
  }
  if (!body)
    body = createPlaceholder(idTypes, records);
  seams.runBody = body.getName().str();
  emit.ifThen(exists, [&] {
    replayRecords(emit, emit.create<func::CallOp>(body, ids).getResults());
  });
}

/// Makes arguments of the driver's values that `hook` uses. A call before the
/// driver's loop shows what they have become after lowering.
void OutlinedBody::passState(func::FuncOp hook, Seams::Hook &seam) {
  OpBuilder builder = OpBuilder::atBlockBegin(&hook.front());
  SmallVector<Value> state;
  IRMapping inside;
  hook.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      Value value = use.get();
      if (hook.getBody().isAncestor(value.getParentRegion()))
        continue;
      if (!inside.contains(value)) {
        state.push_back(value);
        (void)hook.insertArgument(hook.getNumArguments(), value.getType(), {},
                                  value.getLoc());
        inside.map(value, hook.getArguments().back());
      }
      use.set(inside.lookup(value));
    }
  });

  func::FuncOp marker = createPlaceholder(ValueRange(state).getTypes(), {});
  seam.state = marker.getName().str();
  driver.walk<WalkOrder::PreOrder>([&](func::CallOp call) {
    if (call.getCallee() != seams.runBody)
      return WalkResult::advance();
    Operation *loop = call;
    while (auto outer = loop->getParentOfType<scf::ForOp>())
      loop = outer;
    builder.setInsertionPoint(loop);
    return WalkResult::interrupt();
  });
  func::CallOp::create(builder, driver.getLoc(), marker, state);
}

LaunchSizes OutlinedBody::passLaunchSizes(Emitter &emit) {
  LaunchSizes sizes;
  llvm::Argument *next = kernel.arg_end() - 6;
  for (Dimensions *values : {&sizes.grid, &sizes.workgroup})
    for (Value &value : *values)
      value = emit.resize(pass(next++, emit.getInt(64)), emit.getIndex());
  return sizes;
}

/// The kernel's own code is left for when the driver declines the launch.
void OutlinedBody::callDriver() {
  llvm::BasicBlock &entry = kernel.front();
  for (llvm::Instruction &it : llvm::make_early_inc_range(entry))
    if (isa<llvm::AllocaInst>(it))
      it.moveBefore(entry.begin());
  llvm::BasicBlock *asLaunched =
      entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  llvm::Instruction *jump = entry.getTerminator();

  llvm::IRBuilder<> builder(jump);
  llvm::Function *callee = stubs.declare(driver);
  for (auto [value, parameter] : llvm::zip(arguments, callee->args())) {
    value = recompute(value, jump, [](llvm::Instruction *) { return true; });
    if (value->getType()->isPointerTy())
      value = builder.CreateAddrSpaceCast(value, parameter.getType());
  }
  llvm::Value *declines =
      builder.CreateIsNotNull(builder.CreateCall(callee, arguments));
  auto *done = llvm::BasicBlock::Create(kernel.getContext(), "", &kernel);
  builder.CreateCondBr(
      plan.grid.form == GridPlan::Form::Folded ? declines : builder.getFalse(),
      asLaunched, done);
  jump->eraseFromParent();
  llvm::ReturnInst::Create(kernel.getContext(), done);
}

void OutlinedBody::build() {
  const Target &target = stubs.session.target;
  OpBuilder builder(&stubs.session.context);
  const SitePlan *first = &*llvm::find_if(
      plan.sites, [](const SitePlan &site) { return site.isPrivatized(); });
  Emitter emit(builder, getModel(first - plan.sites.data()).getLoc());
  driver = stubs.create(builder, emit.loc, {}, emit.getInt(32));
  runsAsLaunched.emplace(emit, emit.constant(emit.getInt(32), 0));
  std::optional<LaunchSizes> sizes;
  if (plan.grid.form != GridPlan::Form::Folded)
    sizes = passLaunchSizes(emit);
  buildDriver(emit, driver, plan, sizes ? &*sizes : nullptr, *this, target);
  emit.create<func::ReturnOp>(runsAsLaunched->get(emit));
  for (auto [hook, seam] : llvm::zip(hooks, seams.hooks))
    passState(cast<func::FuncOp>(hook), seam);

  seams.kernel = &kernel;
  seams.driver = driver.getName().str();
  seams.body = outlineBody(kernel, queries,
                           llvm::map_to_vector(recorded, [&](unsigned site) {
                             return stubs.declare(sites[site].stub);
                           }));
  for (const Seams::Hook &hook : seams.hooks)
    sinkCalls(*seams.body, kernel.getParent()->getFunction(hook.site));
  if (!seams.runGuard.empty())
    seams.guard = outlineGuard(kernel, queries);
  callDriver();
}

static SmallVector<llvm::CallInst *> getCalls(llvm::Function *callee) {
  return llvm::map_to_vector(callee->users(), llvm::CastTo<llvm::CallInst>);
}

/// Calls `callee` in the place of `call`, with further arguments around its
/// own.
static llvm::CallInst *redirect(llvm::CallInst *call, llvm::Function *callee,
                                ArrayRef<llvm::Value *> before,
                                ArrayRef<llvm::Value *> after) {
  SmallVector<llvm::Value *> arguments(before);
  llvm::append_range(arguments, call->args());
  llvm::append_range(arguments, after);
  llvm::CallInst *added = llvm::IRBuilder<>(call).CreateCall(callee, arguments);
  call->replaceAllUsesWith(added);
  call->eraseFromParent();
  return added;
}

void Seams::stitch() const {
  llvm::Module &module = *kernel->getParent();
  inlineCall(*getCalls(module.getFunction(driver)).front());
  // The kernel's own calls of the sites' stubs must be told from the body's.
  llvm::DenseSet<llvm::User *> asLaunched;
  for (const Hook &hook : hooks)
    asLaunched.insert_range(llvm::make_filter_range(
        getCalls(module.getFunction(hook.site)),
        [&](llvm::CallInst *call) { return call->getFunction() == kernel; }));
  auto getAddedCalls = [&](StringRef name) {
    SmallVector<llvm::CallInst *> calls = getCalls(module.getFunction(name));
    llvm::erase_if(calls, [&](llvm::CallInst *call) {
      return call->getFunction() != kernel || asLaunched.contains(call);
    });
    return calls;
  };

  auto own = llvm::to_vector_of<llvm::Value *>(
      llvm::make_pointer_range(kernel->args()));
  for (auto [name, code] :
       {std::pair(runGuard, guard), std::pair(runBody, body)}) {
    if (!code)
      continue;
    for (llvm::CallInst *call : getAddedCalls(name))
      inlineCall(*redirect(call, code, own, {}));
    code->eraseFromParent();
  }
  for (const Hook &hook : hooks) {
    auto state = llvm::to_vector_of<llvm::Value *>(
        getAddedCalls(hook.state).front()->args());
    for (llvm::CallInst *call : getAddedCalls(hook.site))
      redirect(call, module.getFunction(hook.hook), {}, state);
  }
}

Stitch gpuatomic::addDriver(llvm::Function &kernel, const LLVMSummary &summary,
                            const KernelPlan &plan, ArrayRef<CalledSite> sites,
                            Stubs &stubs) {
  OutlinedBody body(kernel, summary, plan, sites, stubs);
  body.build();
  return [seams = body.seams] { seams.stitch(); };
}
