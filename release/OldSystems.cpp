//===- OldSystems.cpp - What glibc 2.28 and GCC 7's libstdc++ lack --------===//
//
// Debian's static LLVM, and code built with its headers, call a few functions
// that older systems do not have. A portable build links these instead.
//
//===----------------------------------------------------------------------===//

#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <malloc.h>
#include <sstream>
#include <unistd.h>

// The names are not ours to choose.
// NOLINTBEGIN
extern "C" {
/// Only permits shortcuts, so "no" is always right.
char __libc_single_threaded = 0;

uint32_t arc4random() noexcept {
  uint32_t value = 0;
  if (getentropy(&value, sizeof(value)) != 0)
    std::abort();
  return value;
}

/// LLVM reads it for the memory column of its timers, which then stays empty.
struct mallinfo2 mallinfo2() noexcept { return {}; }
}

/// The static copy of `std::exception_ptr` calls this, which is never exported.
namespace __cxxabiv1 {
void __terminate(std::terminate_handler handler) noexcept {
  handler();
  std::abort();
}
} // namespace __cxxabiv1

namespace std {
void __throw_bad_array_new_length() { __throw_bad_alloc(); }

void condition_variable::wait(unique_lock<mutex> &lock) {
  pthread_cond_wait(native_handle(), lock.mutex()->native_handle());
}

template basic_stringstream<char>::basic_stringstream();
/// SPIRV-Tools takes this one from the program: see make_portable.py.
template basic_ostringstream<char>::basic_ostringstream();
} // namespace std
// NOLINTEND
