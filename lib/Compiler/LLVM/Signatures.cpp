//===- Signatures.cpp - How an LLVM kernel is launched --------------------===//

#include "Compiler/LLVM/Signatures.h"

#include "Bundle/Shorthand.h"
#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Origins.h"
#include "Compiler/LLVM/IR/Parameters.h"
#include "Compiler/LLVM/Kernels.h"
#include "Conversion/MemRefToPointers/KernelABI.h"
#include "Support/Error.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace gpuatomic;

static std::optional<Scalar> getScalar(Type *type) {
  if (type->isIntegerTy())
    return parseScalar("i" + std::to_string(type->getIntegerBitWidth()));
  if (type->is16bitFPTy())
    return type->isHalfTy() ? Scalar::F16 : Scalar::BF16;
  if (type->isFloatTy() || type->isDoubleTy())
    return type->isFloatTy() ? Scalar::F32 : Scalar::F64;
  return std::nullopt;
}

static Expected<Parameter> describe(const ArgumentField &field,
                                    const WordReach &words) {
  Argument &argument = *field.argument;
  auto refuse = [&](StringRef why) {
    std::string type;
    raw_string_ostream(type) << *field.type;
    return makeError("argument " + Twine(argument.getArgNo()) +
                     (isAggregate(argument) ? " holds " : " has type ") + type +
                     ", which no launch can pass: " + why);
  };
  Parameter parameter;
  if (!field.type->isPointerTy()) {
    std::optional<Scalar> scalar = getScalar(field.type);
    if (!scalar)
      return refuse("a kernel takes pointers, scalars of up to 64 bits, and "
                    "structs of those");
    parameter.type = *scalar;
    return parameter;
  }

  const Module &module = *argument.getParent()->getParent();
  Value *pointer = PoisonValue::get(field.type);
  std::optional<Space> space = getDeclaredSpace(pointer, module);
  if (space == Space::Workgroup && !isAggregate(argument)) {
    parameter.kind = Parameter::Kind::Local;
    return parameter;
  }
  if (space == Space::Workgroup || space == Space::Private)
    return refuse("a buffer from the host is in global memory; declare other "
                  "memory in the kernel");
  parameter.kind = Parameter::Kind::Pointer;
  parameter.needsWholeWords = isAggregate(argument)
                                  ? words.mayReachAny(Space::Global)
                                  : words.mayReach(&argument);
  return parameter;
}

/// Tells whether a `local` pointer is passed as an offset into the array of
/// dynamic shared memory.
static bool isPassedAsOffset(const Argument &argument) {
  const Module &module = *argument.getParent()->getParent();
  return getBackend(module).dynamicMemory == DynamicMemory::Array &&
         argument.getType()->isPointerTy() &&
         getDeclaredSpace(&argument, module) == Space::Workgroup;
}

static bool needsWrapper(Function &kernel) {
  return any_of(kernel.args(), [](const Argument &argument) {
    return isAggregate(argument) || isPassedAsOffset(argument);
  });
}

static bool isDynamicArray(const GlobalVariable &variable) {
  return variable.isDeclaration() &&
         getDeclaredSpace(&variable, *variable.getParent()) == Space::Workgroup;
}

static Constant *getDynamicArray(Module &module) {
  constexpr StringLiteral name = "gpuatomic_dynamic_shared_memory";
  Type *type = ArrayType::get(Type::getInt8Ty(module.getContext()), 0);
  return module.getOrInsertGlobal(name, type, [&] {
    auto *array = new GlobalVariable(
        module, type, /*isConstant=*/false, GlobalValue::ExternalLinkage,
        nullptr, name, nullptr, GlobalValue::NotThreadLocal,
        getBackend(module).addressSpaces.workgroup);
    array->setAlignment(Align(16));
    return array;
  });
}

/// Gives each `local` pointer its part of the dynamic shared memory, after what
/// the user asks for.
static void layOutDynamicMemory(Module &module, Step &step) {
  using namespace launch;
  if (getBackend(module).dynamicMemory != DynamicMemory::Array)
    return;
  if (any_of(module.globals(), isDynamicArray))
    step.sharedBytes = Expr::get(Expr::Op::SharedBytes);
  for (EntryArgument &argument : step.arguments) {
    if (!std::exchange(argument.isLocal, false))
      continue;
    Expr offset = ceilDiv(step.sharedBytes, 16) * 16;
    step.sharedBytes = offset + std::exchange(argument.value, offset);
  }
}

