//===- RunCompiler.cpp - Calling the compiler from another tool -----------===//

#include "Support/RunCompiler.h"

#include "Support/Error.h"
#include "Support/OwnFolder.h"
#include "Support/Text.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <array>
#include <optional>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace gpuatomic;

namespace {
/// Standard input, output and error as files in memory. Unlike pipes they
/// cannot fill up, and unlike temporary files they leave nothing behind.
class Streams {
public:
  Streams() {
    for (int &file : files)
      file = memfd_create("atomic-compile", MFD_CLOEXEC);
  }
  Streams(const Streams &) = delete;
  Streams &operator=(const Streams &) = delete;
  ~Streams() {
    for (int file : files)
      close(file);
  }

  Error setInput(StringRef input) {
    if (is_contained(files, -1))
      return errorCodeToError(errnoAsErrorCode());
    for (size_t done = 0; done < input.size();) {
      ssize_t count = pwrite(files[STDIN_FILENO], input.data() + done,
                             input.size() - done, done);
      if (count < 0)
        return errorCodeToError(errnoAsErrorCode());
      done += count;
    }
    return Error::success();
  }

  void connect(posix_spawn_file_actions_t &actions) const {
    for (auto [stream, file] : enumerate(files))
      posix_spawn_file_actions_adddup2(&actions, file, stream);
  }

  Error read(int stream, std::string &contents) const {
    auto buffer = MemoryBuffer::getOpenFile(files[stream], "", /*FileSize=*/-1);
    if (!buffer)
      return errorCodeToError(buffer.getError());
    contents = (*buffer)->getBuffer().str();
    return Error::success();
  }

private:
  std::array<int, 3> files;
};
} // namespace

std::string gpuatomic::findCompiler() {
  const char *chosen = getenv("GPUATOMIC_COMPILER");
  if (chosen && *chosen)
    return chosen;
  std::string own = findOwnFolder();
  if (sys::path::filename(own) == "lib")
    return (sys::path::parent_path(own) + "/bin/atomic-compile").str();
  return own + "/atomic-compile";
}

/// Returns the status as `waitpid` gives it. There is none if this process
/// ignores SIGCHLD, or if another part of it collects every child.
static Expected<std::optional<int>> spawnAndWait(std::vector<std::string> words,
                                                 const Streams &streams) {
  std::vector<char *> argv;
  for (std::string &word : words)
    argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  scope_exit destroy([&] { posix_spawn_file_actions_destroy(&actions); });
  streams.connect(actions);
  pid_t process;
  if (int code = posix_spawn(&process, argv[0], &actions, nullptr, argv.data(),
                             environ))
    return makeError(sys::StrError(code));
  int status = 0;
  if (sys::RetryAfterSignal(-1, waitpid, process, &status, 0) >= 0)
    return status;
  // Even then the call returns only when the child has ended.
  if (errno == ECHILD)
    return std::nullopt;
  return errorCodeToError(errnoAsErrorCode());
}

static Expected<CompilerResult> run(std::vector<std::string> words,
                                    StringRef input) {
  Streams streams;
  if (Error error = streams.setInput(input))
    return error;
  std::optional<int> status;
  if (Error error = spawnAndWait(std::move(words), streams).moveInto(status))
    return error;
  CompilerResult result;
  if (Error error = joinErrors(streams.read(STDOUT_FILENO, result.output),
                               streams.read(STDERR_FILENO, result.diagnostics)))
    return error;
  if (!status) {
    // The compiler writes its output last, and only if all went well.
    result.succeeded = !result.output.empty();
    return result;
  }
  if (!WIFEXITED(*status) || WEXITSTATUS(*status) > 1)
    return makeError(
        StringRef("it ended abnormally\n" + result.diagnostics).rtrim());
  result.succeeded = WEXITSTATUS(*status) == 0;
  return result;
}

Expected<CompilerResult> gpuatomic::runCompiler(ArrayRef<std::string> arguments,
                                                StringRef input) {
  std::string compiler = findCompiler();
  if (!sys::fs::exists(compiler))
    return makeError("source files need the compiler, but " + quote(compiler) +
                     " does not exist; set GPUATOMIC_COMPILER to the path of "
                     "atomic-compile");
  std::vector<std::string> words = {compiler, "-o", "-"};
  append_range(words, arguments);
  Expected<CompilerResult> result = run(std::move(words), input);
  if (!result)
    return addContext("cannot run " + quote(compiler), result.takeError());
  return result;
}
