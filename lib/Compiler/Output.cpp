//===- Output.cpp - The last step of both paths ---------------------------===//

#include "Compiler/Output.h"

#include "Compiler/LLVM/Versions/Versions.h"
#include "gpuatomic/SPIRV/Binary.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using namespace gpuatomic;

static FailureOr<std::string> finish(Session &session, const Bundle &bundle) {
  if (session.options.emit != OutputKind::Bundle)
    return bundle.code;
  if (failed(session.report(bundle.verify())))
    return failure();
  return bundle.serialize();
}

/// Reports a fault of the binary at the function that it names, or else at the
/// first. A variant's name starts with its kernel's.
static LogicalResult report(Session &session, llvm::Error error,
                            const FunctionPlaces &places) {
  if (!error || places.empty())
    return session.report(std::move(error));
  std::string message = llvm::toString(std::move(error));
  auto getMatch = [&](const std::string &name) {
    return StringRef(message).contains("'" + name) ? name.size() : 0;
  };
  auto best = llvm::max_element(places, [&](const auto &a, const auto &b) {
    return getMatch(a.first) < getMatch(b.first);
  });
  return emitError(best->second, message);
}

FailureOr<std::string> gpuatomic::finishSPIRV(Session &session, Bundle bundle,
                                              ArrayRef<uint32_t> words,
                                              const FunctionPlaces &places) {
  llvm::Expected<std::vector<uint32_t>> final =
      finalizeSPIRV(words, session.target);
  if (failed(report(session, final.takeError(), places)) ||
      failed(report(session, validateSPIRV(*final, session.target), places)))
    return failure();
  unsigned lanes = bundle.target.subgroup.minSize;
  bundle.target = getRequiredTarget(*final, session.target);
  bundle.target.subgroup.minSize = lanes;
  // An add may flush on the device unless an op asked that it should not.
  for (const auto &[instruction, support] : bundle.target.atomics)
    if (instruction.operation == Instruction::Operation::Add &&
        !session.preservedTypes.count(instruction.type))
      bundle.target.flushingAtomics.insert(instruction);
  bundle.code.assign(reinterpret_cast<const char *>(final->data()),
                     4 * final->size());
  return finish(session, bundle);
}

FailureOr<std::string> gpuatomic::finishPTX(Session &session, Bundle bundle,
                                            std::string ptx) {
  bundle.target = session.target;
  bundle.target.isChipSpecific = StringRef(ptx).contains(
      ".target sm_" + std::to_string(session.target.version) + "a");
  bundle.code = std::move(ptx);
  return finish(session, bundle);
}

FailureOr<std::string> gpuatomic::finishLLVM(Session &session,
                                             llvm::Module &module,
                                             unsigned sourceVersion) {
  unsigned asked = session.options.llvmVersion;
  if (asked != 0 && asked < oldestLLVM)
    return session.emitError() << "--llvm-version must be " << oldestLLVM
                               << " or more, not " << asked;
  if (sourceVersion == 0)
    sourceVersion = LLVM_VERSION_MAJOR;
  unsigned version = asked != 0 ? asked : sourceVersion;
  if (!session.options.preferBitcode)
    return printForLLVM(module, version, sourceVersion);
  if (version >= LLVM_VERSION_MAJOR) {
    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    llvm::WriteBitcodeToFile(module, stream);
    return bytes;
  }
  std::string why =
      ("LLVM " + Twine(version) + " cannot read the bitcode of LLVM " +
       Twine(LLVM_VERSION_MAJOR))
          .str();
  if (asked != 0)
    return session.emitError() << why << "; write a .ll file, and give that to "
                               << "its own llvm-as";
  emitWarning(UnknownLoc::get(&session.context))
      << why
      << ", so the output is text; write a .ll file with --emit llvm, or give "
         "--llvm-version "
      << LLVM_VERSION_MAJOR;
  return printForLLVM(module, version, sourceVersion);
}
