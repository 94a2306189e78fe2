//===- NVPTX.cpp - From LLVM IR to PTX ------------------------------------===//

#include "Compiler/NVPTX.h"

#include "Compiler/LLVM/IR/Unrolling.h"
#include "Compiler/Libdevice.h"
#include "Support/Error.h"
#include "Target/Backend.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

unsigned gpuatomic::getPTXVersion(const Function &function) {
  unsigned version = 0;
  StringRef features =
      function.getFnAttribute("target-features").getValueAsString();
  for (StringRef feature : split(features, ','))
    if (unsigned own = 0;
        feature.consume_front("+ptx") && to_integer(feature, own))
      version = std::max(version, own);
  return version;
}

/// The PTX that `instruction` needs beyond that of its chip.
static unsigned getNeededVersion(llvm::Instruction &instruction,
                                 const gpuatomic::Target &target) {
  if (instruction.isAtomic() && instruction.isVolatile())
    return target.version >= 70 ? 82 : 0;
  auto *call = dyn_cast<CallInst>(&instruction);
  auto *assembly =
      call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
  if (!assembly)
    return 0;
  StringRef text = assembly->getAsmString();
  if (text.contains(".b128"))
    return text.contains(".sys") ? 84 : 83;
  // Only its front end knows what the user's own assembly needs.
  return gpuatomic::classifyAssembly(text, false).isAtomic ||
                 text.starts_with("fence.")
             ? 0
             : gpuatomic::getPTXVersion(*call->getFunction());
}

/// The oldest PTX that has every instruction of the chip's family, and of the
/// module. A newer one would ask for a newer driver.
static unsigned choosePTXVersion(const gpuatomic::Target &target,
                                 Module &module) {
  unsigned sm = target.version;
  unsigned version = sm == 103   ? 88
                     : sm >= 120 ? 87
                     : sm >= 100 ? 86
                     : sm >= 90  ? 81
                     : sm >= 80  ? 78
                                 : 64;
  for (Function &function : module)
    for (llvm::Instruction &instruction : instructions(function))
      version = std::max(version, getNeededVersion(instruction, target));
  return version;
}

/// Code that was compiled for `sm_90a` may need it, so it gets it for `sm_90`.
static std::string chooseChip(const gpuatomic::Target &target, Module &module) {
  std::string chip = "sm_" + std::to_string(target.version);
  bool isSpecific = any_of(module, [&](Function &function) {
    return function.getFnAttribute("target-cpu").getValueAsString() ==
           chip + "a";
  });
  return target.version >= 90 && (target.isChipSpecific || isSpecific)
             ? chip + "a"
             : chip;
}

static std::unique_ptr<TargetMachine>
createMachine(const gpuatomic::Target &target, Module &module) {
  static once_flag once;
  llvm::call_once(once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  Triple triple("nvptx64-nvidia-cuda");
  std::string error;
  TargetOptions options;
  // A fused multiply-add rounds otherwise than the kernel says.
  options.AllowFPOpFusion = FPOpFusion::Strict;
  std::string version =
      "+ptx" + std::to_string(choosePTXVersion(target, module));
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, chooseChip(target, module), version,
                                options, std::nullopt));
}

/// LLVM 22 takes the address of an alloca in local memory for a generic one in
/// some places and not in others. It gets a generic alloca right.
static void makeAllocasGeneric(Module &module) {
  for (Function &function : module) {
    for (Instruction &instruction :
         make_early_inc_range(instructions(function))) {
      auto *local = dyn_cast<AllocaInst>(&instruction);
      if (!local || local->getAddressSpace() == 0)
        continue;
      IRBuilder<> builder(local);
      AllocaInst *generic = builder.CreateAlloca(local->getAllocatedType(), 0,
                                                 local->getArraySize());
      generic->setAlignment(local->getAlign());
      for (User *user : make_early_inc_range(local->users()))
        if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
          marker->eraseFromParent();
      local->replaceAllUsesWith(
          builder.CreateAddrSpaceCast(generic, local->getType()));
      local->eraseFromParent();
    }
  }
}

