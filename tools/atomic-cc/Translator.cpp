//===- Translator.cpp - A step in front of icpx's translator --------------===//

#include "Translator.h"

#include "Support/Error.h"
#include "Support/Input.h"
#include "gpuatomic-c/LLVM.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace gpuatomic;

Expected<std::string> cc::transform(StringRef module) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  SmallVector<const char *> flags;
  cl::TokenizeGNUCommandLine(sys::Process::GetEnv(flagsVariable).value_or(""),
                             saver, flags);
  flags.push_back(nullptr);
  std::unique_ptr<const GPUAtomicTransformResult,
                  decltype(&gpuatomicTransformResultDestroy)>
      result(
          gpuatomicTransformModule(module.data(), module.size(), flags.data()),
          gpuatomicTransformResultDestroy);
  if (!result->module)
    return makeError(StringRef(result->log).rtrim());
  errs() << result->log;
  return std::string(result->module, result->size);
}

Error cc::translate(Command command) {
  command.front() = sys::Process::GetEnv(translatorVariable).value_or("");
  if (command.front().empty())
    return makeError("this is a step of 'atomic-cc icpx', and not llvm-spirv");
  if (command.size() < 2 || !StringRef(command.back()).ends_with(".bc"))
    return replaceProcess(command);
  Expected<std::string> module = readFile(command.back());
  if (!module)
    return module.takeError();
  // SYCL's atomics are calls, so a module with none lacks the word.
  if (!StringRef(*module).contains_insensitive("atomic"))
    return replaceProcess(command);
  Expected<std::string> text = transform(*module);
  if (!text)
    return text.takeError();

  // The translator takes only bitcode, which its own linker can write.
  SmallString<128> linker = sys::path::parent_path(command.front());
  sys::path::append(linker, "llvm-link");
  Expected<std::string> bitcode =
      capture({linker.str().str(), "-", "-f", "-o", "-"}, *text);
  if (!bitcode)
    return bitcode.takeError();
  command.back() = "-";
  return capture(command, *bitcode).takeError();
}
