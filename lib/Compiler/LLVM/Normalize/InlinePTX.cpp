//===- InlinePTX.cpp - Raises the atomics of inline PTX -------------------===//
//
// CUDA's headers, libcu++, Kokkos and Triton write their atomics so. The text
// may also move and pack registers, and set and use predicates. Anything else
// leaves the whole of it as it is.
//
//===----------------------------------------------------------------------===//

#include "Compiler/LLVM/Normalize/Normalize.h"

#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Splice.h"
#include "Compiler/LLVM/Normalize/PTXRegisters.h"
#include "Compiler/LLVM/Normalize/PTXSyntax.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace gpuatomic;

namespace {
/// A type of PTX, as an instruction's modifiers spell it.
struct PTXType {
  unsigned getBits() const { return type->getPrimitiveSizeInBits(); }

  Type *type = nullptr;
  bool isSigned = false;
};

/// Builds the instructions for one call, in front of it. Each `raise` function
/// tells whether it knows the statement.
class Raiser {
public:
  Raiser(CallInst &call, NoteReplacement note)
      : call(call), note(note), builder(&call), registers(call, builder) {}

  /// Gives what replaces the call, or null. It may leave instructions behind.
  Value *run(std::vector<PTXStatement> statements);

private:
  bool raise(PTXStatement &statement);
  bool raiseDeclaration(PTXStatement &statement);
  bool raiseMove(PTXStatement &statement);
  bool raiseComparison(PTXStatement &statement);
  bool raiseSpaceTest(PTXStatement &statement);
  bool raiseFence(PTXStatement &statement);
  bool raiseLoadOrStore(PTXStatement &statement);
  bool raiseAtomic(PTXStatement &statement);

  PTXType takeType(PTXStatement &statement);
  SyncScope::ID takeScope(PTXStatement &statement);
  Value *takeAddress(PTXStatement &statement, unsigned position);
  Value *read(ArrayRef<StringRef> words, PTXType type) {
    return builder.CreateBitCast(registers.read(words, type.getBits()),
                                 type.type);
  }

  CallInst &call;
  NoteReplacement note;
  IRBuilder<> builder;
  PTXRegisters registers;
};
} // namespace

template <typename T>
static std::optional<T>
takeOne(PTXStatement &statement,
        std::initializer_list<std::pair<StringRef, T>> choices) {
  for (const auto &[modifier, value] : choices)
    if (statement.take(modifier))
      return value;
  return std::nullopt;
}

static std::optional<Order> takeOrder(PTXStatement &statement) {
  return takeOne<Order>(statement, {{"relaxed", Order::Relaxed},
                                    {"acquire", Order::Acquire},
                                    {"release", Order::Release},
                                    {"acq_rel", Order::AcqRel},
                                    {"sc", Order::SeqCst}});
}

SyncScope::ID Raiser::takeScope(PTXStatement &statement) {
  return getSyncScope(call.getContext(),
                      takeOne<Scope>(statement, {{"cta", Scope::Workgroup},
                                                 {"cluster", Scope::Cluster},
                                                 {"gpu", Scope::Device},
                                                 {"gl", Scope::Device},
                                                 {"sys", Scope::System}})
                          .value_or(Scope::Device));
}

Value *Raiser::takeAddress(PTXStatement &statement, unsigned position) {
  const AddressSpaces &spaces = getCUDABackend().addressSpaces;
  return registers.readAddress(
      statement.operands[position].front(),
      takeOne<unsigned>(statement, {{"global", spaces.global},
                                    {"shared", spaces.workgroup},
                                    {"shared::cta", spaces.workgroup},
                                    {"shared::cluster", *spaces.cluster}})
          .value_or(spaces.generic));
}

PTXType Raiser::takeType(PTXStatement &statement) {
  unsigned lanes =
      takeOne<unsigned>(statement, {{"v2", 2}, {"v4", 4}, {"v8", 8}})
          .value_or(1);
  Type *half = builder.getHalfTy(), *bfloat = builder.getBFloatTy();
  std::optional<Type *> type =
      takeOne<Type *>(statement, {{"f16x2", half}, {"bf16x2", bfloat}});
  lanes *= type ? 2 : 1;
  if (!type)
    type = takeOne<Type *>(statement, {{"f16", half},
                                       {"bf16", bfloat},
                                       {"f32", builder.getFloatTy()},
                                       {"f64", builder.getDoubleTy()},
                                       {"pred", builder.getInt1Ty()}});
  if (type)
    return {lanes == 1 ? *type : FixedVectorType::get(*type, lanes)};
  for (char letter : {'b', 'u', 's'})
    for (unsigned bits : {8, 16, 32, 64, 128})
      if (lanes == 1 && statement.take(letter + std::to_string(bits)))
        return {builder.getIntNTy(bits), letter == 's'};
  return {};
}

