//===- Atomics.cpp - Makes a module's atomics legal and fast --------------===//

#include "Compiler/LLVM/Atomics.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Flatten.h"
#include "Compiler/LLVM/IR/Origins.h"
#include "Compiler/LLVM/IR/Workarounds.h"
#include "Compiler/LLVM/Normalize/Normalize.h"
#include "Compiler/LLVM/Raise.h"
#include "Compiler/LLVM/RaisedFunction.h"
#include "Planner/Planner.h"
#include "Transforms/Contention/ReadFirst.h"
#include "Transforms/Explain.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/IR/IRBuilder.h"

#include <deque>

using namespace mlir;
using namespace gpuatomic;

namespace {
/// A function with its plan, which is carried out once every op is checked.
struct Planned {
  llvm::Function *function;
  RaisedFunction raised;
  KernelPlan plan;
};

class AtomicLowering {
public:
  AtomicLowering(LLVMInput &input, SiteIndex index)
      : session(input.session), module(input.getModule()),
        index(std::move(index)), stubs(session, module) {}

  LogicalResult run(WordReach &words);

  LoweredAtomics result;

private:
  std::vector<VariantPlan> getVariants(const KernelSummary &summary) const;
  bool gainsFromFlattening(llvm::Function &kernel);
  void flattenKernels();
  LogicalResult plan(llvm::Function &function);
  void addVariant(llvm::Function &kernel, VariantPlan plan);
  void explain(const Planned &own, ArrayRef<VariantPlan> variants);
  LogicalResult rewrite(WordReach &words);

  Session &session;
  llvm::Module &module;
  SiteIndex index;
  Stubs stubs;
  std::deque<Planned> planned;
  /// What kept a site from being privatised, even with the helpers inlined.
  DenseMap<unsigned, StringRef> flattenedObstacles;
  std::set<std::pair<const void *, std::string>> explained;
};
} // namespace

std::vector<VariantPlan>
AtomicLowering::getVariants(const KernelSummary &summary) const {
  if (!session.options.optimize || session.options.emit != OutputKind::Bundle)
    return {};
  return planVariants(summary, session.target);
}

/// Plans a flattened copy, so that a kernel that gains nothing stays as it is.
bool AtomicLowering::gainsFromFlattening(llvm::Function &kernel) {
  if (llvm::any_of(kernel.users(), llvm::IsaPred<llvm::CallBase>))
    return false;
  llvm::Function *copy =
      cloneWithArguments(kernel, "", kernel.getReturnType(), {});
  flatten(*copy);
  RaisedFunction raised(*copy, kernel, index, stubs);
  KernelPlan plan = planInPlace(raised.summary, session.target);
  bool gains = raised.errors.empty() &&
               (plan.privatizes() || !plan.batches.empty() ||
                !getVariants(raised.summary).empty() ||
                llvm::any_of(plan.sites, [](const SitePlan &site) {
                  return site.loop || site.isTicket || site.pairsLanes;
                }));
  for (auto [site, position] : llvm::zip(plan.sites, raised.summarized))
    if (auto number = index.getNumber(raised.sites[position].site);
        number && !gains)
      flattenedObstacles[*number] = site.privatizationObstacle;
  raised.eraseStubs();
  copy->eraseFromParent();
  return gains;
}

void AtomicLowering::flattenKernels() {
  Functions declared, inlined;
  declared.insert_range(llvm::make_pointer_range(module));
  for (llvm::Function *function : declared)
    if (isKernel(*function) && index.reachesUpdate(*function) &&
        gainsFromFlattening(*function))
      inlined.insert_range(flatten(*function));
  // A copy that was dropped may have declared intrinsics and built-ins.
  for (llvm::Function &function : llvm::make_early_inc_range(module))
    if (!declared.contains(&function) && function.use_empty())
      function.eraseFromParent();
  eraseIfUnused(std::move(inlined));
}

