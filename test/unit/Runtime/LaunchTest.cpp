//===- LaunchTest.cpp - Tests of argument checks and launch plans ---------===//

#include "../Bundle/SampleBundle.h"
#include "../Support/Matchers.h"
#include "RecordingDriver.h"

#include <thread>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::test;
using testing::ElementsAre;
using testing::IsEmpty;

static constexpr int64_t any = Parameter::dynamic;

namespace {
class Launch : public testing::Test {
protected:
  Expected<LaunchResult> launch(Bundle bundle, ArrayRef<Argument> arguments) {
    program = valueOf(device->load(std::move(bundle)));
    return program->launch("k", arguments, options);
  }
  Expected<LaunchResult> pass(Parameter parameter, const Argument &argument) {
    return launch(makeBundle({std::move(parameter)}), argument);
  }
  Expected<LaunchResult> launchSample(int64_t cells, uint64_t value = 0) {
    return launch(makeSampleBundle(),
                  {view({cells}), Argument::scalar(Scalar::I16, value)});
  }
  Argument view(ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides = {},
                uint64_t offset = 0, Scalar type = Scalar::F32) {
    Argument argument = Argument::view(memory, type, sizes, offset);
    if (!strides.empty())
      argument.strides.assign(strides);
    return argument;
  }

  std::shared_ptr<RecordingDriver> driver = std::make_shared<RecordingDriver>();
  std::shared_ptr<Device> device =
      valueOf(gpuatomic::detail::makeDevice(driver, {"cuda:0", "paper", true}));
  std::unique_ptr<Program> program;
  PaperBuffer memory{4096, 1024};
  LaunchOptions options;
};
} // namespace

TEST_F(Launch, RefusesTheWrongCountTypeOrShape) {
  Parameter matrix = memref(Scalar::F32, {any, 4});
  EXPECT_REFUSED(launch(makeBundle({matrix}), {}),
                 "expected 1 argument (memref<?x4xf32>), but got 0");
  EXPECT_REFUSED(pass(matrix, Argument::scalar(Scalar::F32, 0)),
                 "but got a scalar f32");
  EXPECT_REFUSED(pass(matrix, view({2, 4}, {}, 0, Scalar::I32)),
                 "argument 0: wrong element type");
  EXPECT_REFUSED(pass(matrix, view({8})), "wrong rank");
  EXPECT_REFUSED(pass(matrix, view({2, 3})), "wrong shape");
  EXPECT_REFUSED(pass(matrix, view({-1, 4})), "negative size");
  EXPECT_REFUSED(pass(matrix, view({2, 4}, {1})), "2 sizes, but 1 stride");
  EXPECT_REFUSED(pass(scalar(Scalar::I64), Argument::scalar(Scalar::I32, 0)),
                 "expected a scalar i64");
  EXPECT_THAT(driver->log, IsEmpty());
}

TEST_F(Launch, StridesMatterOnlyWhereTheyAreUsed) {
  Parameter dense = memref(Scalar::F32, {any, any});
  EXPECT_REFUSED(pass(dense, view({2, 4}, {1, 2})), "dimension 0 has stride 1");
  EXPECT_ACCEPTED(pass(dense, view({1, 4}, {99, 1})));
  EXPECT_ACCEPTED(pass(dense, view({0, 4}, {7, 7})));
  Parameter strided = memref(Scalar::F32, {any, any}, {any, 2});
  EXPECT_ACCEPTED(pass(strided, view({2, 4}, {9, 2})));
  EXPECT_REFUSED(pass(strided, view({2, 4})), "the kernel's layout has 2");
}

TEST_F(Launch, AViewStaysInsideItsAllocation) {
  Parameter strided = memref(Scalar::F32, {any}, {any});
  EXPECT_ACCEPTED(pass(strided, view({256})));
  EXPECT_REFUSED(pass(strided, view({256}, {}, 4)), "outside its allocation");
  EXPECT_ACCEPTED(pass(strided, view({3}, {-1}, 8)));
  EXPECT_REFUSED(pass(strided, view({4}, {-1}, 8)), "outside its allocation");
  EXPECT_REFUSED(pass(strided, view({5}, {int64_t(1) << 62})),
                 "outside its allocation");
  EXPECT_REFUSED(pass(strided, view({2}, {INT64_MIN})),
                 "outside its allocation");
  EXPECT_REFUSED(pass(strided, view({1}, {}, 2)), "misaligned");
}