bool Raiser::raiseDeclaration(PTXStatement &statement) {
  PTXType type = takeType(statement);
  if (!type.type || type.type->isVectorTy())
    return false;
  for (ArrayRef<StringRef> name : statement.operands)
    registers.declare(name.front(), type.getBits());
  return true;
}

bool Raiser::raiseMove(PTXStatement &statement) {
  PTXType type = takeType(statement);
  if (!type.type || statement.operands.size() != 2)
    return false;
  registers.write(statement.operands[0],
                  registers.read(statement.operands[1], type.getBits()));
  return true;
}

bool Raiser::raiseComparison(PTXStatement &statement) {
  PTXType type = takeType(statement);
  auto predicate = takeOne<CmpInst::Predicate>(
      statement, {{"eq", CmpInst::ICMP_EQ}, {"ne", CmpInst::ICMP_NE}});
  if (!type.type || !type.type->isIntegerTy() || !predicate ||
      statement.operands.size() != 3)
    return false;
  Value *left = read(statement.operands[1], type);
  registers.write(
      statement.operands[0],
      builder.CreateICmp(*predicate, left, read(statement.operands[2], type)));
  return true;
}

bool Raiser::raiseSpaceTest(PTXStatement &statement) {
  auto test = takeOne<Intrinsic::ID>(
      statement, {{"global", Intrinsic::nvvm_isspacep_global},
                  {"shared", Intrinsic::nvvm_isspacep_shared},
                  {"local", Intrinsic::nvvm_isspacep_local}});
  if (!test || statement.operands.size() != 2)
    return false;
  registers.write(statement.operands[0],
                  builder.CreateIntrinsic(*test, {takeAddress(statement, 1)}));
  return true;
}

bool Raiser::raiseFence(PTXStatement &statement) {
  Order order = takeOrder(statement).value_or(
      statement.opcode == "membar" ? Order::SeqCst : Order::AcqRel);
  if (order == Order::Relaxed || !statement.operands.empty())
    return false;
  note(call, *builder.CreateFence(getOrdering(order), takeScope(statement)));
  return true;
}

bool Raiser::raiseLoadOrStore(PTXStatement &statement) {
  bool isLoad = statement.opcode == "ld", isVolatile = statement.take("mmio");
  PTXType type = takeType(statement);
  std::optional<Order> order = takeOrder(statement);
  if (!type.type || type.type->isVectorTy() || statement.operands.size() != 2 ||
      (order != Order::Relaxed &&
       order != (isLoad ? Order::Acquire : Order::Release)))
    return false;
  Value *pointer = takeAddress(statement, isLoad);
  Align alignment(divideCeil(type.getBits(), 8));
  auto finish = [&](auto *access) {
    access->setAtomic(getOrdering(*order), takeScope(statement));
    note(call, *access);
    return access;
  };
  if (isLoad)
    registers.write(
        statement.operands[0],
        toBits(builder, finish(builder.CreateAlignedLoad(
                            type.type, pointer, alignment, isVolatile))),
        type.isSigned);
  else
    finish(builder.CreateAlignedStore(read(statement.operands[1], type),
                                      pointer, alignment, isVolatile));
  return true;
}

static std::optional<AtomicRMWInst::BinOp>
takeOperation(PTXStatement &statement, PTXType type) {
  using RMW = AtomicRMWInst;
  if (type.type->isFPOrFPVectorTy())
    return takeOne<RMW::BinOp>(
        statement,
        {{"add", RMW::FAdd}, {"min", RMW::FMin}, {"max", RMW::FMax}});
  return takeOne<RMW::BinOp>(statement,
                             {{"add", RMW::Add},
                              {"and", RMW::And},
                              {"or", RMW::Or},
                              {"xor", RMW::Xor},
                              {"exch", RMW::Xchg},
                              {"inc", RMW::UIncWrap},
                              {"dec", RMW::UDecWrap},
                              {"min", type.isSigned ? RMW::Min : RMW::UMin},
                              {"max", type.isSigned ? RMW::Max : RMW::UMax}});
}

