//===- InterfaceTest.cpp - What only a C caller can do --------------------===//
//
// The tests of the Python package cover the rest of the interface.
//
//===----------------------------------------------------------------------===//

#include "gpuatomic-c/Runtime.h"

#include <gmock/gmock.h>

using testing::HasSubstr;

static std::string take(GPUAtomicError *error) {
  std::string message = error ? gpuatomicErrorGetMessage(error) : "";
  gpuatomicErrorDestroy(error);
  return message;
}

TEST(CInterface, AFailedCallLeavesItsResultAlone) {
  GPUAtomicDevice *device = nullptr;
  GPUAtomicBundle *bundle = nullptr;
  EXPECT_THAT(take(gpuatomicDeviceOpen("abacus", &device)),
              HasSubstr("abacus"));
  EXPECT_THAT(take(gpuatomicBundleParse("text", 4, &bundle)),
              HasSubstr("bundle"));
  EXPECT_THAT(
      take(gpuatomicCompileFile("-missing.mlir", "sm_90", nullptr, &bundle)),
      HasSubstr("-missing.mlir"));
  EXPECT_EQ(device, nullptr);
  EXPECT_EQ(bundle, nullptr);
  gpuatomicDeviceDestroy(device);
}

TEST(CInterface, BuffersAndProgramsOutliveTheirDeviceAndBundle) {
  GPUAtomicDevice *device;
  GPUAtomicBundle *bundle;
  GPUAtomicProgram *program;
  GPUAtomicBuffer *buffer;
  const char *flags[] = {"--kernel=neighbours_i8", nullptr};
  ASSERT_EQ(take(gpuatomicDeviceOpen("level-zero", &device)), "");
  ASSERT_EQ(take(gpuatomicCompileFile(
                GPUATOMIC_SOURCE_DIR "/examples/neighbours.mlir",
                gpuatomicDeviceGetTarget(device), flags, &bundle)),
            "");
  ASSERT_EQ(take(gpuatomicProgramLoad(device, bundle, &program)), "");
  EXPECT_THAT(take(gpuatomicBufferAllocate(device, 3, 7, &buffer)),
              HasSubstr("no placement 7"));
  ASSERT_EQ(
      take(gpuatomicBufferAllocate(device, 3, GPUAtomicOnDevice, &buffer)), "");
  gpuatomicDeviceDestroy(device);
  gpuatomicBundleDestroy(bundle);

  int8_t counts[3] = {};
  int64_t size = 3;
  EXPECT_EQ(gpuatomicBufferGetSize(buffer), 4u);
  EXPECT_EQ(take(gpuatomicBufferWrite(buffer, 0, counts, 3)), "");
  GPUAtomicArgument view = gpuatomicMakeView(buffer, GPUAtomicI8, 1, &size);
  GPUAtomicLaunchOptions options = {
      {1, 1, 1}, {10, 1, 1}, nullptr, false, false};
  auto launch = [&] {
    return take(
        gpuatomicProgramLaunch(program, "", &view, 1, &options, nullptr));
  };
  EXPECT_EQ(launch(), "");
  EXPECT_EQ(take(gpuatomicBufferRead(buffer, 0, counts, 3)), "");
  EXPECT_THAT(counts, testing::ElementsAre(4, 3, 3));

  view.type = 99;
  EXPECT_THAT(launch(), HasSubstr("argument 0: there is no type 99"));
  gpuatomicProgramDestroy(program);
  gpuatomicBufferDestroy(buffer);
}