void AtomicLowering::explain(const Planned &own,
                             ArrayRef<VariantPlan> variants) {
  const RaisedFunction &raised = own.raised;
  KernelPlan record = own.plan;
  for (auto [site, position] : llvm::zip(record.sites, raised.summarized)) {
    auto number = index.getNumber(raised.sites[position].site);
    StringRef obstacle = number ? flattenedObstacles.lookup(*number) : "";
    if (!site.isPrivatized() && !obstacle.empty())
      site.privatizationObstacle = obstacle;
  }
  SmallVector<std::string> contention;
  for (const RaisedSite &each : raised.sites)
    contention.push_back(each.site.expected ? ""
                                            : "No other thread updates it");
  for (auto [exchange, position] : llvm::enumerate(raised.exchanges))
    contention[position] = describeExchange(exchange, &record);
  for (auto [site, position] : llvm::enumerate(raised.summarized))
    contention[position] =
        describeSite(raised.summary, site,
                     session.options.optimize ? &record : nullptr, variants);

  for (auto [each, text] : llvm::zip(raised.sites, contention)) {
    Location loc = func::FuncOp(each.stub).getLoc();
    Explanation explanation =
        explainOp(getAtomic(each.stub), session.target, text);
    explanation.function = cast<NameLoc>(loc).getName().str();
    if (!explained.insert({loc.getAsOpaquePointer(), explanation.message})
             .second)
      continue;
    if (session.options.explain)
      emitRemark(loc, explanation.message);
    result.explanations.push_back(std::move(explanation));
  }
}

/// Makes `entry` read the user's launch from its last six arguments.
static void readSizesFromArguments(llvm::Function &entry) {
  llvm::IRBuilder<> builder(entry.getContext());
  builder.SetInsertPointPastAllocas(&entry);
  llvm::Argument *grid = entry.arg_end() - 6, *block = entry.arg_end() - 3;
  SmallVector<llvm::Value *> threads;
  for (unsigned i = 0; i < 3; ++i)
    threads.push_back(builder.CreateMul(grid + i, block + i));
  replaceLaunchQueries(
      entry, [&](BuiltIn::Kind kind, unsigned i) -> llvm::Value * {
        return kind == BuiltIn::Kind::GridSize        ? grid + i
               : kind == BuiltIn::Kind::WorkgroupSize ? block + i
               : kind == BuiltIn::Kind::GlobalSize    ? threads[i]
                                                      : nullptr;
      });
}

void AtomicLowering::addVariant(llvm::Function &kernel, VariantPlan plan) {
  SmallVector<llvm::Type *> sizes(plan.workgroups ? 6 : 0,
                                  llvm::Type::getInt64Ty(kernel.getContext()));
  llvm::Function *entry = cloneWithArguments(
      kernel, kernel.getName() + plan.suffix, kernel.getReturnType(), sizes);
  planned.push_back(
      {entry, RaisedFunction(*entry, kernel, index, stubs), plan});
  if (plan.workgroups) {
    readSizesFromArguments(*entry);
    // The threads of one of the user's workgroups may now be in several.
    for (RaisedSite &site : planned.back().raised.sites)
      site.stub.walk([](AccessOp op) {
        op.setScope(std::max(op.getScope(), Scope::Device));
      });
  }
  result.variants.push_back({&kernel, entry, std::move(plan)});
}

LogicalResult AtomicLowering::plan(llvm::Function &function) {
  RaisedFunction raised(function, function, index, stubs);
  for (const auto &[loc, message] : raised.errors)
    emitError(loc, message);
  if (raised.sites.empty() || !raised.errors.empty())
    return success(raised.errors.empty());
  KernelPlan plan =
      planInPlace(raised.summary, session.target,
                  session.options.optimize ? Rewrites::all() : Rewrites());
  planned.push_back({&function, std::move(raised), std::move(plan)});
  return success();
}

static bool accessesWord(func::FuncOp stub) {
  return stub
      .walk([](AccessOp op) {
        return op.getView() == View::Word ? WalkResult::interrupt()
                                          : WalkResult::advance();
      })
      .wasInterrupted();
}

