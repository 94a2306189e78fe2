//===- FakeCUDA.cpp - A stand-in for NVIDIA's driver library --------------===//

#include "FakeCUDA.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <set>

static gpuatomic::test::FakeCUDA state;
gpuatomic::test::FakeCUDA &gpuatomic::test::getFakeCUDA() { return state; }

static int needContext() {
  constexpr int invalidContext = 201;
  return state.contextDepth > 0 ? 0 : invalidContext;
}

static int note(const std::string &call) {
  state.calls.push_back(call);
  return needContext();
}

static int note(const std::string &call, uintptr_t stream) {
  return note(call + " on " + std::to_string(stream));
}

static int create(void **object, size_t bytes = 1) {
  *object = malloc(bytes);
  ++state.liveObjects;
  return needContext();
}

static int destroy(void *object) {
  if (needContext() == 0) {
    free(object);
    --state.liveObjects;
  }
  return needContext();
}

template <typename T, typename U>
static int give(T *result, U value) {
  *result = value;
  return 0;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int cuInit(unsigned) { return 0; }
int cuGetErrorName(int, const char **name) { return give(name, "NAME"); }
int cuGetErrorString(int, const char **text) { return give(text, "text"); }
int cuDeviceGetCount(int *count) { return give(count, 1); }
int cuDeviceGet(int *device, int ordinal) { return give(device, ordinal); }
int cuDeviceGetName(char *name, int, int) { return give(name, 'G'); }
int cuDeviceTotalMem_v2(size_t *bytes, int) { return give(bytes, 1 << 20); }
int cuDeviceGetAttribute(int *value, int attribute, int) {
  constexpr int major = 75, minor = 76;
  return give(value, attribute == major ? 12 : attribute == minor ? 0 : 1024);
}

int cuDevicePrimaryCtxRetain(void **context, int) {
  ++state.liveObjects;
  return give(context, &state);
}
int cuDevicePrimaryCtxRelease_v2(int) {
  return give(&state.liveObjects, state.liveObjects - 1);
}
int cuCtxPushCurrent_v2(void *) {
  return give(&state.contextDepth, state.contextDepth + 1);
}
int cuCtxPopCurrent_v2(void **) {
  return give(&state.contextDepth, state.contextDepth - 1);
}
int cuCtxSynchronize() { return note("wait for all"); }

int cuMemAlloc_v2(void **memory, size_t bytes) { return create(memory, bytes); }
int cuMemAllocManaged(void **memory, size_t bytes, unsigned) {
  return create(memory, bytes);
}
int cuMemHostAlloc(void **memory, size_t bytes, unsigned) {
  return create(memory, bytes);
}
int cuMemHostGetDevicePointer_v2(void **address, void *memory, unsigned) {
  return give(address, memory);
}
int cuMemFree_v2(void *memory) { return destroy(memory); }
int cuMemFreeHost(void *memory) { return destroy(memory); }
int cuMemcpy(void *to, const void *from, size_t bytes) {
  memcpy(to, from, bytes);
  return note("copy");
}
int cuMemsetD32Async(void *, unsigned, size_t words, uintptr_t stream) {
  return note("clear " + std::to_string(words) + " words", stream);
}

int cuModuleLoadDataEx(void **module, const char *code, unsigned, int *,
                       void **values) {
  constexpr int invalidPTX = 218;
  if (!strstr(code, "broken"))
    return create(module);
  strncpy(static_cast<char *>(values[0]), "line 1: syntax error",
          reinterpret_cast<size_t>(values[1]));
  return invalidPTX;
}
int cuModuleUnload(void *module) { return destroy(module); }
int cuModuleGetFunction(const void **function, void *, const char *name) {
  static auto &names = *new std::set<std::string>;
  return give(function, names.insert(name).first->c_str());
}
int cuFuncGetAttribute(int *maxThreads, int, const char *function) {
  return give(maxThreads, strcmp(function, "k_round") == 0 ? 512 : 1024);
}
int cuFuncSetAttribute(const char *, int, int) { return 0; }
int cuLaunchKernel(const char *function, unsigned, unsigned, unsigned, unsigned,
                   unsigned, unsigned, unsigned, uintptr_t stream, void **,
                   void **) {
  return note(function, stream);
}

int cuStreamIsCapturing(uintptr_t, int *status) {
  *status = state.isCapturing;
  return needContext();
}
int cuStreamSynchronize(uintptr_t stream) { return note("wait", stream); }
int cuStreamWaitEvent(uintptr_t stream, void *, unsigned) {
  return note("follow event", stream);
}
int cuEventCreate(void **event, unsigned) { return create(event); }
int cuEventDestroy_v2(void *event) { return destroy(event); }
int cuEventRecord(void *, uintptr_t stream) { return note("event", stream); }
int cuEventSynchronize(void *) { return note("wait for event"); }
int cuEventElapsedTime(float *time, void *, void *) { return give(time, 1.5F); }
}
// NOLINTEND(readability-identifier-naming)
