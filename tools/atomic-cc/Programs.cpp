//===- Programs.cpp - Running the user's programs -------------------------===//

#include "Programs.h"

#include "Support/Error.h"
#include "Support/Input.h"
#include "Support/Output.h"
#include "Support/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

#include <unistd.h>

using namespace llvm;
using namespace gpuatomic;

static Error explainFailure(StringRef program, std::error_code code) {
  return makeError("cannot run " + quote(program) + ": " + code.message());
}

Expected<std::string> cc::capture(const Command &command, StringRef input) {
  ErrorOr<std::string> program = sys::findProgramByName(command.front());
  if (!program)
    return explainFailure(command.front(), program.getError());
  SmallString<128> paths[2];
  FileRemover removers[2];
  for (auto [path, remover] : zip(paths, removers)) {
    if (auto code = sys::fs::createTemporaryFile("atomic-cc", "", path))
      return explainFailure(*program, code);
    remover.setFile(path);
  }
  if (Error error = writeFile(paths[0], input))
    return error;
  std::string why;
  if (sys::ExecuteAndWait(*program, to_vector_of<StringRef>(command),
                          std::nullopt, {paths[0], paths[1], std::nullopt}, 0,
                          0, &why) != 0)
    return makeError(quote(*program) + " failed" + (why.empty() ? "" : ": ") +
                     why);
  return readFile(paths[1]);
}

Error cc::replaceProcess(const Command &command) {
  std::vector<char *> argv;
  for (const std::string &word : command)
    argv.push_back(const_cast<char *>(word.c_str()));
  argv.push_back(nullptr);
  execvp(argv.front(), argv.data());
  return explainFailure(command.front(), errnoAsErrorCode());
}
