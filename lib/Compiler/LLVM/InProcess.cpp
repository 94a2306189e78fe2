//===- InProcess.cpp - The LLVM path inside another's program -------------===//

#include "Compiler/LLVM/InProcess.h"

#include "Compiler/LLVM/CompileLLVM.h"
#include "Compiler/LLVM/IR/BuiltIns.h"
#include "Compiler/LLVM/IR/Site.h"
#include "Compiler/LLVM/Input.h"
#include "Compiler/LLVM/Versions/Versions.h"
#include "Compiler/NVPTX.h"
#include "Support/Error.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace gpuatomic;

using Operation = gpuatomic::Instruction::Operation;

/// The first function that names an NVIDIA chip, and the chip's number.
static std::pair<const Function *, unsigned> findChip(const Module &module) {
  for (const Function &function : module) {
    StringRef chip = function.getFnAttribute("target-cpu").getValueAsString();
    if (unsigned sm = 0; !function.isDeclaration() &&
                         chip.consume_front("sm_") &&
                         !chip.consumeInteger(10, sm))
      return {&function, sm};
  }
  return {};
}

bool gpuatomic::isDeviceModule(const Module &module) {
  auto [function, sm] = findChip(module);
  return findBackend(
             Triple::getArchTypeName(module.getTargetTriple().getArch())) &&
         (!function || sm >= 60);
}

/// The caller's back end will write the version of PTX that its front end
/// chose.
static void limitToPTX(gpuatomic::Target &target, unsigned version) {
  for (auto &[instruction, support] : target.atomics) {
    bool isPair = instruction.lanes == 2 && instruction.type != Scalar::F32 &&
                  instruction.operation == Operation::Add;
    unsigned since = instruction.operation == Operation::Int128 ? 84
                     : instruction.lanes > 1 && !isPair         ? 81
                                                                : 0;
    if (version != 0 && version < since)
      support = Support::Absent;
  }
  // Every subgroup rewrite starts with `activemask`.
  if (version != 0 && version < 62)
    target.subgroup.ballot = false;
  target.sanitize();
}

/// SPIR names no chip. The device is taken to have what the module asks of it
/// already, except for the 16-bit float atomics that most devices lack.
static gpuatomic::Target inferSPIRTarget(Module &module) {
  gpuatomic::Target target = cantFail(getPreset("level-zero"));
  target.hasF16 = target.hasF64 = true;
  target.keepsSubnormals = {Scalar::F16, Scalar::F32, Scalar::F64};
  for (Function &function : module) {
    for (llvm::Instruction &instruction : instructions(function)) {
      Site site = findSite(instruction).value_or(Site());
      if (!site.type)
        continue;
      bool isWide = module.getDataLayout().getTypeSizeInBits(site.type) == 64;
      bool adds = site.kind == Kind::AddF || site.kind == Kind::SubF;
      bool hasInstruction =
          (site.type->isFloatTy() || site.type->isDoubleTy()) &&
          (adds || site.kind == Kind::MinNumF || site.kind == Kind::MaxNumF);
      for (Memory memory : {Memory::Global, Memory::Workgroup}) {
        if (isWide)
          target.atomics[{Operation::Int64, Scalar::I64, memory}] =
              Support::Native;
        if (hasInstruction)
          target.atomics[{adds ? Operation::Add : Operation::MinMax,
                          isWide ? Scalar::F64 : Scalar::F32, memory}] =
              Support::DriverLoop;
      }
    }
  }
  return target;
}

/// One command may compile for several chips, so a module's own comes first.
static Expected<gpuatomic::Target> chooseTarget(Module &module,
                                                const Invocation &invocation) {
  auto [function, sm] = findChip(module);
  gpuatomic::Target target;
  if (function) {
    target = getCUDATarget(sm);
    limitToPTX(target, getPTXVersion(*function));
  } else if (invocation.target) {
    target = *invocation.target;
  } else {
    target = module.getTargetTriple().isNVPTX() ? getCUDATarget(60)
                                                : inferSPIRTarget(module);
  }
  if (invocation.atomics)
    if (Error error = target.replaceAtomics(*invocation.atomics))
      return addContext("--atomics", std::move(error));
  return target;
}

static Error finish(Session &session, bool hasSucceeded, raw_ostream &log) {
  if (!hasSucceeded)
    return makeError(StringRef(session.getLog()).rtrim());
  log << session.getLog();
  return Error::success();
}

Error gpuatomic::transformModule(Module &module, const Invocation &invocation,
                                 bool areMarked, raw_ostream &log) {
  if (!isDeviceModule(module))
    return Error::success();
  Expected<gpuatomic::Target> target = chooseTarget(module, invocation);
  if (!target)
    return target.takeError();
  Session session(MemoryBufferRef("", module.getSourceFileName()), *target,
                  invocation.options);
  LLVMInput input(session, module);
  input.warnsOfCUDAAtomics = !areMarked;
  return finish(session, succeeded(rewriteModule(input)), log);
}

Expected<std::string> gpuatomic::transformModule(MemoryBufferRef source,
                                                 Invocation invocation,
                                                 raw_ostream &log) {
  gpuatomic::Target target;
  CompileOptions &options = invocation.options;
  Session session(source, target, options);
  LLVMInput input(session);
  if (failed(input.read()))
    return finish(session, false, log);
  Module &module = input.getModule();
  if (!isDeviceModule(module) &&
      !(module.getTargetTriple().empty() && invocation.target))
    return source.getBuffer().str();
  if (Error error = chooseTarget(module, invocation).moveInto(target))
    return error;

  unsigned version = options.llvmVersion != 0 ? options.llvmVersion
                                              : findLLVMVersion(source, module);
  options.preferBitcode =
      (version == 0 || version >= LLVM_VERSION_MAJOR) &&
      expectedToOptional(getBitcodeProducerString(source)).has_value();
  mlir::FailureOr<std::string> output = rewriteAndPrint(input);
  if (Error error = finish(session, succeeded(output), log))
    return error;
  return std::move(*output);
}
