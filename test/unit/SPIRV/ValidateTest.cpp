//===- ValidateTest.cpp - Tests of validateSPIRV and getRequiredTarget ----===//

#include "Assembly.h"

#include <gmock/gmock.h>

using namespace gpuatomic;
using namespace gpuatomic::test;
using namespace testing;
using Operation = Instruction::Operation;

static const Target levelZero = getFullTarget(Api::LevelZero);
static const Target vulkan = getFullTarget(Api::Vulkan);

static auto isValid() { return StartsWith("; SPIR-V"); }
static auto isRefused(const std::string &reason = "") {
  return AllOf(StartsWith("error: "), HasSubstr(reason));
}

static Source modify(const std::string &opcode, const std::string &storage,
                     const std::string &type,
                     const std::string &ordering = "%device %relaxed") {
  return Source()
      .cell(storage, type)
      .body("%r = OpAtomic" + opcode + " %" + type + " %cell " + ordering +
            " %value");
}

TEST(Validate, RunsSPIRVTools) {
  EXPECT_THAT(finish(Source().body("%r = OpIAdd %i32 %1 %true"), levelZero),
              isRefused("invalid SPIR-V"));
}

TEST(Validate, RefusesNarrowIntegerAtomics) {
  EXPECT_THAT(finish(modify("IAdd", "Workgroup", "i8"), levelZero),
              isRefused("OpAtomicIAdd in 'main' is on i8"));
  EXPECT_THAT(finish(modify("IAdd", "Workgroup", "i16"), vulkan), isRefused());
}

TEST(Validate, AtomicsCountForEachMemory) {
  Target target = levelZero;
  target.atomics.erase({Operation::Add, Scalar::F32, Memory::Workgroup});
  target.atomics.erase({Operation::Int64, Scalar::I64, Memory::Global});
  EXPECT_THAT(finish(modify("FAddEXT", "CrossWorkgroup", "f32"), target),
              isValid());
  for (const char *storage : {"Workgroup", "Generic"})
    EXPECT_THAT(finish(modify("FAddEXT", storage, "f32"), target),
                isRefused("add.f32.workgroup, which the device lacks"));
  EXPECT_THAT(finish(modify("IAdd", "CrossWorkgroup", "i64"), target),
              isRefused("int64.global"));
}

TEST(Validate, OnlyVulkanExchangesFloats) {
  Source source = modify("Exchange", "Workgroup", "f32");
  EXPECT_THAT(finish(source, levelZero), isRefused("only on integers"));
  EXPECT_THAT(finish(source, vulkan), isValid());
}

TEST(Validate, RefusesMissingFloatTypes) {
  Target target = levelZero;
  target.hasF16 = target.hasF64 = false;
  for (std::string type : {"f16", "f64"})
    EXPECT_THAT(
        finish(Source().body("%r = OpConvertUToF %" + type + " %1"), target),
        isRefused(type + " arithmetic"));
}

TEST(Validate, ScopesAndOrdersFollowTheTarget) {
  Source system = modify("IAdd", "Workgroup", "i32", "%system %relaxed");
  Source seqCst = modify("IAdd", "Workgroup", "i32", "%device %seqCst");
  Target weak = levelZero;
  weak.hasSystemScope = weak.hasSeqCst = false;
  for (const Source &source : {system, seqCst}) {
    EXPECT_THAT(finish(source, levelZero), isValid());
    EXPECT_THAT(finish(source, weak), isRefused("which the device lacks"));
    EXPECT_THAT(finish(source, vulkan), isRefused());
  }
  EXPECT_THAT(finish(Source().body("OpControlBarrier %device %device %acquire"),
                     levelZero),
              isRefused("execution scope"));
}

TEST(Validate, VulkanOrderNeedsAStorageClass) {
  Source source = modify("IAdd", "Workgroup", "i32", "%device %2");
  EXPECT_THAT(finish(source, vulkan), isRefused());
}

