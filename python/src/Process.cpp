//===- Process.cpp - Surviving fork and the interpreter's exit ------------===//

#include "Process.h"

#include <atomic>
#include <chrono>
#include <pthread.h>
#include <thread>
#include <unistd.h>

using namespace gpuatomic::python;
using namespace std::chrono_literals;

static std::atomic<int> threadsInDriver = 0;
static std::atomic<bool> hasEnteredDriver = false;
static std::atomic<bool> isForked = false;

/// Runs when no other thread can take the GIL, and so none can start a call.
static void waitForDrivers() {
  // A kernel that never ends must not keep the process alive.
  auto deadline = std::chrono::steady_clock::now() + 30s;
  while (threadsInDriver > 0 && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(1ms);
}

static void noteFork() {
  isForked = hasEnteredDriver.load();
  threadsInDriver = 0;
}

void gpuatomic::python::watchProcess() {
  Py_AtExit(waitForDrivers);
  pthread_atfork(nullptr, nullptr, noteFork);
}

bool gpuatomic::python::isForkedFromDriver() { return isForked; }

ReleasedGIL::ReleasedGIL(bool entersDriver) : entersDriver(entersDriver) {
  if (entersDriver) {
    hasEnteredDriver = true;
    ++threadsInDriver;
  }
  state = PyEval_SaveThread();
}

ReleasedGIL::~ReleasedGIL() {
  if (entersDriver)
    --threadsInDriver;
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // Before 3.14, Python ends a daemon thread here by pthread_exit, whose
    // unwinding would abort the process. Later releases also let it sleep.
    while (true)
      pause();
  }
}
