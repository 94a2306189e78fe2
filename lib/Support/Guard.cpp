//===- Guard.cpp - An exit status of 0 or 1, whatever happens -------------===//

#include "Support/Guard.h"

#include "Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace gpuatomic;

namespace {
/// What the child leaves for its parent, in memory that they share.
struct Progress {
  bool finished;
  bool outOfMemory;
  int status;
  char activity[512];
};
} // namespace

static Progress *progress = nullptr;
static volatile sig_atomic_t child = 0;
static constexpr int stopSignals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

int gpuatomic::reportError(StringRef tool, Error error) {
  if (!error)
    return 0;
  WithColor::error(errs(), tool) << toString(std::move(error)) << "\n";
  return 1;
}

void gpuatomic::setActivity(const Twine &activity) {
  if (progress)
    snprintf(progress->activity, sizeof(progress->activity), "%s",
             activity.str().c_str());
}

static int runBody(StringRef tool, function_ref<int()> body) {
  int status = body() == 0 ? 0 : 1;
  outs().flush();
  if (std::error_code code = outs().error()) {
    outs().clear_error();
    return reportError(
        tool, makeError("cannot write standard output: " + code.message()));
  }
  return status;
}

static void exitOnFailedAllocation() {
  progress->outOfMemory = true;
  sys::RunInterruptHandlers();
  std::_Exit(1);
}

static void forwardStopSignals() {
  for (int number : stopSignals)
    if (signal(number, [](int received) { kill(child, received); }) == SIG_IGN)
      signal(number, SIG_IGN);
}

static int judge(StringRef tool, int waitStatus) {
  StringRef activity = progress->activity;
  auto fail = [&](const Twine &cause) {
    return reportError(
        tool,
        makeError(cause + (activity.empty() ? "" : " while ") + activity));
  };
  if (progress->outOfMemory)
    return fail("out of host memory");
  bool exited = WIFEXITED(waitStatus);
  if (exited && (progress->finished || activity.empty()))
    return WEXITSTATUS(waitStatus) == 0 ? 0 : 1;
  // The work is complete even if a driver fails while it is unloaded.
  if (progress->finished)
    return progress->status;
  if (exited)
    return fail("a library ended the process");
  if (is_contained(stopSignals, WTERMSIG(waitStatus)))
    return reportError(tool, makeError("interrupted"));
  return fail(Twine("stopped by a signal (") + strsignal(WTERMSIG(waitStatus)) +
              ")");
}

int gpuatomic::runGuarded(StringRef tool, function_ref<int()> body) {
  // A closed pipe and a file past its limit are then errors from `write`.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  if (getenv("GPUATOMIC_NO_GUARD"))
    return runBody(tool, body);

  auto cannotStart = [&] {
    return reportError(tool, makeError("cannot start: " + sys::StrError()));
  };
  void *page = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED)
    return cannotStart();
  progress = new (page) Progress();
  // An inherited SIG_IGN would discard the child's status.
  signal(SIGCHLD, SIG_DFL);
  outs().flush();
  child = fork();
  if (child < 0)
    return cannotStart();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::set_new_handler(exitOnFailedAllocation);
    progress->status = runBody(tool, body);
    progress->finished = true;
    std::exit(progress->status);
  }

  forwardStopSignals();
  int waitStatus = 0;
  if (sys::RetryAfterSignal(-1, waitpid, child, &waitStatus, 0) < 0)
    return cannotStart();
  return judge(tool, waitStatus);
}
