//===- Process.h - Surviving fork and the interpreter's exit ----*- C++ -*-===//

#ifndef GPUATOMIC_PYTHON_PROCESS_H
#define GPUATOMIC_PYTHON_PROCESS_H

#include <Python.h>

namespace gpuatomic::python {

/// Registers the handlers for fork and exit that the rest of this file needs.
void watchProcess();

/// Tells whether this process was forked from one that had entered a driver.
bool isForkedFromDriver();

/// Lets other Python threads run. If the interpreter exits meanwhile, as it may
/// under a daemon thread, the destructor never returns.
class ReleasedGIL {
public:
  /// The exit waits for a thread that `entersDriver`, so that the driver's
  /// static objects are not destroyed under it.
  explicit ReleasedGIL(bool entersDriver);
  ReleasedGIL(const ReleasedGIL &) = delete;
  ReleasedGIL &operator=(const ReleasedGIL &) = delete;
  ~ReleasedGIL();

private:
  bool entersDriver;
  PyThreadState *state;
};

} // namespace gpuatomic::python

#endif // GPUATOMIC_PYTHON_PROCESS_H
