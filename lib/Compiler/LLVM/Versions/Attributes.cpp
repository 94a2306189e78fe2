//===- Attributes.cpp - Attributes as an older LLVM has them --------------===//

#include "Compiler/LLVM/Versions/Versions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace gpuatomic;

/// Each with the first version that has it. All only promise something, so they
/// can be dropped.
static constexpr std::pair<Attribute::AttrKind, unsigned> additions[] = {
    {Attribute::SkipProfile, 16},
    {Attribute::NoFPClass, 17},
    {Attribute::DeadOnUnwind, 18},
    {Attribute::Writable, 18},
    {Attribute::OptimizeForDebugging, 18},
    {Attribute::Range, 19},
    {Attribute::Initializes, 19},
    {Attribute::NoDivergenceSource, 20},
    {Attribute::NoExt, 20},
    {Attribute::Captures, 21},
    {Attribute::DeadOnReturn, 21},
    {Attribute::NoCreateUndefOrPoison, 22},
};

static void addOld(AttrBuilder &builder, StringRef name) {
  builder.addAttribute((oldAttributePrefix + name).str());
}

/// A location that has the effects of other memory is not printed.
static MemoryEffects foldNewLocations(MemoryEffects effects) {
  using Location = IRMemLocation;
  ModRefInfo other = effects.getModRef(Location::Other) |
                     effects.getModRef(Location::ErrnoMem);
  ModRefInfo hidden = effects.getWithoutLoc(Location::Other)
                          .getWithoutLoc(Location::ErrnoMem)
                          .getWithoutLoc(Location::ArgMem)
                          .getModRef();
  return MemoryEffects(other)
      .getWithModRef(Location::ArgMem, effects.getModRef(Location::ArgMem))
      .getWithModRef(Location::InaccessibleMem, hidden);
}

static void spellEffectsSeparately(AttrBuilder &builder,
                                   MemoryEffects effects) {
  if (effects.doesNotAccessMemory())
    return addOld(builder, "readnone");
  if (effects.onlyReadsMemory())
    addOld(builder, "readonly");
  else if (effects.onlyWritesMemory())
    addOld(builder, "writeonly");
  if (effects.onlyAccessesArgPointees())
    addOld(builder, "argmemonly");
}

static AttributeSet downgrade(LLVMContext &context, AttributeSet set,
                              unsigned version) {
  AttrBuilder builder(context, set);
  for (auto [kind, since] : additions)
    if (version < since)
      builder.removeAttribute(kind);
  if (version < 21 && capturesNothing(set.getCaptureInfo()))
    addOld(builder, "nocapture");
  if (!set.hasAttribute(Attribute::Memory))
    return AttributeSet::get(context, builder);
  builder.removeAttribute(Attribute::Memory);
  if (version < 16)
    spellEffectsSeparately(builder, set.getMemoryEffects());
  else
    builder.addMemoryAttr(foldNewLocations(set.getMemoryEffects()));
  return AttributeSet::get(context, builder);
}

template <typename FunctionOrCall>
static void downgrade(FunctionOrCall &holder, unsigned version) {
  LLVMContext &context = holder.getContext();
  AttributeList list = holder.getAttributes();
  SmallVector<AttributeSet> arguments;
  for (unsigned i = 0; i < holder.arg_size(); ++i)
    arguments.push_back(downgrade(context, list.getParamAttrs(i), version));
  holder.setAttributes(AttributeList::get(
      context, downgrade(context, list.getFnAttrs(), version),
      downgrade(context, list.getRetAttrs(), version), arguments));
}

void gpuatomic::downgradeAttributes(Module &module, unsigned version) {
  for (Function &function : module) {
    downgrade(function, version);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        downgrade(*call, version);
  }
}

static Metadata *getNumber(LLVMContext &context, unsigned number) {
  return ConstantAsMetadata::get(
      ConstantInt::get(Type::getInt32Ty(context), number));
}

static void annotate(Function &function, const Twine &key, Metadata *value) {
  LLVMContext &context = function.getContext();
  function.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(
          MDNode::get(context, {ValueAsMetadata::get(&function),
                                MDString::get(context, key.str()), value}));
}

static void annotateBounds(Function &kernel) {
  // An annotation with one number has no suffix for its dimension.
  static constexpr std::pair<StringLiteral, StringLiteral> bounds[] = {
      {"maxntid", "x y z"}, {"reqntid", "x y z"}, {"cluster_dim", "_x _y _z"},
      {"minctasm", ""},     {"maxnreg", ""},      {"maxclusterrank", ""}};
  for (auto [name, suffixes] : bounds) {
    std::string key = ("nvvm." + name).str();
    StringRef numbers = kernel.getFnAttribute(key).getValueAsString();
    for (auto [text, suffix] :
         zip(to_vector(split(numbers, ',')), to_vector(split(suffixes, ' '))))
      if (unsigned number = 0; to_integer(text.trim(), number))
        annotate(kernel, name + suffix, getNumber(kernel.getContext(), number));
    kernel.removeFnAttr(key);
  }
}

void gpuatomic::downgradeKernelAttributes(Module &module, unsigned version) {
  LLVMContext &context = module.getContext();
  for (Function &kernel : module) {
    if (kernel.getCallingConv() != CallingConv::PTX_Kernel)
      continue;
    if (version < 20)
      annotate(kernel, "kernel", getNumber(context, 1));
    if (version < 21)
      annotateBounds(kernel);
    SmallVector<Metadata *> constants;
    for (unsigned i = 0; i < kernel.arg_size(); ++i)
      if (kernel.getAttributes().hasParamAttr(i, "nvvm.grid_constant"))
        constants.push_back(getNumber(context, i + 1));
    if (!constants.empty())
      annotate(kernel, "grid_constant", MDNode::get(context, constants));
  }
}