TEST_F(Launch, MaskedWordsNeedPadding) {
  Parameter halves = memref(Scalar::F16, {any});
  halves.needsWholeWords = true;
  Argument argument = view({8}, {}, 2, Scalar::F16);
  argument.allocationEnd = argument.allocationBegin + 20;
  EXPECT_ACCEPTED(pass(halves, argument));
  argument.allocationEnd -= 2;
  EXPECT_REFUSED(pass(halves, argument), "pad it to a multiple of 4");
  argument.allocationEnd += 2;
  argument.allocationBegin += 2;
  EXPECT_REFUSED(pass(halves, argument), "align the allocation");
}

TEST_F(Launch, APointerTakesAnyBufferAndAScalarIsCutToItsType) {
  Parameter pointer{Parameter::Kind::Pointer, Scalar::I64, {}, {}};
  EXPECT_ACCEPTED(launch(
      makeBundle({pointer, scalar(Scalar::I8)}, {"(address 0)", "(value 1)"}),
      {view({2, 3}, {}, 8), Argument::scalar(Scalar::I8, -1)}));
  EXPECT_THAT(driver->log, ElementsAre("k<1> 4104 255"));
}

TEST_F(Launch, AnEmptyViewPointsIntoItsAllocation) {
  EXPECT_ACCEPTED(
      launch(makeBundle({memref(Scalar::F32, {any})}, {"(address 0)"}),
             {view({0}, {}, 1024)}));
  EXPECT_THAT(driver->log, ElementsAre("k<1> 4096"));
}

TEST_F(Launch, AloneSeesEveryOverlap) {
  Parameter strided = memref(Scalar::F32, {any, any}, {any, any});
  Bundle bundle = makeBundle({strided, strided}, {"(alone 0)", "(alone 1)"});
  EXPECT_ACCEPTED(launch(bundle, {view({2, 2}), view({2, 2}, {1, 2}, 16)}));
  EXPECT_ACCEPTED(launch(bundle, {view({2, 2}), view({2, 2}, {}, 12)}));
  EXPECT_ACCEPTED(launch(bundle, {view({2, 2}), view({2, 2}, {1, 1}, 16)}));
  EXPECT_ACCEPTED(launch(bundle, {view({2, 2}), view({0, 2}, {}, 4)}));
  EXPECT_THAT(driver->log,
              ElementsAre("k<1> 1 1", "k<1> 0 0", "k<1> 1 0", "k<1> 1 1"));
}

TEST_F(Launch, EachPassStartsFromClearScratch) {
  EXPECT_EQ(valueOf(launchSample(150)).variant, "k");
  EXPECT_THAT(driver->log,
              ElementsAre("clear 800", "k<1> 1000000 0",
                          "k_round<1> 4096 1000000", "clear 800",
                          "k<1> 1000000 1", "k_round<1> 4096 1000000"));
}

TEST_F(Launch, ScratchThatIsLeftZeroIsClearedOnce) {
  Bundle dirtying = makeBundle({}, {}), tidy = dirtying;
  dirtying.kernels[0].scratch = {{Scalar::I64, 50}};
  tidy.kernels[0].scratch = {{Scalar::I32, 3}, {Scalar::I64, 40, true}};
  tidy.kernels[0].passes = 2;
  for (const Bundle &bundle : {tidy, tidy, dirtying, tidy})
    EXPECT_ACCEPTED(launch(bundle, {}));
  llvm::erase(driver->log, "k<1>");
  EXPECT_THAT(driver->log,
              ElementsAre("clear 576", "clear 12", "clear 12", "clear 12",
                          "clear 12", "clear 400", "clear 12"));
}

TEST_F(Launch, ScratchIsReusedUntilItIsTooSmall) {
  for (int64_t cells : {50, 20, 50, 60, 50})
    EXPECT_ACCEPTED(launchSample(cells));
  EXPECT_EQ(driver->allocations, 2U);
}

