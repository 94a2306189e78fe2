//===- Workers.cpp - Modules worked on in parallel, with progress ---------===//

#include "Check/Workers.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <mutex>

using namespace llvm;

namespace gpuatomic::check {

void forEachModule(StringRef activity, size_t count, unsigned jobs,
                   function_ref<void(size_t)> work) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  std::mutex mutex;
  size_t done = 0;
  auto showProgress = [&] {
    std::lock_guard lock(mutex);
    ++done;
    // A terminal rewrites one line. A log gets a line for each tenth.
    bool inPlace = errs().is_displayed();
    if (inPlace || done * 10 / count != (done - 1) * 10 / count)
      errs() << formatv(
                    "{0}: {1} of {2} modules, {3:f1} s{4}", activity, done,
                    count,
                    std::chrono::duration<double>(Clock::now() - start).count(),
                    inPlace && done != count ? '\r' : '\n')
                    .str();
  };

  DefaultThreadPool pool(hardware_concurrency(jobs));
  for (size_t module = 0; module < count; ++module)
    pool.async([&, module] {
      work(module);
      showProgress();
    });
  pool.wait();
}

} // namespace gpuatomic::check
