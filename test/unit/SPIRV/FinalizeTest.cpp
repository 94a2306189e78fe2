//===- FinalizeTest.cpp - Tests of finalizeSPIRV --------------------------===//

#include "Assembly.h"

#include <gmock/gmock.h>

using namespace gpuatomic;
using namespace gpuatomic::test;
using namespace testing;

static const Target levelZero = getFullTarget(Api::LevelZero);
static const Target vulkan = getFullTarget(Api::Vulkan);

static std::vector<std::string> getCapabilities(const Source &source,
                                                const Target &target) {
  return getOperands(finish(source, target), "OpCapability");
}

static Source callPlaceholder(const std::string &name,
                              const std::string &result) {
  return Source()
      .header("OpName %op \"op\"\n"
              "OpDecorate %op LinkageAttributes \"gpuatomic.op." +
              name + "\" Import")
      .cell("Workgroup", "f32")
      .globals("%opType = OpTypeFunction " + result +
               " %pointer %i32 %i32 %f32")
      .functions("%op = OpFunction " + result + R"( None %opType
        %a = OpFunctionParameter %pointer
        %b = OpFunctionParameter %i32
        %c = OpFunctionParameter %i32
        %d = OpFunctionParameter %f32
        OpFunctionEnd)")
      .body("%r = OpFunctionCall " + result +
            " %op %cell %device %relaxed %value");
}

TEST(Finalize, PlaceholderLeavesOnlyItsInstruction) {
  std::string text = finish(callPlaceholder("5615.f32", "%f32"), levelZero);
  EXPECT_THAT(text, HasSubstr("= OpAtomicFMaxEXT %float"));
  EXPECT_THAT(text, Not(AnyOf(HasSubstr("Linkage"), HasSubstr("OpName"),
                              HasSubstr("OpTypeFunction %float"))));
  EXPECT_THAT(getOperands(text, "OpExtension"),
              ElementsAre("\"SPV_EXT_shader_atomic_float_min_max\""));
}

TEST(Finalize, VoidPlaceholderHasNoResultAndItsScopeCounts) {
  std::string text = finish(callPlaceholder("228.f32", "%void"), vulkan);
  EXPECT_THAT(getOperands(text, "OpAtomicStore"), SizeIs(1));
  EXPECT_THAT(text, HasSubstr("VulkanMemoryModelDeviceScope"));
}

TEST(Finalize, RefusesMalformedPlaceholders) {
  EXPECT_THAT(finish(callPlaceholder("store", "%void"), levelZero),
              HasSubstr("'gpuatomic.op.store' names no opcode"));
  // OpAtomicLoad takes one operand fewer.
  EXPECT_THAT(finish(callPlaceholder("227.f32", "%f32"), levelZero),
              StartsWith("error: invalid SPIR-V"));
}

TEST(Finalize, DropsWhatIsDeclaredButNotUsed) {
  std::string text = finish(Source().header(R"(
    OpCapability Float64
    OpCapability Int64Atomics
    OpCapability Linkage
    OpExtension "SPV_EXT_shader_atomic_float_add")"),
                            levelZero);
  EXPECT_THAT(getOperands(text, "OpCapability"),
              ElementsAre("Addresses", "Kernel"));
  EXPECT_THAT(getOperands(text, "OpExtension"), IsEmpty());
  EXPECT_THAT(text, HasSubstr("Version: 1.0"));
  EXPECT_THAT(getOperands(text, "OpExecutionMode"),
              ElementsAre(EndsWith("ContractionOff")));
}

TEST(Finalize, KeepsDeclarationsThatItDoesNotModel) {
  std::string text = finish(Source().header(R"(
    OpCapability SubgroupShuffleINTEL
    OpExtension "SPV_INTEL_subgroups")"),
                            levelZero);
  EXPECT_THAT(text, HasSubstr("OpCapability SubgroupShuffleINTEL"));
  EXPECT_THAT(text, HasSubstr("SPV_INTEL_subgroups"));
}

TEST(Finalize, FloatAddGetsTheCapabilityOfItsWidth) {
  auto add = [](const std::string &type) {
    return Source()
        .header("OpCapability AtomicFloat32AddEXT")
        .cell("Workgroup", type)
        .body("%r = OpAtomicFAddEXT %" + type +
              " %cell %device %relaxed %value");
  };
  EXPECT_THAT(
      getCapabilities(add("f64"), levelZero),
      ElementsAre("Addresses", "Kernel", "Float64", "AtomicFloat64AddEXT"));
  EXPECT_THAT(getOperands(finish(add("f16"), levelZero), "OpExtension"),
              ElementsAre("\"SPV_EXT_shader_atomic_float16_add\"",
                          "\"SPV_EXT_shader_atomic_float_add\""));
}