TEST(Validate, FailureOrderIsNoStronger) {
  auto exchange = [](const std::string &orders) {
    return finish(modify("CompareExchange", "Workgroup", "i32",
                         "%device " + orders + " %value"),
                  levelZero);
  };
  EXPECT_THAT(exchange("%seqCst %acquire"), isValid());
  EXPECT_THAT(exchange("%release %release"), isRefused());
  EXPECT_THAT(exchange("%relaxed %acquire"), isRefused());
  EXPECT_THAT(exchange("%acquire %seqCst"), isRefused());
}

TEST(Validate, RefusesMissingSubgroupFeatures) {
  Target target = levelZero;
  target.subgroup.vote = target.subgroup.arithmetic = false;
  auto run = [&](const std::string &instruction) {
    return finish(Source().body("%r = OpGroupNonUniform" + instruction),
                  target);
  };
  EXPECT_THAT(run("Shuffle %i32 %subgroup %1 %1"), isValid());
  EXPECT_THAT(run("Elect %bool %subgroup"), isRefused("subgroup votes"));
  EXPECT_THAT(run("IAdd %i32 %subgroup Reduce %1"),
              isRefused("subgroup arithmetic"));
}

TEST(Validate, NamesAnImportThatNoDriverSupplies) {
  auto call = [](const std::string &name) {
    return finish(
        Source()
            .header("OpDecorate %f LinkageAttributes \"" + name + "\" Import")
            .functions("%f = OpFunction %void None %mainType\nOpFunctionEnd")
            .body("%r = OpFunctionCall %void %f"),
        levelZero);
  };
  EXPECT_THAT(call("_Z13get_global_idj"), isValid());
  EXPECT_THAT(call("__atomic_fetch_add_8"),
              isRefused("imports '__atomic_fetch_add_8'"));
  EXPECT_THAT(call("_Z18__spirv_AtomicIAddPiiii"),
              isRefused("'__spirv_AtomicIAdd(int*, int, int, int)'"));
}

TEST(Validate, RefusesRecursion) {
  Source source = Source()
                      .header("OpName %f \"again\"")
                      .body("%r = OpFunctionCall %void %f")
                      .functions(R"(%f = OpFunction %void None %mainType
                                    %fStart = OpLabel
                                    %s = OpFunctionCall %void %f
                                    OpReturn
                                    OpFunctionEnd)");
  EXPECT_THAT(finish(source, levelZero), isRefused("through 'again'"));
}

TEST(Validate, RefusesAVulkanCapabilityOutsideTheFloor) {
  EXPECT_THAT(finish(Source().header("OpCapability VariablePointers"), vulkan),
              isRefused("capability VariablePointers"));
}

TEST(Validate, RefusesTooMuchWorkgroupMemory) {
  Source source = Source()
                      .globals(R"(%length = OpConstant %i32 4097
                                  %array = OpTypeArray %f32 %length)")
                      .cell("Workgroup", "array")
                      .body("OpStore %cell %value");
  EXPECT_THAT(finish(source, levelZero),
              isRefused("16388 bytes of workgroup memory for 'main'"));
}

TEST(RequiredTarget, HoldsOnlyWhatTheModuleUses) {
  Source source = modify("FAddEXT", "Workgroup", "f64")
                      .body("%s = OpGroupNonUniformAny %bool %subgroup %true");
  auto words =
      cantFail(finalizeSPIRV(source.assemble(Api::LevelZero), levelZero));
  Target required = getRequiredTarget(words, levelZero);

  EXPECT_FALSE(errorToBool(validateSPIRV(words, required)));
  EXPECT_EQ(required.version, 13u);
  ASSERT_THAT(required.atomics, SizeIs(1));
  EXPECT_EQ(required.atomics.begin()->first.getName(), "add.f64.workgroup");
  EXPECT_TRUE(required.hasF64 && required.subgroup.vote);
  EXPECT_FALSE(required.hasF16 || required.subgroup.ballot ||
               required.hasSeqCst || required.hasSystemScope ||
               required.hasGenericPointers);
  EXPECT_THAT(required.keepsSubnormals, ElementsAre(Scalar::F64));
  EXPECT_EQ(required.subgroup.maxSize, 32u);
  EXPECT_EQ(required.workgroupMemoryBytes, 8u);
}
