//===- TargetTest.cpp - Tests of presets, --atomics and target files ------===//

#include "gpuatomic/Target/Target.h"

#include "../Support/Matchers.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::test;
using testing::ElementsAre;
using testing::IsEmpty;

/// Each instruction's name, with `~` for a driver's loop and `!` for a flush.
static std::vector<std::string> listAtomics(const Target &target) {
  std::vector<std::string> names;
  for (const auto &[instruction, support] : target.atomics)
    names.push_back(instruction.getName() +
                    (support == Support::DriverLoop ? "~" : "") +
                    (support == Support::DriverLock ? "#" : "") +
                    (target.flushingAtomics.count(instruction) ? "!" : ""));
  return names;
}

static Expected<std::vector<std::string>> replace(StringRef preset,
                                                  StringRef list) {
  Target target = valueOf(getPreset(preset));
  if (Error error = target.replaceAtomics(list))
    return error;
  return listAtomics(target);
}

TEST(Presets, PascalHasOnlyItsOwnInstructions) {
  Target target = valueOf(getPreset("sm_61"));
  EXPECT_THAT(listAtomics(target),
              ElementsAre("int64.global", "int64.workgroup~",
                          "add.f16x2.global", "add.f16x2.workgroup~",
                          "add.f32.global!", "add.f32.workgroup~",
                          "add.f64.global", "add.f64.workgroup~",
                          "wrap.i32.global", "wrap.i32.workgroup"));
  EXPECT_FALSE(target.hasOrderedAtomics);
  EXPECT_FALSE(target.subgroup.match);
}

TEST(Presets, XeLPLoopsForAnAddAndLacksF64) {
  Target target = valueOf(getPreset("intel-xe-lp"));
  EXPECT_THAT(listAtomics(target),
              ElementsAre("int64.global", "int64.workgroup#", "add.f32.global~",
                          "add.f32.workgroup~", "minmax.f32.global",
                          "minmax.f32.workgroup"));
  EXPECT_FALSE(target.hasF64);
}

TEST(Presets, AGPUWithNoPresetCountsAsTheOneBefore) {
  EXPECT_EQ(getCUDATarget(130).toJSON(), valueOf(getPreset("sm_120")).toJSON());
  EXPECT_EQ(getCUDATarget(88).name, "sm_87");
}

TEST(Presets, NearMissesWorkOrGetASuggestion) {
  for (StringRef name : {"SM_90", "sm90", "sm-90", " sm_90\r"})
    EXPECT_EQ(valueOf(loadTarget(name)).name, "sm_90");
  EXPECT_EQ(valueOf(loadTarget("Level_Zero")).name, "level-zero");
  EXPECT_REFUSED(loadTarget("vulcan"), "did you mean 'vulkan'?");
  EXPECT_REFUSED(loadTarget("sm_121"), "use 'sm_120'");
  EXPECT_REFUSED(loadTarget("sm_52"), "the oldest NVIDIA target is 'sm_60'");
  EXPECT_REFUSED(loadTarget("gfx942"), "the choices are level-zero, vulkan");
  EXPECT_REFUSED(loadTarget("missing.json"), "cannot read 'missing.json'");
}

TEST(Atomics, NoneKeepsInt64AsItIs) {
  EXPECT_THAT(valueOf(replace("sm_90", "none")),
              ElementsAre("int64.global", "int64.workgroup~"));
  EXPECT_THAT(valueOf(replace("level-zero", "none")), IsEmpty());
}

TEST(Atomics, AListKeepsWhatTheTargetKnows) {
  EXPECT_THAT(valueOf(replace("sm_90", "add.f32, add.f32x4")),
              ElementsAre("add.f32.global!", "add.f32.workgroup~",
                          "add.f32x4.global!"));
  EXPECT_THAT(valueOf(replace("vulkan", "int64,add.f32.global")),
              ElementsAre("int64.global", "int64.workgroup", "add.f32.global"));
}

