//===- Compiler.cpp - From source to code for a device --------------------===//

#include "gpuatomic/Compiler/Compiler.h"

#include "Compiler/CompileMLIR.h"
#include "Compiler/LLVM/CompileLLVM.h"
#include "Compiler/Session.h"
#include "Support/Error.h"
#include "llvm/Support/thread.h"

using namespace mlir;
using namespace gpuatomic;

/// MLIR and LLVM recurse over nested code, deeper than a caller's stack may go.
constexpr unsigned stackBytes = 256 << 20;

/// Names the output of a compiler that `bytes` are, if they are any.
static StringRef getCompiledKind(StringRef bytes) {
  if (Bundle::hasMagic(bytes))
    return "a bundle";
  if (bytes.starts_with("\x03\x02\x23\x07") ||
      bytes.starts_with("\x07\x23\x02\x03"))
    return "SPIR-V";
  if (bytes.starts_with("\177ELF") || bytes.starts_with("\x50\xed\x55\xba"))
    return "machine code";
  // Assembly starts with comments, in the manner of MLIR or of LLVM IR.
  while ((bytes = bytes.ltrim()).starts_with("//") || bytes.starts_with(";"))
    bytes = bytes.split('\n').second;
  if (bytes.starts_with(".version"))
    return "PTX";
  return bytes.starts_with("OpCapability") ? "SPIR-V assembly" : "";
}

static FailureOr<std::string> run(Session &session) {
  OutputKind emit = session.options.emit;
  bool isCUDA = session.target.api == Api::CUDA;
  if (emit == (isCUDA ? OutputKind::SPIRV : OutputKind::PTX))
    return session.emitError()
           << session.target.name << " runs "
           << (isCUDA ? "PTX; use --emit ptx" : "SPIR-V; use --emit spirv");
  if (StringRef kind = getCompiledKind(session.source.getBuffer());
      !kind.empty())
    return session.emitError() << "this is " << kind
                               << ", which is compiled already; give the MLIR "
                                  "or the LLVM IR that it came from";
  return isLLVMIR(session.source) ? compileLLVM(session) : compileMLIR(session);
}

llvm::Expected<std::string> gpuatomic::compile(llvm::MemoryBufferRef source,
                                               const Target &target,
                                               const CompileOptions &options,
                                               raw_ostream &log) {
  Session session(source, target, options);
  FailureOr<std::string> output;
  llvm::thread(std::optional(stackBytes), [&] {
    output = run(session);
  }).join();
  if (failed(output))
    return makeError(StringRef(session.getLog()).rtrim());
  log << session.getLog();
  return std::move(*output);
}