TEST(Finalize, GenericWideAtomic) {
  Source source =
      Source()
          .cell("Generic", "i64")
          .body("%r = OpAtomicIAdd %i64 %cell %device %relaxed %value");
  EXPECT_THAT(getCapabilities(source, levelZero),
              ElementsAre("Addresses", "Kernel", "Int64", "Int64Atomics",
                          "GenericPointer"));
}

TEST(Finalize, PointerToHalfNeedsNoArithmetic) {
  Source source = Source().cell("CrossWorkgroup", "f16");
  EXPECT_THAT(getCapabilities(source, levelZero),
              AllOf(Contains("Float16Buffer"), Not(Contains("Float16"))));
  source.body("%r = OpLoad %f16 %cell");
  EXPECT_THAT(getCapabilities(source, levelZero),
              AllOf(Contains("Float16"), Not(Contains("Float16Buffer"))));
}

TEST(Finalize, NarrowBuffersNeedStorageCapabilities) {
  EXPECT_THAT(
      getCapabilities(Source().cell("PhysicalStorageBuffer", "i8"), vulkan),
      ElementsAre("Shader", "Int64", "Int8", "StorageBuffer8BitAccess",
                  "VulkanMemoryModel", "PhysicalStorageBufferAddresses"));
  EXPECT_THAT(
      getCapabilities(Source().cell("PhysicalStorageBuffer", "f16"), vulkan),
      IsSupersetOf({"Float16", "StorageBuffer16BitAccess"}));
}

TEST(Finalize, EachSubgroupFamilyHasItsCapability) {
  for (const auto &[instruction, family] :
       std::initializer_list<std::pair<std::string, std::string>>{
           {"AllEqual %bool %subgroup %1", "Vote"},
           {"BroadcastFirst %i32 %subgroup %1", "Ballot"},
           {"ShuffleXor %i32 %subgroup %1 %1", "Shuffle"},
           {"ShuffleDown %i32 %subgroup %1 %1", "ShuffleRelative"},
           {"IAdd %i32 %subgroup Reduce %1", "Arithmetic"},
           {"IAdd %i32 %subgroup ClusteredReduce %1 %2", "Clustered"}}) {
    Source source = Source().body("%r = OpGroupNonUniform" + instruction);
    EXPECT_THAT(getCapabilities(source, levelZero),
                ElementsAre("Addresses", "Kernel", "GroupNonUniform",
                            "GroupNonUniform" + family));
    EXPECT_THAT(finish(source, levelZero), HasSubstr("Version: 1.3"));
  }
}

TEST(Finalize, RefusesAVersionAboveTheTargets) {
  Target old = levelZero;
  old.version = 12;
  EXPECT_EQ(
      finish(Source().body("%r = OpGroupNonUniformElect %bool %subgroup"), old),
      "error: GroupNonUniform needs SPIR-V 1.3, and the device takes at most "
      "SPIR-V 1.2");
}

TEST(Finalize, WrapHintsDoNotRaiseTheVersion) {
  std::string text = finish(Source()
                                .header("OpDecorate %r NoSignedWrap")
                                .body("%r = OpIAdd %i32 %1 %1"),
                            levelZero);
  EXPECT_THAT(text, AllOf(HasSubstr("Version: 1.0"), Not(HasSubstr("Wrap"))));
}

TEST(Finalize, InterfaceFollowsTheCallTreeAndTheVersion) {
  Source source = Source()
                      .header(R"(OpName %lane "lane"
                     OpName %cell "cell"
                     OpDecorate %lane BuiltIn SubgroupLocalInvocationId)")
                      .cell("Workgroup", "i32")
                      .globals(R"(%input = OpTypePointer Input %i32
                      %lane = OpVariable %input Input
                      %pair = OpTypeVector %i32 2
                      %zeros = OpConstantNull %pair)")
                      .body("%r = OpFunctionCall %void %helper")
                      .functions(R"(%helper = OpFunction %void None %mainType
                        %helperStart = OpLabel
                        %index = OpLoad %i32 %lane
                        OpStore %cell %index
                        OpReturn
                        OpFunctionEnd)");
  auto getEntry = [&](const Target &target) {
    return getOperands(finish(source, target), "OpEntryPoint");
  };
  EXPECT_THAT(getEntry(levelZero), ElementsAre(EndsWith("\"main\" %lane")));
  EXPECT_THAT(getEntry(vulkan), ElementsAre(EndsWith("\" %lane %cell")));
  EXPECT_THAT(getCapabilities(source, vulkan), Contains("GroupNonUniform"));
  // One condition for a whole vector came with SPIR-V 1.4.
  source.body("%s = OpSelect %pair %true %zeros %zeros");
  EXPECT_THAT(getEntry(levelZero), ElementsAre(EndsWith("\" %lane %cell")));
}