TEST(Atomics, AListCannotSupplyArithmetic) {
  EXPECT_THAT(valueOf(replace("intel-xe-lp", "add.f64")), IsEmpty());
}

TEST(Atomics, WhatTheCodeCannotHoldIsRefused) {
  EXPECT_REFUSED(replace("vulkan", "add.bf16x2"), "SPIR-V has no instruction");
  EXPECT_REFUSED(replace("vulkan", "add.bf16"), "only Level Zero's SPIR-V");
  EXPECT_REFUSED(replace("sm_90", "minmax.f32"), "PTX has no instruction");
  EXPECT_REFUSED(replace("sm_80", "add.bf16.global"), "needs sm_90");
  EXPECT_REFUSED(replace("sm_90", "add.f32x2.workgroup"), "global memory only");
  EXPECT_REFUSED(replace("sm_90", "add.f32.globl"),
                 "did you mean 'add.f32.global'?");
  for (StringRef list : {"", "int64,", "none,int64"})
    EXPECT_REFUSED(replace("sm_90", list), "either 'none' or a list");
}

TEST(TargetFile, EveryPresetComesBack) {
  for (StringRef name : getPresetNames()) {
    std::string json = valueOf(getPreset(name)).toJSON();
    EXPECT_EQ(valueOf(loadTarget(json)).toJSON(), json);
  }
}

TEST(TargetFile, WindowsTextReadsTheSame) {
  std::string json = valueOf(getPreset("intel-xe-hpc")).toJSON();
  std::string saved = "\xEF\xBB\xBF";
  for (char c : json)
    saved += c == '\n' ? std::string("\r\n") : std::string(1, c);
  EXPECT_EQ(valueOf(loadTarget(saved)).toJSON(), json);
}

static Expected<Target> readVulkan(const std::string &members) {
  return Target::fromJSON(R"({"format": 1, "api": "vulkan", "version": 15, )" +
                          members + "}");
}

TEST(TargetFile, ReportsAreSanitised) {
  Target target = valueOf(readVulkan(
      R"("atomics": {"add.f64": "native", "int64.global": "native"})"));
  EXPECT_THAT(listAtomics(target), ElementsAre("int64.global"));
}

TEST(TargetFile, WhatNoCodeCanUseIsRefused) {
  auto readCUDA = [](const std::string &members) {
    return Target::fromJSON(R"({"format": 1, "api": "cuda", "version": 60, )" +
                            members + "}");
  };
  EXPECT_REFUSED(readVulkan(R"("max_workgroup_size": 0)"), "from 1 to");
  EXPECT_REFUSED(readVulkan(R"("subgroup": {"match": true})"),
                 "subgroup.match: must be false for vulkan");
  EXPECT_REFUSED(readCUDA(R"("subgroup": {"match": true})"),
                 "subgroup.match: must be false for sm_60");
  EXPECT_REFUSED(readCUDA(R"("subgroup": {"max_size": 64})"), "at most 32");
}

TEST(TargetFile, FaultsNameTheirPlace) {
  EXPECT_REFUSED(readVulkan(R"("atomic": {})"), "did you mean 'atomics'?");
  EXPECT_REFUSED(readVulkan(R"("subgroup": {"max_size": -1})"),
                 "subgroup.max_size: expected an integer from 0 to 128");
  EXPECT_REFUSED(readVulkan(R"("f64": "yes")"), "f64: expected true or false");
  EXPECT_REFUSED(readVulkan(R"("system_scope": true)"),
                 "must be false for vulkan");
  EXPECT_REFUSED(Target::fromJSON(R"({"format": 2})"),
                 "newer than this release");
  EXPECT_REFUSED(Target::fromJSON(R"({"format": 1})"), "api: missing");
  EXPECT_REFUSED(Target::fromJSON(std::string(1 << 20, '[')), "nested deeper");
}
