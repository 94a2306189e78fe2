//===- UpdateFunction.cpp - What a compare-exchange loop computes ---------===//
//
// No shape of loop is matched. The region is run on a symbolic cell, and LLVM's
// own simplifications find what is left.
//
//===----------------------------------------------------------------------===//

#include "Compiler/LLVM/Normalize/UpdateFunction.h"

#include "Compiler/LLVM/IR/Splice.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace gpuatomic;

SmallVector<llvm::Instruction *> RetryRegion::getInstructions() const {
  SmallVector<llvm::Instruction *> all;
  for (BasicBlock *block : blocks)
    for (llvm::Instruction &instruction :
         make_range(block == start->getParent() ? start->getIterator()
                                                : block->begin(),
                    block->end()))
      if (!isa<LifetimeIntrinsic>(instruction))
        all.push_back(&instruction);
  return all;
}

namespace {
/// Copies the region into a function, and its loop once more for the second
/// round. Wherever the proof needs something not to happen, the copy calls
/// `violation` with whether it has.
class UpdateBuilder {
public:
  UpdateBuilder(const RetryRegion &region, const UpdateFunction &update,
                FunctionCallee violation);

private:
  void copyRound(bool isSecond);
  void linkRound(bool isSecond);
  void emulate(llvm::Instruction &copy);
  BasicBlock *createBlock() {
    return BasicBlock::Create(builder.getContext(), "", &function);
  }
  Value *lookUp(Value *value) { return MapValue(value, copies, flags); }
  void forbidWrite() {
    builder.CreateCall(violation,
                       builder.CreateLoad(builder.getInt1Ty(), hasWritten));
  }

  static constexpr RemapFlags flags = RF_IgnoreMissingLocals;

  const RetryRegion &region;
  /// It is asked for before the copies, which at first branch to the header
  /// too.
  BasicBlock *preheader = region.loop->getLoopPreheader();
  Function &function;
  FunctionCallee violation;
  IRBuilder<> builder;
  ValueToValueMapTy copies;
  Value *result, *hasWritten;
  /// Where the region is left, and where each round's back edges lead.
  BasicBlock *exit, *again[2];
  SmallVector<llvm::Instruction *> accesses;
  /// What the header's phis are in the second round.
  DenseMap<PHINode *, PHINode *> carried;
};
} // namespace

UpdateBuilder::UpdateBuilder(const RetryRegion &region,
                             const UpdateFunction &update,
                             FunctionCallee violation)
    : region(region), function(*update.function), violation(violation),
      builder(function.getContext()) {
  BasicBlock *entry = createBlock();
  builder.SetInsertPoint(entry);
  result = builder.CreateAlloca(function.getReturnType());
  hasWritten = builder.CreateAlloca(builder.getInt1Ty());
  builder.CreateStore(function.getArg(0), result);
  builder.CreateStore(builder.getFalse(), hasWritten);
  for (auto [capture, bits] : zip(update.captures, drop_begin(function.args())))
    copies[capture] = fromBits(builder, &bits, capture->getType());

  builder.SetInsertPoint(exit = createBlock());
  builder.CreateRet(builder.CreateLoad(function.getReturnType(), result));
  builder.SetInsertPoint(again[1] = createBlock());
  builder.CreateCall(violation, builder.getTrue());
  builder.CreateBr(exit);
  again[0] = createBlock();

  copyRound(/*isSecond=*/false);
  builder.SetInsertPoint(entry);
  builder.CreateBr(cast<BasicBlock>(copies[region.blocks.front()]));
  linkRound(/*isSecond=*/false);
  copyRound(/*isSecond=*/true);
  builder.SetInsertPoint(again[0]);
  forbidWrite();
  builder.CreateBr(cast<BasicBlock>(copies[region.loop->getHeader()]));
  linkRound(/*isSecond=*/true);
  for (llvm::Instruction *access : accesses)
    emulate(*access);
}