TEST(Finalize, MergesDuplicateTypes) {
  Source source = Source()
                      .globals(R"(%again = OpTypeInt 32 0
                                  %a = OpTypeVector %i32 2
                                  %b = OpTypeVector %again 2
                                  %zeros = OpConstantNull %a)")
                      .body("%r = OpCopyObject %b %zeros");
  EXPECT_THAT(finish(source, levelZero), HasSubstr("OpCopyObject %v2uint"));
}

TEST(Finalize, ShaderGetsItsWorkgroupSizeAndFloatModes) {
  Target target = vulkan;
  target.keepsSubnormals = {Scalar::F16, Scalar::F64};
  std::string text = finish(Source()
                                .globals("%x = OpConstant %f32 1")
                                .body(R"(%sum = OpFAdd %f32 %x %x
                                         %wide = OpFConvert %f64 %sum)"),
                            target);
  EXPECT_THAT(text, HasSubstr("Version: 1.5"));
  EXPECT_THAT(text, HasSubstr("%gl_WorkGroupSize = OpSpecConstantComposite"));
  EXPECT_THAT(getOperands(text, "OpDecorate"),
              Contains(EndsWith("NoContraction")).Times(2));
  EXPECT_THAT(getOperands(text, "OpExecutionMode"),
              UnorderedElementsAre(EndsWith("LocalSize 1 1 1"),
                                   EndsWith("SignedZeroInfNanPreserve 32"),
                                   EndsWith("SignedZeroInfNanPreserve 64"),
                                   EndsWith("DenormPreserve 64")));
}

TEST(Finalize, AShaderAsksForRoundingWhereTheTargetHasIt) {
  Source source = Source()
                      .cell("Workgroup", "f32")
                      .body("%sum = OpFAdd %f32 %value %value");
  Target target = vulkan;
  EXPECT_THAT(finish(source, target), Not(HasSubstr("RoundingModeRTE")));
  target.roundsToNearest = {Scalar::F32};
  EXPECT_THAT(getOperands(finish(source, target), "OpExecutionMode"),
              Contains(EndsWith("RoundingModeRTE 32")));
}

TEST(Finalize, IsIdempotent) {
  for (const Target &target : {levelZero, vulkan}) {
    Source source = callPlaceholder("5614.f32", "%f32")
                        .body("%sum = OpFAdd %f32 %r %value");
    auto once = cantFail(finalizeSPIRV(source.assemble(target.api), target));
    EXPECT_EQ(cantFail(finalizeSPIRV(once, target)), once);
  }
}

TEST(Finalize, DamagedModulesAreRefusedOrStayValid) {
  std::vector<uint32_t> words =
      callPlaceholder("5614.f32", "%f32").assemble(Api::Vulkan);
  auto isRefused = [](llvm::ArrayRef<uint32_t> damaged) {
    auto result = finalizeSPIRV(damaged, vulkan);
    return errorToBool(result ? validateSPIRV(*result, vulkan)
                              : result.takeError());
  };
  ASSERT_FALSE(isRefused(words));
  // The last words only declare the placeholder, which is removed anyway.
  for (size_t size = 0; size < words.size() - 20; ++size)
    EXPECT_TRUE(isRefused(llvm::ArrayRef(words).take_front(size))) << size;
  size_t refusals = 0;
  for (uint32_t &word : words) {
    for (uint32_t wrong : {0u, word + 1, ~0u}) {
      uint32_t right = std::exchange(word, wrong);
      refusals += isRefused(words);
      word = right;
    }
  }
  EXPECT_GT(refusals, words.size());
}

TEST(Finalize, ShaderWithoutSizeConstantsNeedsAFixedSize) {
  auto finalize = [](const char *header) {
    Source source = Source().header(header);
    source.hasSizeConstants = false;
    return finish(source, vulkan);
  };
  std::string text = finalize("OpExecutionMode %main LocalSize 64 1 1");
  EXPECT_THAT(getOperands(text, "OpExecutionMode"),
              ElementsAre(EndsWith("LocalSize 64 1 1")));
  EXPECT_THAT(text, Not(HasSubstr("WorkgroupSize")));
  EXPECT_THAT(finalize(""), HasSubstr("needs LocalSize"));
}