bool Raiser::raiseAtomic(PTXStatement &statement) {
  PTXType type = takeType(statement);
  unsigned first = statement.opcode == "atom";
  bool compares = statement.take("cas");
  if (!type.type || type.getBits() < 8 ||
      (compares && !type.type->isIntegerTy()) ||
      statement.operands.size() != first + 2 + compares)
    return false;
  statement.take("noftz");
  AtomicOrdering ordering =
      getOrdering(takeOrder(statement).value_or(Order::Relaxed));
  Value *pointer = takeAddress(statement, first);
  Value *operand = read(statement.operands[first + 1], type);
  Align alignment(type.getBits() / 8);

  llvm::Instruction *atomic = nullptr;
  if (compares)
    atomic = builder.CreateAtomicCmpXchg(
        pointer, operand, read(statement.operands.back(), type), alignment,
        ordering, AtomicCmpXchgInst::getStrongestFailureOrdering(ordering),
        takeScope(statement));
  else if (auto operation = takeOperation(statement, type))
    atomic = builder.CreateAtomicRMW(*operation, pointer, operand, alignment,
                                     ordering, takeScope(statement));
  else
    return false;
  if (type.type->isVectorTy())
    atomic->setMetadata(elementwiseKind, MDNode::get(call.getContext(), {}));
  note(call, *atomic);
  if (first != 0)
    registers.write(statement.operands[0],
                    compares ? builder.CreateExtractValue(atomic, 0)
                             : toBits(builder, atomic));
  return true;
}

bool Raiser::raise(PTXStatement &statement) {
  using Method = bool (Raiser::*)(PTXStatement &);
  Method method = StringSwitch<Method>(statement.opcode)
                      .Case("reg", &Raiser::raiseDeclaration)
                      .Case("mov", &Raiser::raiseMove)
                      .Case("setp", &Raiser::raiseComparison)
                      .Case("isspacep", &Raiser::raiseSpaceTest)
                      .Cases({"fence", "membar"}, &Raiser::raiseFence)
                      .Cases({"ld", "st"}, &Raiser::raiseLoadOrStore)
                      .Cases({"atom", "red"}, &Raiser::raiseAtomic)
                      .Default(nullptr);
  // A modifier that is left over, such as a cache hint, would be lost.
  return method && (this->*method)(statement) && statement.modifiers.empty();
}

Value *Raiser::run(std::vector<PTXStatement> statements) {
  bool &isUnderstood = registers.isUnderstood;
  for (PTXStatement &statement : statements) {
    auto body = [&] {
      if (!raise(statement))
        isUnderstood = false;
    };
    if (!isUnderstood)
      return nullptr;
    if (statement.guard.empty()) {
      body();
      continue;
    }
    Value *condition = registers.read(statement.guard, 1);
    registers.guard(statement.isGuardNegated ? builder.CreateNot(condition)
                                             : condition,
                    body);
  }
  return isUnderstood ? registers.getResult() : nullptr;
}

/// Tries the statements on a copy of the call, in a function of its own.
static bool isUnderstood(CallInst &call,
                         const std::vector<PTXStatement> &statements) {
  Module scratch("", call.getContext());
  scratch.setDataLayout(call.getDataLayout());
  Function *trial = Function::Create(call.getFunctionType(),
                                     GlobalValue::InternalLinkage, "", scratch);
  IRBuilder<> builder(BasicBlock::Create(call.getContext(), "", trial));
  SmallVector<Value *> arguments;
  for (auto [given, own] : zip(call.args(), trial->args()))
    arguments.push_back(isa<ConstantInt>(given) ? given.get() : &own);
  CallInst *copy = builder.CreateCall(call.getFunctionType(),
                                      call.getCalledOperand(), arguments);
  builder.CreateUnreachable();
  auto ignore = [](llvm::Instruction &, llvm::Instruction &) {};
  return Raiser(*copy, ignore).run(statements);
}

bool gpuatomic::raiseInlinePTX(Function &function, NoteReplacement note) {
  SmallVector<CallInst *> calls;
  for (llvm::Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && call->isInlineAsm() && getBuiltIn(*call).isAtomic)
      calls.push_back(call);

  bool hasRaised = false;
  for (CallInst *call : calls) {
    auto statements =
        parsePTX(cast<InlineAsm>(call->getCalledOperand())->getAsmString());
    if (!statements || !isUnderstood(*call, *statements))
      continue;
    call->replaceAllUsesWith(Raiser(*call, note).run(*statements));
    call->eraseFromParent();
    hasRaised = true;
  }
  return hasRaised;
}
