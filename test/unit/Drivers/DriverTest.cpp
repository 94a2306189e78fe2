//===- DriverTest.cpp - What every driver owes the runtime ----------------===//
//
// The modules are assembled by hand, so these tests need no compiler.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Driver.h"
#include "Runtime/Timer.h"
#include "llvm/Support/MemoryBuffer.h"

#include <chrono>
#include <gmock/gmock.h>
#include <numeric>
#include <spirv-tools/libspirv.h>
#include <thread>

using namespace gpuatomic;
using namespace gpuatomic::detail;
using llvm::cantFail;
using testing::ElementsAre;
using testing::HasSubstr;

static std::string assemble(const char *file, spv_target_env environment) {
  auto text = llvm::MemoryBuffer::getFile(
      llvm::Twine(GPUATOMIC_SOURCE_DIR "/test/unit/Drivers/") + file);
  spv_context context = spvContextCreate(environment);
  spv_binary binary = nullptr;
  std::string code;
  if (text && spvTextToBinary(context, (*text)->getBufferStart(),
                              (*text)->getBufferSize(), &binary,
                              nullptr) == SPV_SUCCESS)
    code.assign(reinterpret_cast<char *>(binary->code), 4 * binary->wordCount);
  spvBinaryDestroy(binary);
  spvContextDestroy(context);
  return code;
}

namespace {
class DriverTest : public testing::TestWithParam<Api> {
protected:
  void SetUp() override {
    bool isVulkan = GetParam() == Api::Vulkan;
    ASSERT_EQ(toString((isVulkan ? openVulkanDevice(0) : openLevelZeroDevice(0))
                           .moveInto(driver)),
              "");
    bundle.target.argumentBytes = 8;
    // With a choice of variants, Level Zero builds entry points on demand.
    bundle.kernels.emplace_back().variants = {{{}, countStep},
                                              {{}, tripleStep}};
    bundle.code = isVulkan ? assemble("shader.spvasm", SPV_ENV_VULKAN_1_2)
                           : assemble("kernel.spvasm", SPV_ENV_UNIVERSAL_1_2);
    ASSERT_EQ(toString(driver->build(bundle).moveInto(module)), "");
  }

  std::unique_ptr<Buffer> upload(const std::vector<uint32_t> &cells,
                                 Placement placement = Placement::Device) {
    auto buffer = cantFail(driver->allocate(4 * cells.size(), placement));
    cantFail(buffer->write(0, cells.data(), buffer->getSize()));
    return buffer;
  }

  static std::vector<uint32_t> download(Buffer &buffer) {
    std::vector<uint32_t> cells(buffer.getSize() / 4);
    cantFail(buffer.read(0, cells.data(), buffer.getSize()));
    return cells;
  }

  Dispatch count(uint64_t cell, uint16_t amount, std::array<uint32_t, 3> grid,
                 std::array<uint32_t, 3> block) {
    return {module.get(), &countStep, grid, block, {cell, amount}};
  }

  Dispatch triple(uint64_t cell) {
    return {module.get(), &tripleStep, {1, 1, 1}, {1, 1, 1}, {cell}};
  }

  std::string run(llvm::ArrayRef<Command> commands) {
    return toString(driver->run(commands, {}).takeError());
  }

  Step countStep{"count", {}, {}, {{true, 8, {}}, {false, 2, {}}}};
  Step tripleStep{"triple", {}, {}, {{true, 8, {}}}};
  Bundle bundle;
  std::shared_ptr<Driver> driver;
  std::unique_ptr<Module> module;
};
} // namespace

INSTANTIATE_TEST_SUITE_P(, DriverTest,
                         testing::Values(Api::LevelZero, Api::Vulkan),
                         [](const testing::TestParamInfo<Api> &info) {
                           return info.param == Api::Vulkan ? "Vulkan"
                                                            : "LevelZero";
                         });

TEST_P(DriverTest, EachCommandSeesThoseBeforeIt) {
  auto buffer = upload({9, 9, 9, 9});
  uint64_t cell = buffer->getAddress() + 4;
  EXPECT_EQ(run({Clear{buffer.get(), 12}, count(cell, 5, {2, 3, 2}, {4, 2, 3}),
                 triple(cell), count(cell, 1, {1, 1, 1}, {7, 1, 1})}),
            "");
  EXPECT_THAT(download(*buffer), ElementsAre(0, 5 * 12 * 24 * 3 + 7, 0, 9));
}

