//===- Image.cpp - Changed copies of shared libraries ---------------------===//

#include "Runtime/Discovery/Image.h"

#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

void *gpuatomic::detail::openCopy(StringRef path,
                                  const MemoryBuffer &contents) {
  int copy = memfd_create(sys::path::filename(path).str().c_str(), MFD_CLOEXEC);
  if (copy < 0)
    return nullptr;
  raw_fd_ostream stream(copy, /*shouldClose=*/false, /*unbuffered=*/true);
  stream.write(contents.getBufferStart(), contents.getBufferSize());
  bool isWritten = !stream.has_error();
  stream.clear_error();

  // The descriptor stays open: the dynamic linker knows the copy by this name,
  // which must not come to mean another file.
  std::string name = "/proc/self/fd/" + std::to_string(copy);
  void *handle =
      isWritten ? dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (!handle)
    close(copy);
  return handle;
}
