//===- Input.cpp - A module of LLVM IR, and places in it ------------------===//

#include "Compiler/LLVM/Input.h"

#include "Compiler/LLVM/CompileLLVM.h"
#include "Compiler/LLVM/IR/Site.h"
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
#include "llvm/IR/InstIterator.h"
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
  std::string name = llvm::demangle(symbol);
  StringRef type = name;
  if (!type.consume_front("typeinfo name for "))
    return name;
  // A SYCL kernel is named for a type, such as a class in a lambda in `main`.
  static const llvm::Regex noise("'lambda[0-9]*'::operator::|'");
  static const llvm::Regex parentheses(R"(\([^()]*\)( const)?)");
  name = type.str();
  for (const llvm::Regex *pattern : {&parentheses, &noise})
    while (pattern->match(name))
      name = pattern->sub("", name);
  return name;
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

LLVMInput::LLVMInput(Session &session, llvm::Module &given)
    : LLVMInput(session) {
  module = &given;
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

/// Changes the names that LLVM's reader would misread or refuse. In bitcode too
/// a name is plain bytes, and each new one has the length of the old.
static std::string respellOldNames(StringRef source) {
  static constexpr std::pair<StringLiteral, StringLiteral> names[] = {
      {legacyPrefix, hiddenPrefix},
      {"cc: DW_CC_LLVM_OpenCLKernel", "cc: DW_CC_LLVM_DeviceKernel"}};
  std::string bytes = source.str();
  for (auto [old, now] : names)
    for (size_t at = 0; (at = bytes.find(old, at)) != std::string::npos;)
      bytes.replace(at, now.size(), now);
  return bytes;
}

LogicalResult LLVMInput::parse() {
  StringRef name = session.source.getBufferIdentifier();
  unsigned id = session.sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy(
          respellOldNames(session.source.getBuffer()), name),
      llvm::SMLoc());
  const llvm::MemoryBuffer &source = *session.sources.getMemoryBuffer(id);
  if (!isBitcode(source.getBuffer()))
    return parseText(source.getBuffer());
  return session.report(
      addContext(describeUnreadable(source),
                 llvm::parseBitcodeFile(source, context).moveInto(parsed)));
}

LogicalResult LLVMInput::parseText(StringRef text) {
  StringRef name = session.source.getBufferIdentifier();
  parsed = std::make_unique<llvm::Module>(name, context);
  llvm::SMDiagnostic error;
  llvm::AsmParserContext ranges;
  // Upgrading debug information would end the process on an invalid module.
  if (!llvm::LLParser(text, session.sources, error, parsed.get(), nullptr,
                      context, nullptr, &ranges)
           .Run(/*UpgradeDebugInfo=*/false)) {
    auto keep = [&](llvm::Value &part,
                    std::optional<llvm::FileLocRange> range) {
      if (range)
        places[&part] = {range->Start.Line + 1, range->Start.Col + 1};
    };
    for (llvm::Function &function : *parsed) {
      keep(function, ranges.getFunctionLocation(&function));
      for (llvm::Instruction &instruction : llvm::instructions(function))
        keep(instruction, ranges.getInstructionLocation(&instruction));
    }
    return success();
  }
  return emitError(FileLineColLoc::get(&session.context, name,
                                       std::max(error.getLineNo(), 0),
                                       error.getColumnNo() + 1),
                   error.getMessage());
}

LogicalResult LLVMInput::checkTriple() {
  const Target &target = session.target;
  ArrayRef<StringRef> wanted = getBackend(target).architectures;
  if (wanted.empty())
    return session.emitError()
           << "LLVM IR cannot be compiled for Vulkan, whose shaders lack its "
              "pointers; name a Level Zero or an NVIDIA target";
  if (module->getTargetTriple().empty())
    module->setTargetTriple(llvm::Triple(
        wanted.front() +
        (target.api == Api::CUDA ? "-nvidia-cuda" : "-unknown-unknown")));
  const llvm::Triple &triple = module->getTargetTriple();
  const Backend *backend =
      findBackend(llvm::Triple::getArchTypeName(triple.getArch()));
  if (!backend)
    return session.emitError() << "the module is for " << quote(triple.str())
                               << "; it must be for spir64, spirv64 or nvptx64";
  if (backend != &getBackend(target))
    return session.emitError()
           << "the module is for " << triple.getArchName() << ", but "
           << target.name << " needs " << llvm::join(wanted, " or ");
  return success();
}

LogicalResult LLVMInput::read() {
  if (failed(parse()))
    return failure();
  module = parsed.get();
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  bool hasBrokenDebugInfo = false;
  if (llvm::verifyModule(*module, &stream, &hasBrokenDebugInfo))
    return session.emitError() << "the module is not valid LLVM IR: "
                               << StringRef(problems).take_front(1000).rtrim();
  if (hasBrokenDebugInfo)
    llvm::UpgradeDebugInfo(*module);
  return success();
}

Location LLVMInput::locate(const llvm::Function &function,
                           const llvm::Value &part) const {
  MLIRContext *mlir = &session.context;
  Location place = UnknownLoc::get(mlir);
  if (auto [line, column] = places.lookup(&part); line != 0)
    place = FileLineColLoc::get(mlir, session.source.getBufferIdentifier(),
                                line, column);
  return NameLoc::get(StringAttr::get(mlir, getDisplayName(function.getName())),
                      place);
}

void LLVMInput::inheritPlace(const llvm::Value &from, const llvm::Value &to) {
  places.insert({&to, places.lookup(&from)});
}

/// Puts `loc`'s function at a place in the user's source.
static Location moveTo(Location loc, StringRef file, unsigned line,
                       unsigned column) {
  return NameLoc::get(
      cast<NameLoc>(loc).getName(),
      FileLineColLoc::get(loc.getContext(), file, line, column));
}

Location LLVMInput::locate(const llvm::Function &function) const {
  Location loc = locate(function, function);
  const llvm::DISubprogram *source = function.getSubprogram();
  return source ? moveTo(loc, source->getFilename(), source->getLine(), 1)
                : loc;
}

Location LLVMInput::locate(const llvm::Instruction &instruction) const {
  Location loc = locate(*instruction.getFunction(), instruction);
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
