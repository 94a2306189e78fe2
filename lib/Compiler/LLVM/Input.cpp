//===- Input.cpp - A module of LLVM IR, and places in it ------------------===//

#include "Compiler/LLVM/Input.h"

#include "Compiler/LLVM/CompileLLVM.h"
#include "Support/Error.h"
#include "Support/Text.h"
#include "Target/Backend.h"
#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace gpuatomic;

static bool isBitcode(StringRef bytes) {
  return bytes.size() >= 4 &&
         llvm::isBitcode(bytes.bytes_begin(), bytes.bytes_end());
}

bool gpuatomic::isLLVMIR(llvm::MemoryBufferRef source) {
  StringRef name = source.getBufferIdentifier(), text = source.getBuffer();
  if (isBitcode(text) || name.ends_with(".ll") || name.ends_with(".bc"))
    return true;
  // MLIR too has lines that start with `%`, `!` or `#`, but no type
  // definitions.
  static const llvm::Regex start(
      "^([;@$]|(source_filename|target|define|declare|attributes)[ \t=]|"
      "%[^=]*= *type )");
  return start.match(text.ltrim().take_front(1024));
}

std::string gpuatomic::getDisplayName(StringRef symbol) {
  // clang puts a copy of each OpenCL kernel's body under this prefix.
  symbol.consume_front("__clang_ocl_kern_imp_");
  return llvm::demangle(symbol);
}

LLVMInput::LLVMInput(Session &session)
    : session(session), handler(&session.context, [this](Diagnostic &message) {
        return annotate(message);
      }) {
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *info, void *self) {
        static_cast<LLVMInput *>(self)->forward(*info);
      },
      this);
}

/// Succeeds for a repeat, which so goes no further.
LogicalResult LLVMInput::annotate(Diagnostic &diagnostic) {
  auto named = diagnostic.getLocation()->findInstanceOf<NameLoc>();
  if (!named)
    return failure();
  if (!reported.insert({named.getAsOpaquePointer(), diagnostic.str()}).second)
    return success();
  diagnostic << " (in function '" << named.getName().getValue() << "')";
  return failure();
}

void LLVMInput::forward(const llvm::DiagnosticInfo &info) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info.print(printer);
  if (info.getSeverity() == llvm::DS_Error) {
    hasFailed = true;
    session.emitError() << StringRef(text).rtrim();
  } else if (info.getSeverity() == llvm::DS_Warning) {
    emitWarning(UnknownLoc::get(&session.context)) << StringRef(text).rtrim();
  }
}

/// What to say if `bitcode` cannot be read.
static std::string describeUnreadable(llvm::MemoryBufferRef bitcode) {
  static const llvm::Regex pattern("^LLVM([0-9]+)\\.");
  std::string producer =
      llvm::expectedToOptional(llvm::getBitcodeProducerString(bitcode))
          .value_or("");
  SmallVector<StringRef, 2> parts;
  unsigned version = 0;
  if (!pattern.match(producer, &parts) || parts[1].getAsInteger(10, version) ||
      version <= LLVM_VERSION_MAJOR)
    return "cannot read the bitcode";
  return ("this bitcode is from LLVM " + parts[1] +
          ", which is newer than the " + "LLVM " + Twine(LLVM_VERSION_MAJOR) +
          " that reads it; compile with " + "clang " +
          Twine(LLVM_VERSION_MAJOR) + " or older")
      .str();
}

LogicalResult LLVMInput::parse() {
  const llvm::MemoryBuffer &source = *session.sources.getMemoryBuffer(1);
  if (isBitcode(source.getBuffer()))
    return session.report(
        addContext(describeUnreadable(source),
                   llvm::parseBitcodeFile(source, context).moveInto(module)));

  module =
      std::make_unique<llvm::Module>(source.getBufferIdentifier(), context);
  llvm::SMDiagnostic error;
  // Upgrading debug information would end the process on an invalid module.
  if (!llvm::LLParser(source.getBuffer(), session.sources, error, module.get(),
                      nullptr, context, nullptr, &places)
           .Run(/*UpgradeDebugInfo=*/false))
    return success();
  return emitError(FileLineColLoc::get(
                       &session.context, source.getBufferIdentifier(),
                       std::max(error.getLineNo(), 0), error.getColumnNo() + 1),
                   error.getMessage());
}

LogicalResult LLVMInput::checkTriple() {
  const Target &target = session.target;
  const llvm::Triple &triple = module->getTargetTriple();
  const Backend *backend =
      findBackend(llvm::Triple::getArchTypeName(triple.getArch()));
  ArrayRef<StringRef> wanted = getBackend(target).architectures;
  if (!backend)
    return session.emitError()
           << (triple.empty() ? "the module has no target triple"
                              : "the module is for " + quote(triple.str()))
           << "; it must be for spir64, spirv64 or nvptx64";
  if (wanted.empty())
    return session.emitError()
           << "LLVM IR cannot be compiled for Vulkan, whose shaders lack its "
              "pointers; name a Level Zero or an NVIDIA target";
  if (backend != &getBackend(target))
    return session.emitError()
           << "the module is for " << triple.getArchName() << ", but "
           << target.name << " needs " << llvm::join(wanted, " or ");
  return success();
}

LogicalResult LLVMInput::read() {
  if (failed(parse()))
    return failure();
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  bool hasBrokenDebugInfo = false;
  if (llvm::verifyModule(*module, &stream, &hasBrokenDebugInfo))
    return session.emitError() << "the module is not valid LLVM IR: "
                               << StringRef(problems).take_front(1000).rtrim();
  if (hasBrokenDebugInfo)
    llvm::UpgradeDebugInfo(*module);
  return checkTriple();
}

Location LLVMInput::locate(const llvm::Function &function,
                           std::optional<llvm::FileLocRange> text) const {
  MLIRContext *mlir = &session.context;
  Location place = UnknownLoc::get(mlir);
  if (text)
    place = FileLineColLoc::get(mlir, session.source.getBufferIdentifier(),
                                text->Start.Line + 1, text->Start.Col + 1);
  return NameLoc::get(StringAttr::get(mlir, getDisplayName(function.getName())),
                      place);
}

/// Puts `loc`'s function at a place in the user's source.
static Location moveTo(Location loc, StringRef file, unsigned line,
                       unsigned column) {
  return NameLoc::get(
      cast<NameLoc>(loc).getName(),
      FileLineColLoc::get(loc.getContext(), file, line, column));
}

Location LLVMInput::locate(const llvm::Function &function) const {
  Location loc = locate(function, places.getFunctionLocation(&function));
  const llvm::DISubprogram *source = function.getSubprogram();
  return source ? moveTo(loc, source->getFilename(), source->getLine(), 1)
                : loc;
}

Location LLVMInput::locate(const llvm::Instruction &instruction) const {
  Location loc = locate(*instruction.getFunction(),
                        places.getInstructionLocation(&instruction));
  SmallVector<const llvm::DILocation *> frames;
  for (const llvm::DILocation *frame = instruction.getDebugLoc(); frame;
       frame = frame->getInlinedAt())
    frames.push_back(frame);
  // The user's own line is the innermost one that is not in a library's file.
  for (const llvm::DILocation *frame : frames)
    if (frame->getLine() != 0 &&
        frame->getFilename() == frames.back()->getFilename())
      return moveTo(loc, frame->getFilename(), frame->getLine(),
                    frame->getColumn());
  return loc;
}