LogicalResult AtomicLowering::rewrite(WordReach &words) {
  Splicer splicer;
  Functions builtIns;
  SmallVector<std::pair<llvm::Function *, Stitch>> stitches;
  for (Planned &each : planned) {
    for (const RaisedSite &raised : each.raised.sites)
      if (auto *call = dyn_cast<llvm::CallInst>(raised.site.instruction))
        builtIns.insert(cast<llvm::Function>(call->getCalledOperand()));
    for (unsigned exchange : each.plan.guardedExchanges)
      readFirst(cast<AccessOp>(
          getAtomic(each.raised.sites[each.raised.exchanges[exchange]].stub)));
    if (Stitch stitch =
            applyPlan(*each.function, each.raised.summary, each.plan,
                      each.raised.callStubs(splicer), stubs))
      stitches.push_back({each.function, std::move(stitch)});
  }
  for (llvm::Function *builtIn : builtIns)
    if (builtIn->use_empty())
      builtIn->eraseFromParent();

  if (failed(session.run(stubs.getModule(), [&](OpPassManager &pm) {
        LegalizePassOptions legalize;
        legalize.backOff = session.options.optimize;
        pm.addPass(createLegalizePass(legalize));
      })))
    return failure();
  for (const Planned &each : planned)
    for (const RaisedSite &raised : each.raised.sites)
      if (accessesWord(raised.stub))
        words.add(raised.pointer);

  if (failed(stubs.link()))
    return failure();
  for (const auto &[function, stitch] : stitches)
    stitch();
  stubs.inlineAll(splicer);
  for (const auto &[function, stitch] : stitches)
    simplify(*function);
  if (!getBackend(module).needsSPIRVWorkarounds)
    return success();
  for (const Planned &each : planned) {
    foldCastPairs(*each.function);
    pinCellTypes(*each.function);
  }
  return success();
}

LogicalResult AtomicLowering::run(WordReach &words) {
  if (session.options.optimize)
    flattenKernels();
  bool isValid = true;
  for (llvm::Function &function : module)
    isValid &= succeeded(plan(function));
  if (!isValid || failed(verify(stubs.getModule())) ||
      failed(session.run(stubs.getModule(), [&](OpPassManager &pm) {
        CheckSupportPassOptions check;
        check.requireNative = session.options.requireNative;
        pm.addPass(createCheckSupportPass(check));
      })))
    return failure();
  session.notePreservedTypes(stubs.getModule());

  // The variants join the list meanwhile.
  for (size_t i : llvm::seq(planned.size())) {
    std::vector<VariantPlan> variants = getVariants(planned[i].raised.summary);
    explain(planned[i], variants);
    for (VariantPlan &variant : variants)
      addVariant(*planned[i].function, std::move(variant));
  }
  return rewrite(words);
}

static void normalize(LLVMInput &input) {
  const CompileOptions &options = input.session.options;
  llvm::Module &module = input.getModule();
  if (llvm::Instruction *first = relaxCUDAAtomics(module, options.cudaAtomics);
      first && input.warnsOfCUDAAtomics && !options.assumeRelaxed)
    emitWarning(input.locate(*first))
        << "clang writes CUDA's atomicAdd and its kin as seq_cst, so each gets "
           "a system-wide fence, which can make a kernel 30 times slower; give "
           "--cuda-atomics for CUDA's own, relaxed meaning";
  normalizeAtomics(module, input.session.target,
                   [&](llvm::Instruction &from, llvm::Instruction &to) {
                     input.inheritPlace(from, to);
                   });
}

FailureOr<LoweredAtomics> gpuatomic::lowerAtomics(LLVMInput &input,
                                                  WordReach &words) {
  normalize(input);
  FailureOr<std::vector<ExactPlan>> exactPlans = std::vector<ExactPlan>();
  if (input.session.options.reproducible)
    exactPlans = makeSumsExact(input);
  if (failed(exactPlans))
    return failure();
  FailureOr<SiteIndex> index = SiteIndex::build(input);
  if (failed(index))
    return failure();
  if (index->isEmpty())
    return LoweredAtomics();
  AtomicLowering lowering(input, std::move(*index));
  if (failed(lowering.run(words)))
    return failure();
  lowering.result.exactPlans = std::move(*exactPlans);
  return std::move(lowering.result);
}