void UpdateBuilder::copyRound(bool isSecond) {
  auto isCopied = [&](BasicBlock *block) {
    return !isSecond || region.loop->contains(block);
  };
  for (BasicBlock *block : make_filter_range(region.blocks, isCopied))
    copies[block] = createBlock();
  SmallVector<llvm::Instruction *> added;
  for (llvm::Instruction *original : region.getInstructions()) {
    BasicBlock *block = original->getParent();
    if (!isCopied(block))
      continue;
    if (isa<PHINode>(original) && block == region.loop->getHeader()) {
      auto *phi = cast<PHINode>(original);
      // Its first value is not known yet if the region computes it.
      copies[phi] = isSecond ? cast<Value>(carried[phi])
                             : added.emplace_back(new FreezeInst(
                                   phi->getIncomingValueForBlock(preheader), "",
                                   cast<BasicBlock>(copies[block])));
      continue;
    }
    llvm::Instruction *copy = added.emplace_back(original->clone());
    copy->dropUnknownNonDebugMetadata();
    copy->setDebugLoc({});
    copy->insertInto(cast<BasicBlock>(copies[block]),
                     cast<BasicBlock>(copies[block])->end());
    copies[original] = copy;
    if (isa<LoadInst, AtomicCmpXchgInst>(copy))
      accesses.push_back(copy);
  }
  for (llvm::Instruction *copy : added)
    RemapInstruction(copy, copies, flags);
  for (PHINode &phi : region.loop->getHeader()->phis()) {
    if (auto *first = dyn_cast<FreezeInst>(copies[&phi]); first && !isSecond) {
      first->replaceAllUsesWith(first->getOperand(0));
      first->eraseFromParent();
    }
  }
}

void UpdateBuilder::linkRound(bool isSecond) {
  BasicBlock *header = region.loop->getHeader();
  if (!isSecond) {
    builder.SetInsertPoint(again[0]);
    for (PHINode &phi : header->phis())
      carried[&phi] = builder.CreatePHI(phi.getType(), 1);
  }
  for (BasicBlock *block : region.blocks) {
    bool isInLoop = region.loop->contains(block);
    if (isSecond && !isInLoop)
      continue;
    auto *copy = cast<BasicBlock>(copies[block]);
    for (auto [i, next] : enumerate(successors(block))) {
      bool isBackEdge = isInLoop && next == header;
      if (isBackEdge || !region.blocks.contains(next) ||
          next == region.blocks.front())
        copy->getTerminator()->setSuccessor(i, isBackEdge ? again[isSecond]
                                                          : exit);
      if (isBackEdge && !isSecond)
        for (PHINode &phi : header->phis())
          carried[&phi]->addIncoming(
              lookUp(phi.getIncomingValueForBlock(block)), copy);
    }
  }
}

/// Until the one write, the cell holds the function's first argument.
void UpdateBuilder::emulate(llvm::Instruction &copy) {
  builder.SetInsertPoint(&copy);
  forbidWrite();
  Value *old = function.getArg(0);
  if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&copy)) {
    Value *expected = exchange->getCompareOperand();
    Value *held = fromBits(builder, old, expected->getType());
    Value *succeeds = builder.CreateICmpEQ(held, expected);
    builder.CreateStore(succeeds, hasWritten);
    builder.CreateStore(
        builder.CreateSelect(
            succeeds, toBits(builder, exchange->getNewValOperand()), old),
        result);
    Value *pair = PoisonValue::get(copy.getType());
    copy.replaceAllUsesWith(builder.CreateInsertValue(
        builder.CreateInsertValue(pair, held, 0), succeeds, 1));
  } else {
    copy.replaceAllUsesWith(fromBits(builder, old, copy.getType()));
  }
  copy.eraseFromParent();
}

