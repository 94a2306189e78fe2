//===- CUDATest.cpp - Tests of the order of calls into CUDA ---------------===//

#include "../Bundle/SampleBundle.h"
#include "../Support/Matchers.h"
#include "FakeCUDA.h"
#include "gpuatomic/Runtime/Runtime.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::test;
using testing::ElementsAre;

namespace {
class CUDA : public testing::Test {
protected:
  void SetUp() override { cuda.calls.clear(); }
  void TearDown() override {
    device.reset();
    buffer.reset();
    plain.reset();
    withScratch.reset();
    EXPECT_EQ(cuda.liveObjects, 0);
    EXPECT_EQ(cuda.contextDepth, 0);
  }
  Expected<LaunchResult> launchWithScratch() {
    return withScratch->launch("k",
                               {Argument::view(*buffer, Scalar::F32, {8}),
                                Argument::scalar(Scalar::I16, 0)},
                               options);
  }
  void useStream(uintptr_t number) {
    options.stream = reinterpret_cast<void *>(number);
  }

  FakeCUDA &cuda = getFakeCUDA();
  std::shared_ptr<Device> device = valueOf(Device::open("cuda"));
  std::unique_ptr<Buffer> buffer = valueOf(device->allocate(32));
  std::unique_ptr<Program> plain = valueOf(device->load(makeBundle({})));
  std::unique_ptr<Program> withScratch =
      valueOf(device->load(makeSampleBundle()));
  LaunchOptions options;
};
} // namespace

TEST_F(CUDA, AGPUReportsAsItsPreset) {
  EXPECT_EQ(device->getInfo().id, "cuda:0");
  EXPECT_EQ(device->getTarget().name, "sm_120");
  EXPECT_REFUSED(Device::open("CUDA:1"), "the choices are cuda:0");
}

TEST_F(CUDA, AVariantThatNeedsMoreWorkgroupMemoryIsSkipped) {
  Bundle bundle = makeBundle({});
  std::vector<Variant> &variants = bundle.kernels.front().variants;
  variants.insert(variants.begin(), {{}, makeStep("k_large", {})});
  variants.front().step.sharedBytes = 1 << 20;
  std::unique_ptr<Program> program = valueOf(device->load(bundle));
  EXPECT_EQ(valueOf(program->launch("k", {}, options)).variant, "k");
}

TEST_F(CUDA, OnlyALaunchWithNoStreamWaits) {
  EXPECT_ACCEPTED(plain->launch("k", {}, options));
  useStream(0);
  EXPECT_ACCEPTED(plain->launch("k", {}, options));
  EXPECT_THAT(cuda.calls, ElementsAre("k on 0", "wait on 0", "k on 0"));
}

TEST_F(CUDA, ScratchPassesBetweenStreamsByAnEvent) {
  for (uintptr_t stream : {7, 8}) {
    useStream(stream);
    EXPECT_ACCEPTED(launchWithScratch());
  }
  EXPECT_THAT(cuda.calls,
              ElementsAre("clear 16 words on 7", "k on 7", "k_round on 7",
                          "event on 7", "follow event on 8",
                          "clear 16 words on 8", "k on 8", "k_round on 8",
                          "event on 8"));
}

TEST_F(CUDA, AGraphTakesOnlyLaunchesThatNeverWait) {
  useStream(7);
  cuda.isCapturing = true;
  EXPECT_REFUSED(launchWithScratch(), "capturing a graph");
  EXPECT_ACCEPTED(plain->launch("k", {}, options));
  options.timed = true;
  EXPECT_REFUSED(plain->launch("k", {}, options), "a timed launch");
  cuda.isCapturing = false;
  EXPECT_THAT(cuda.calls, ElementsAre("k on 7"));
}

TEST_F(CUDA, TimedWorkQueuesBehindADelay) {
  options.timed = true;
  EXPECT_EQ(valueOf(plain->launch("k", {}, options)).milliseconds, 1.5);
  EXPECT_THAT(cuda.calls, ElementsAre("delay on 0", "event on 0", "k on 0",
                                      "event on 0", "wait for event"));
}

TEST_F(CUDA, CopiesAndFreesWaitForEveryStream) {
  for (Placement placement :
       {Placement::Device, Placement::Shared, Placement::Host}) {
    cuda.calls.clear();
    EXPECT_ACCEPTED(
        valueOf(device->allocate(4, placement))->write(1, "abc", 3));
    EXPECT_THAT(cuda.calls, ElementsAre("wait for all", "copy", "wait for all",
                                        "wait for all"));
  }
}

TEST_F(CUDA, ALateStepsBlockLimitStopsTheWholePlan) {
  options.block = {1024, 1, 1};
  EXPECT_REFUSED(launchWithScratch(), "past the limit of 512");
  EXPECT_THAT(cuda.calls, ElementsAre("event on 0"));
}

TEST_F(CUDA, TheCompilersLogIsInTheError) {
  Bundle bundle = makeBundle({});
  bundle.code += " broken";
  EXPECT_REFUSED(device->load(bundle),
                 "cannot compile the PTX: text (NAME)\nline 1: syntax error");
}