TEST_F(Launch, ThreadsTakeTurnsWithScratch) {
  program = valueOf(device->load(makeSampleBundle()));
  auto work = [&](int64_t cells) {
    for (int i = 0; i < 500; ++i)
      EXPECT_ACCEPTED(program->launch(
          "", {view({cells}), Argument::scalar(Scalar::I16, 0)}, options));
  };
  std::thread other(work, 10);
  work(90);
  other.join();
  ASSERT_EQ(driver->log.size(), 3000U);
  for (size_t i = 0; i < driver->log.size(); i += 3)
    EXPECT_THAT(driver->log[i], testing::StartsWith("clear"));
}

TEST_F(Launch, ARefusalComesBeforeAnyCommand) {
  EXPECT_REFUSED(launchSample(8, 101), "the scalar is over 100");
  driver->isFull = true;
  EXPECT_REFUSED(launchSample(8), "scratch memory: out of device memory");
  driver->isFull = false;
  // The first step fits the device's grid, and the last does not.
  options.grid = {1001, 1, 1};
  EXPECT_REFUSED(launchSample(4),
                 "grid size 1001 along x is past the device's limit");

  Bundle greedy = makeBundle({});
  greedy.kernels[0].scratch = {{Scalar::I32, 100}, {Scalar::I32, 101}};
  EXPECT_REFUSED(launch(greedy, {}), "needs 804 bytes of scratch memory");
  EXPECT_THAT(driver->log, IsEmpty());
}

TEST_F(Launch, TheEnvironmentSetsTheScratchLimit) {
  setenv("GPUATOMIC_SCRATCH_LIMIT", "lots", 1);
  EXPECT_REFUSED(gpuatomic::detail::makeDevice(driver, {}), "number of bytes");
  setenv("GPUATOMIC_SCRATCH_LIMIT", "2k", 1);
  device = valueOf(gpuatomic::detail::makeDevice(driver, {}));
  unsetenv("GPUATOMIC_SCRATCH_LIMIT");
  EXPECT_ACCEPTED(launch(makeBundle({}, {"(scratch_limit)"}), {}));
  EXPECT_THAT(driver->log, ElementsAre("k<1> 2048"));
}

TEST_F(Launch, TheUsersGridIsLogical) {
  Bundle bundle = makeBundle({});
  bundle.kernels[0].variants[0].step.grid = {expr("(units)"), 1, 1};
  options.grid = {5000, 5000, 1};
  EXPECT_ACCEPTED(launch(bundle, {}));
  options.grid = {5000, 0, 1};
  EXPECT_EQ(valueOf(launch(bundle, {})).variant, "");
  options.grid = {1U << 31, 1, 1};
  EXPECT_REFUSED(launch(bundle, {}), "past the limit of 2147483647");
  options.grid = {1 << 30, 1 << 30, 1 << 30};
  EXPECT_REFUSED(launch(bundle, {}), "2^42 threads");
  EXPECT_THAT(driver->log, ElementsAre("k<6>"));
}

TEST_F(Launch, ABlockFitsTheDevice) {
  options.block = {64, 32, 1};
  EXPECT_REFUSED(launch(makeBundle({}), {}), "a block of 2048 threads");
  options.block = {1, 1, 65};
  EXPECT_REFUSED(launch(makeBundle({}), {}), "block size 65 along z");
  options.block = {1, 0, 1};
  EXPECT_REFUSED(launch(makeBundle({}), {}), "a block size is 0");
}

TEST_F(Launch, AllocationsArePaddedAndBounded) {
  EXPECT_EQ(valueOf(device->allocate(0))->getSize(), 4U);
  std::unique_ptr<Buffer> buffer = valueOf(device->allocate(18));
  EXPECT_EQ(buffer->getSize(), 20U);
  char bytes[2] = {};
  EXPECT_ACCEPTED(buffer->read(18, bytes, 2));
  EXPECT_REFUSED(buffer->write(19, bytes, 2), "outside a buffer of 20 bytes");
  EXPECT_REFUSED(buffer->read(UINT64_MAX, bytes, 2), "outside a buffer");
  EXPECT_REFUSED(device->allocate(UINT64_MAX), "the limit on cuda:0");
}

TEST_F(Launch, ABundleForAnotherDeviceIsRefused) {
  driver->target = getCUDATarget(80);
  EXPECT_REFUSED(device->load(makeBundle({})),
                 "lacks: sm_90; the atomic add.f16x4.global");
  driver->target = valueOf(getPreset("vulkan"));
  EXPECT_REFUSED(device->load(makeBundle({})), "compiled for a cuda device");
}