static void optimize(Function &function) {
  FunctionAnalysisManager analyses;
  ModuleAnalysisManager modules;
  analyses.registerPass(
      [&] { return ModuleAnalysisManagerFunctionProxy(modules); });
  PassBuilder().registerFunctionAnalyses(analyses);
  FunctionPassManager passes;
  passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  for (int round = 0; round < 2; ++round) {
    passes.addPass(InstCombinePass());
    passes.addPass(GVNPass());
    passes.addPass(SimplifyCFGPass(SimplifyCFGOptions().sinkCommonInsts(true)));
  }
  passes.addPass(InstCombinePass());
  passes.addPass(ADCEPass());
  passes.run(function, analyses);
}

/// Gives nothing if one of them is no scalar or short vector.
static std::optional<SmallVector<Value *>>
findCaptures(const RetryRegion &region) {
  SmallVector<llvm::Instruction *> own = region.getInstructions();
  SmallSetVector<Value *, 8> captures;
  for (llvm::Instruction *instruction : own)
    for (Value *operand : drop_begin(
             instruction->operands(),
             /*N=*/isa<LoadInst, AtomicCmpXchgInst>(instruction) ? 1 : 0))
      if (isa<llvm::Instruction, Argument>(operand) &&
          !is_contained(own, operand))
        captures.insert(operand);
  const DataLayout &layout = region.start->getDataLayout();
  if (any_of(captures, [&](Value *capture) {
        Type *type = capture->getType();
        return !type->isSingleValueType() || type->isTargetExtTy() ||
               !is_contained({1U, 8U, 16U, 32U, 64U, 128U},
                             layout.getTypeSizeInBits(type).getKnownMinValue());
      }))
    return std::nullopt;
  return SmallVector<Value *>(captures.getArrayRef());
}

static Function *createFunction(const RetryRegion &region,
                                ArrayRef<Value *> captures) {
  Function &parent = *region.start->getFunction();
  auto getBitsType = [&](Value *value) -> Type * {
    return Type::getIntNTy(
        parent.getContext(),
        parent.getDataLayout().getTypeSizeInBits(value->getType()));
  };
  SmallVector<Type *> types = {
      getBitsType(region.exchange->getCompareOperand())};
  append_range(types, map_range(captures, getBitsType));
  Function *update = Function::Create(FunctionType::get(types[0], types, false),
                                      GlobalValue::InternalLinkage,
                                      "gpuatomic.step", parent.getParent());
  for (StringRef mode : {"denormal-fp-math", "denormal-fp-math-f32"})
    if (parent.hasFnAttribute(mode))
      update->addFnAttr(parent.getFnAttribute(mode));
  for (Argument &argument : update->args())
    argument.addAttr(Attribute::NoUndef);
  return update;
}

std::optional<UpdateFunction>
gpuatomic::buildUpdateFunction(const RetryRegion &region) {
  std::optional<SmallVector<Value *>> captures = findCaptures(region);
  if (!captures)
    return std::nullopt;
  UpdateFunction update = {createFunction(region, *captures), *captures};
  LLVMContext &context = update.function->getContext();
  Function *violation = Function::Create(
      FunctionType::get(Type::getVoidTy(context), Type::getInt1Ty(context),
                        false),
      GlobalValue::ExternalLinkage, "", update.function->getParent());
  violation->setCannotDuplicate();
  violation->addFnAttr(Attribute::NoMerge);
  UpdateBuilder builder(region, update, violation);
  optimize(*update.function);

  bool isProven = true;
  while (!violation->use_empty()) {
    auto *call = cast<CallInst>(violation->user_back());
    isProven &=
        PatternMatch::match(call->getArgOperand(0), PatternMatch::m_Zero());
    call->eraseFromParent();
  }
  violation->eraseFromParent();
  if (!isProven) {
    update.function->eraseFromParent();
    return std::nullopt;
  }
  optimize(*update.function);
  return update;
}