Error gpuatomic::prepareForNVPTX(Module &module, const Target &target) {
  if (module.getTargetTriple().empty()) {
    std::unique_ptr<TargetMachine> machine = createMachine(target, module);
    module.setTargetTriple(machine->getTargetTriple());
    module.setDataLayout(machine->createDataLayout());
  }

  makeAllocasGeneric(module);
  return linkLibdevice(module);
}

static void optimize(Module &module, TargetMachine &machine, bool unrolls) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  // The driver's assembler unrolls what is worth it, and knows the chip.
  PipelineTuningOptions tuning;
  tuning.LoopUnrolling = false;
  tuning.LoopVectorization = false;
  PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes =
      builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2);
  if (unrolls)
    passes.addPass(
        createModuleToFunctionPassAdaptor(gpuatomic::buildUnrolling()));
  passes.run(module, modules);
}

/// LLVM 22 converts a float to an i1 by asking whether it is 0, and takes an i1
/// for unsigned on its way to bf16.
static void avoidBooleanConversions(Function &function) {
  for (Instruction &it : make_early_inc_range(instructions(function))) {
    IRBuilder<> builder(&it);
    Type *type = it.getType();
    Value *result = nullptr;
    if (isa<FPToSIInst, FPToUIInst>(it) && type->isIntOrIntVectorTy(1))
      result = builder.CreateTrunc(
          builder.CreateFPToSI(it.getOperand(0), type->getWithNewBitWidth(32)),
          type);
    else if (isa<SIToFPInst>(it) &&
             it.getOperand(0)->getType()->isIntOrIntVectorTy(1))
      result = builder.CreateSelect(it.getOperand(0), ConstantFP::get(type, -1),
                                    ConstantFP::get(type, 0));
    if (!result)
      continue;
    it.replaceAllUsesWith(result);
    it.eraseFromParent();
  }
}

/// LLVM stores the low bits of a 64-bit register by naming it in a narrow `st`.
/// If the register holds an f64, NVIDIA's assembler converts its value in place
/// of cutting its bits. An explicit `cvt` says what is meant.
static std::string spellOutTruncations(StringRef ptx) {
  static const Regex store("^\t(st\\.[^ ]*b(8|16|32) .*, )(%rd[0-9]+);$");
  std::string text;
  for (StringRef line : split(ptx, '\n')) {
    SmallVector<StringRef, 4> parts;
    if (line.starts_with("\tst.") && store.match(line, &parts))
      text += ("\t{ .reg .b32 %low; cvt.u32.u64 %low, " + parts[3] + "; " +
               parts[1] + "%low; }")
                  .str();
    else
      text += line;
    text += '\n';
  }
  return text;
}

namespace {
/// Leaves out, for a very long function, the two passes that compare each
/// address with those before it. They take most of the time there.
class CodegenPasses : public legacy::PassManager {
public:
  explicit CodegenPasses(Module &module)
      : isLong(any_of(module, [](Function &function) {
          return function.getInstructionCount() > maxInstructions;
        })) {}

  void add(Pass *pass) override {
    std::unique_ptr<Pass> owned(pass);
    if (!isLong || !is_contained({"Straight line strength reduction",
                                  "Nary reassociation"},
                                 pass->getPassName()))
      legacy::PassManager::add(owned.release());
  }

private:
  static constexpr unsigned maxInstructions = 2000;

  bool isLong;
};
} // namespace

Expected<std::string> gpuatomic::emitPTX(Module &module, const Target &target,
                                         bool unrolls) {
  std::unique_ptr<TargetMachine> machine = createMachine(target, module);
  optimize(module, *machine, unrolls);
  for_each(module, avoidBooleanConversions);
  SmallString<0> text;
  raw_svector_ostream stream(text);
  CodegenPasses passes(module);
  if (machine->addPassesToEmitFile(passes, stream, nullptr,
                                   CodeGenFileType::AssemblyFile))
    return makeError("this LLVM cannot write PTX");
  passes.run(module);
  return spellOutTruncations(text.str().rtrim());
}