/// Makes `kernel` an ordinary function, behind an entry point of its name that
/// takes `fields` and puts the arguments together again.
static void wrap(Function &kernel, ArrayRef<ArgumentField> fields) {
  Module &module = *kernel.getParent();
  IRBuilder<> builder(kernel.getContext());
  // A buffer arrives as a global pointer, whatever the struct holds.
  auto types = map_to_vector(fields, [&](const ArgumentField &field) -> Type * {
    if (isPassedAsOffset(*field.argument))
      return builder.getInt64Ty();
    return field.type->isPointerTy() && isAggregate(*field.argument)
               ? builder.getPtrTy(1)
               : field.type;
  });
  Function *entry =
      Function::Create(FunctionType::get(builder.getVoidTy(), types, false),
                       GlobalValue::ExternalLinkage, "", module);
  entry->takeName(&kernel);
  entry->setCallingConv(kernel.getCallingConv());
  entry->setConvergent();
  // These hold such things as the sizes of a workgroup and a subgroup.
  for (Attribute attribute : kernel.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute())
      entry->addFnAttr(attribute);
  for (StringRef kind : {"reqd_work_group_size", "work_group_size_hint",
                         "intel_reqd_sub_group_size"})
    entry->setMetadata(kind, kernel.getMetadata(kind));
  kernel.setName(entry->getName() + "_body");
  kernel.setLinkage(GlobalValue::InternalLinkage);
  kernel.setCallingConv(module.getTargetTriple().isNVPTX()
                            ? CallingConv::C
                            : CallingConv::SPIR_FUNC);

  builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", entry));
  SmallVector<Value *> arguments;
  for (Argument &argument : kernel.args()) {
    Type *type = getPassedType(argument);
    Value *value = isAggregate(argument) ? builder.CreateAlloca(type) : nullptr;
    for (auto [field, passed] : zip(fields, entry->args())) {
      if (field.argument != &argument)
        continue;
      if (isPassedAsOffset(argument))
        value = builder.CreatePtrAdd(getDynamicArray(module), &passed);
      else if (!isAggregate(argument))
        value = &passed;
      else
        builder.CreateAlignedStore(
            field.type->isPointerTy()
                ? builder.CreateAddrSpaceCast(&passed, field.type)
                : &passed,
            builder.CreateConstGEP1_64(builder.getInt8Ty(), value,
                                       field.offset),
            commonAlignment(cast<AllocaInst>(value)->getAlign(), field.offset));
    }
    if (isAggregate(argument) && !argument.hasByValAttr())
      value = builder.CreateLoad(type, value);
    arguments.push_back(value);
  }
  CallInst *call = builder.CreateCall(&kernel, arguments);
  call->setCallingConv(kernel.getCallingConv());
  stripDebugInfo(kernel);
  builder.CreateRetVoid();
  InlineFunctionInfo info;
  if (InlineFunction(*call, info).isSuccess() && kernel.use_empty())
    kernel.eraseFromParent();
}

static void requireBlockSize(Function &function, Kernel &kernel) {
  MDNode *node = function.getMetadata("reqd_work_group_size");
  if (!node || node->getNumOperands() > 3)
    return;
  for (auto [i, operand] : enumerate(node->operands()))
    if (auto *size = mdconst::dyn_extract_or_null<ConstantInt>(operand))
      kernel.requirements.push_back(
          {launch::equal(launch::fact(Expr::Op::Block, i),
                         size->getLimitedValue()),
           ("the kernel's reqd_work_group_size is " +
            Twine(size->getLimitedValue()) + " along " + Twine("xyz"[i]))
               .str()});
}

/// `step` is that of the kernel itself.
static Variant describe(const VariantEntry &variant, Step step) {
  Function &entry = *variant.entry;
  const VariantPlan &plan = variant.plan;
  step.entry = entry.getName().str();
  if (plan.workgroups) {
    for (const std::array<Expr, 3> &sizes : {step.grid, step.block})
      for (const Expr &size : sizes)
        step.arguments.push_back({false, sizeof(uint64_t), size});
    step.grid = {*plan.workgroups, 1, 1};
    step.block = {plan.grid.workgroupSize, 1, 1};
  }
  if (needsWrapper(entry))
    wrap(entry, getFields(entry));
  return {plan.conditions, std::move(step)};
}

static Expected<Kernel> describe(Function &function, const WordReach &words,
                                 ArrayRef<VariantEntry> variants) {
  for (Argument &argument : function.args())
    if (!getPassedType(argument)->isSized())
      return makeError("argument " + Twine(argument.getArgNo()) +
                       " has a type that no launch can pass");
  SmallVector<ArgumentField> fields = getFields(function);
  if (fields.size() > maxParameters)
    return makeError("the arguments hold more than " + Twine(maxParameters) +
                     " values");

  Kernel kernel;
  Step step;
  step.entry = function.getName().str();
  step.grid = launch::extent(Expr::Op::Grid);
  step.block = launch::extent(Expr::Op::Block);
  for (auto [position, field] : enumerate(fields)) {
    Expected<Parameter> parameter = describe(field, words);
    if (!parameter)
      return parameter.takeError();
    append_range(step.arguments, getEntryArguments(*parameter, position));
    kernel.parameters.push_back(std::move(*parameter));
  }
  layOutDynamicMemory(*function.getParent(), step);
  for (const VariantEntry &variant : variants)
    if (variant.kernel == &function)
      kernel.variants.push_back(describe(variant, step));
  kernel.variants.push_back({{}, std::move(step)});
  requireBlockSize(function, kernel);
  if (needsWrapper(function))
    wrap(function, fields);
  return kernel;
}

FailureOr<std::vector<Kernel>>
gpuatomic::describeKernels(LLVMInput &input, const WordReach &words,
                           const LoweredAtomics &atomics) {
  SmallVector<Function *> functions = getKernels(input.getModule());
  for (const VariantEntry &variant : atomics.variants)
    llvm::erase(functions, variant.entry);
  DenseMap<Function *, const ExactPlan *> exactPlans;
  for (const ExactPlan &plan : atomics.exactPlans) {
    exactPlans[plan.kernel] = &plan;
    for (Function *rounding : plan.roundings)
      llvm::erase(functions, rounding);
  }
  SmallVector<std::string> names =
      getLaunchNames(functions, input.session.options.kernel);
  std::vector<Kernel> kernels;
  for (auto [function, name] : zip(functions, names)) {
    mlir::Location loc = input.locate(*function);
    const ExactPlan *exact = exactPlans.lookup(function);
    // No entry point keeps the kernel's name: none gives the sum by itself.
    if (exact)
      function->setName(function->getName() + "_exact");
    if (Error error = describe(*function, words, atomics.variants)
                          .moveInto(kernels.emplace_back()))
      return mlir::emitError(loc, toString(std::move(error)));
    kernels.back().name = name;
    if (exact)
      exact->applyTo(kernels.back());
  }
  return kernels;
}