TEST_P(DriverTest, AtomicsWorkInEveryPlacement) {
  for (Placement placement :
       {Placement::Device, Placement::Shared, Placement::Host}) {
    auto buffer = upload({0}, placement);
    EXPECT_EQ(buffer->getAddress() % 16, 0u);
    EXPECT_EQ(run({count(buffer->getAddress(), 1, {16, 1, 1}, {64, 1, 1})}),
              "");
    EXPECT_THAT(download(*buffer), ElementsAre(1024));
  }
}

TEST_P(DriverTest, CopiesMoreThanTheStagingBufferHoldsAtOddOffsets) {
  std::vector<uint32_t> cells((5 << 20) + 3);
  std::iota(cells.begin(), cells.end(), 0);
  auto buffer = upload(cells);
  const uint8_t patch[] = {1, 2, 3};
  cantFail(buffer->write(4 * 1000 + 1, patch, sizeof(patch)));
  cells[1000] = 0x03020100 | (1000 & 0xff);
  EXPECT_TRUE(download(*buffer) == cells);

  uint16_t half = 0;
  cantFail(buffer->read(4 * 1000 + 1, &half, sizeof(half)));
  EXPECT_EQ(half, 0x0201);
}

TEST_P(DriverTest, DeviceTimeIsPositiveAndWithinTheHostsTime) {
  auto buffer = upload({0});
  LaunchOptions options;
  options.timed = true;
  Command work = count(buffer->getAddress(), 1, {512, 1, 1}, {64, 1, 1});
  for (size_t steps : {1, 3}) {
    auto start = std::chrono::steady_clock::now();
    double time = cantFail(driver->run(std::vector(steps, work), options));
    std::chrono::duration<double, std::milli> host =
        std::chrono::steady_clock::now() - start;
    EXPECT_GT(time, 0);
    EXPECT_LE(time, host.count());
  }
}

TEST_P(DriverTest, ThreadsShareADevice) {
  auto total = upload({0});
  auto work = [&](uint16_t amount) {
    for (int round = 0; round < 20; ++round) {
      auto own = upload({0});
      EXPECT_EQ(run({count(own->getAddress(), amount, {2, 1, 1}, {7, 1, 1}),
                     count(total->getAddress(), amount, {1, 1, 1}, {7, 1, 1})}),
                "");
      EXPECT_THAT(download(*own), ElementsAre(14 * amount));
    }
  };
  std::thread other(work, 100);
  work(1);
  other.join();
  EXPECT_THAT(download(*total), ElementsAre(20 * 7 * 101));
}

TEST_P(DriverTest, BuffersKeepTheDeviceOpen) {
  auto buffer = upload({42});
  module.reset();
  driver.reset();
  EXPECT_THAT(download(*buffer), ElementsAre(42));
}

TEST_P(DriverTest, AMissingEntryPointStopsEveryStep) {
  auto buffer = upload({1});
  uint64_t cell = buffer->getAddress();
  countStep.entry = "absent";
  EXPECT_THAT(run({triple(cell), count(cell, 1, {1, 1, 1}, {1, 1, 1})}),
              HasSubstr("'absent': the module has no such entry point"));
  EXPECT_EQ(run({triple(cell)}), "");
  EXPECT_THAT(download(*buffer), ElementsAre(3));
}

TEST_P(DriverTest, RefusesCodeThatIsNotSPIRV) {
  bundle.code = ".version 8.0\n.target sm_90\n\n";
  EXPECT_THAT(toString(driver->build(bundle).takeError()),
              HasSubstr("the code is not SPIR-V"));
}

TEST(TimerTest, CountsWrapsOfANarrowCounter) {
  Timer timer{/*ticksPerSecond=*/16, /*validBits=*/8};
  EXPECT_EQ(timer.getSeconds(8, 40, /*hostSeconds=*/2.5), 2);
  EXPECT_EQ(timer.getSeconds(248, 24, /*hostSeconds=*/2.5), 2);
  EXPECT_EQ(timer.getSeconds(248, 24, /*hostSeconds=*/34.5), 34);
  EXPECT_EQ(Timer().getSeconds(UINT64_MAX, 999'999'999, /*hostSeconds=*/1), 1);
}
