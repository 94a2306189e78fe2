//===- CompileLLVM.cpp - The path from LLVM IR ----------------------------===//

#include "Compiler/LLVM/CompileLLVM.h"

#include "Compiler/LLVM/Atomics.h"
#include "Compiler/LLVM/Externals.h"
#include "Compiler/LLVM/Kernels.h"
#include "Compiler/LLVM/NarrowFloats.h"
#include "Compiler/LLVM/SPIRV.h"
#include "Compiler/LLVM/Signatures.h"
#include "Compiler/LLVM/Versions/Versions.h"
#include "Compiler/NVPTX.h"
#include "Compiler/Output.h"
#include "Compiler/Recovery.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/BuryPointer.h"

using namespace mlir;
using namespace gpuatomic;

static FailureOr<std::string>
lowerToPTX(LLVMInput &input, const Externals &externals, Bundle bundle) {
  Session &session = input.session;
  llvm::Module &module = input.getModule();
  // The PTX that is written for older chips cannot describe variables.
  if (session.target.version < 80)
    llvm::stripNonLineTableDebugInfo(module);
  std::string ptx;
  if (failed(session.report(prepareForNVPTX(module, session.target))) ||
      failed(externals.checkForPTX()) ||
      failed(session.report(
          emitPTX(module, session.target, session.options.optimize)
              .moveInto(ptx))) ||
      failed(input.getStatus()))
    return failure();
  return finishPTX(session, std::move(bundle), std::move(ptx));
}

static FailureOr<std::string> lowerToSPIRV(LLVMInput &input,
                                           const Externals &externals,
                                           Bundle bundle,
                                           const FunctionPlaces &places) {
  Session &session = input.session;
  std::vector<uint32_t> words;
  if (failed(emulateNarrowFloats(input)) ||
      failed(session.report(
          emitSPIRV(input.getModule(), session.target).moveInto(words))) ||
      failed(input.getStatus()) || failed(externals.checkImports(words)))
    return failure();
  return finishSPIRV(session, std::move(bundle), words, places);
}

/// Sizes and offsets depend on the layout, and the back ends have one each.
static void useBackendLayout(llvm::Module &module) {
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
}

/// LLVM's passes and back ends take a module on trust, so a fault in a rewrite
/// would be a crash there, or wrong code.
static LogicalResult verifyRewritten(LLVMInput &input) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  bool hasBrokenDebugInfo = false;
  if (!llvm::verifyModule(input.getModule(), &stream, &hasBrokenDebugInfo))
    return success();
  return input.session.emitError()
         << "gpuatomic made invalid LLVM IR of this module, which is a bug; "
            "-O0 may avoid it: "
         << StringRef(problems).take_front(1000).rtrim();
}

LogicalResult gpuatomic::rewriteModule(LLVMInput &input) {
  if (failed(input.checkTriple()) || failed(selectKernels(input)))
    return failure();
  llvm::Module &module = input.getModule();
  std::string ownLayout = module.getDataLayoutStr();
  if (ownLayout.empty())
    useBackendLayout(module);
  WordReach words(module);
  if (failed(lowerAtomics(input, words)) || failed(verifyRewritten(input)))
    return failure();
  words.padObjects();
  module.setDataLayout(ownLayout);
  return success();
}

FailureOr<std::string> gpuatomic::rewriteAndPrint(LLVMInput &input) {
  unsigned version = findLLVMVersion(input.session.source, input.getModule());
  if (failed(rewriteModule(input)))
    return failure();
  return finishLLVM(input.session, input.getModule(), version);
}

static FailureOr<std::string> compile(LLVMInput &input) {
  Session &session = input.session;
  OutputKind emit = session.options.emit;
  if (failed(input.read()))
    return failure();
  if (emit == OutputKind::LLVM)
    return rewriteAndPrint(input);
  if (failed(input.checkTriple()) || failed(selectKernels(input)))
    return failure();
  llvm::Module &module = input.getModule();
  useBackendLayout(module);

  FunctionPlaces places;
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      places.push_back(
          {getDisplayName(function.getName()), input.locate(function)});
  Externals externals(input);
  WordReach words(module);
  FailureOr<LoweredAtomics> atomics = lowerAtomics(input, words);
  if (failed(atomics) || failed(verifyRewritten(input)))
    return failure();
  words.padObjects();

  Bundle bundle;
  bundle.explanations = std::move(atomics->explanations);
  if (emit == OutputKind::Bundle) {
    FailureOr<std::vector<Kernel>> kernels =
        describeKernels(input, words, *atomics);
    if (failed(kernels))
      return failure();
    bundle.kernels = std::move(*kernels);
  }
  if (session.target.api == Api::CUDA)
    return lowerToPTX(input, externals, std::move(bundle));
  return lowerToSPIRV(input, externals, std::move(bundle), places);
}

FailureOr<std::string> gpuatomic::compileLLVM(Session &session) {
  if (session.options.reproducible &&
      session.options.emit != OutputKind::Bundle)
    return session.emitError()
           << "--reproducible needs further launches, which only a bundle can "
              "carry; leave out --emit";
  auto input = std::make_unique<LLVMInput>(session);
  FailureOr<std::string> output;
  if (llvm::Error error = runRecoverably([&] { output = ::compile(*input); })) {
    // The abandoned passes still point into the module, so it cannot be freed.
    llvm::BuryPointer(std::move(input));
    return session.emitError() << llvm::toString(std::move(error));
  }
  return output;
}