static bool dependsOn(Value *value, Value *source) {
  SmallSetVector<Value *, 16> reached;
  reached.insert(value);
  for (size_t next = 0; next < reached.size(); ++next)
    if (auto *instruction = dyn_cast<llvm::Instruction>(reached[next]))
      reached.insert_range(instruction->operand_values());
  return reached.contains(source);
}

/// Knows only what gives the operation's own result for every NaN and zero. A
/// comparison and a selection do not.
static std::optional<AtomicRMWInst::BinOp>
matchOperation(Value *value, Value *old, Value *&operand) {
  using namespace PatternMatch;
  using RMW = AtomicRMWInst;
  auto cell = m_CombineOr(m_Specific(old), m_BitCast(m_Specific(old)));
  auto other = m_Value(operand);
  std::optional<RMW::BinOp> found;
  auto attempt = [&](RMW::BinOp operation, const auto &pattern) {
    if (!found && match(value, pattern) && !dependsOn(operand, old))
      found = operation;
  };
  attempt(RMW::FAdd, m_c_FAdd(cell, other));
  attempt(RMW::FSub, m_FSub(cell, other));
  attempt(RMW::FMax, m_c_Intrinsic<Intrinsic::maxnum>(cell, other));
  attempt(RMW::FMin, m_c_Intrinsic<Intrinsic::minnum>(cell, other));
  attempt(RMW::FMaximum, m_c_Intrinsic<Intrinsic::maximum>(cell, other));
  attempt(RMW::FMinimum, m_c_Intrinsic<Intrinsic::minimum>(cell, other));
  attempt(RMW::Add, m_c_Add(cell, other));
  attempt(RMW::Sub, m_Sub(cell, other));
  attempt(RMW::And, m_c_And(cell, other));
  attempt(RMW::Or, m_c_Or(cell, other));
  attempt(RMW::Xor, m_c_Xor(cell, other));
  attempt(RMW::Max, m_c_SMax(cell, other));
  attempt(RMW::Min, m_c_SMin(cell, other));
  attempt(RMW::UMax, m_c_UMax(cell, other));
  attempt(RMW::UMin, m_c_UMin(cell, other));
  attempt(RMW::Xchg, other);
  return found;
}

/// `fmuladd` may round its product, and the sum is then an atomic's.
static void splitMultiplyAdds(BasicBlock &block, Value *old) {
  for (llvm::Instruction &instruction : make_early_inc_range(block)) {
    auto *call = dyn_cast<IntrinsicInst>(&instruction);
    if (!call || call->getIntrinsicID() != Intrinsic::fmuladd ||
        !dependsOn(call->getArgOperand(2), old))
      continue;
    IRBuilder<> builder(call);
    builder.setFastMathFlags(FastMathFlags());
    Value *product =
        builder.CreateFMul(call->getArgOperand(0), call->getArgOperand(1));
    call->replaceAllUsesWith(
        builder.CreateFAdd(product, call->getArgOperand(2)));
    call->eraseFromParent();
  }
}

std::optional<std::pair<AtomicRMWInst::BinOp, Type *>>
gpuatomic::reduceToOperand(Function &update) {
  auto *end = dyn_cast<ReturnInst>(update.front().getTerminator());
  if (!end)
    return std::nullopt;
  splitMultiplyAdds(update.front(), update.getArg(0));
  Value *bits = end->getReturnValue(), *value = bits, *operand = nullptr;
  if (auto *cast = dyn_cast<BitCastInst>(bits))
    value = cast->getOperand(0);
  std::optional<AtomicRMWInst::BinOp> operation =
      matchOperation(value, update.getArg(0), operand);
  Type *type = value->getType();
  if (!operation || (type->isVectorTy() && !type->isFPOrFPVectorTy()))
    return std::nullopt;
  IRBuilder<> builder(end);
  end->setOperand(0, toBits(builder, operand));
  RecursivelyDeleteTriviallyDeadInstructions(bits);
  return std::pair(*operation, type);
}
