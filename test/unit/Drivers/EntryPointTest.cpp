//===- EntryPointTest.cpp - Cutting Kernel modules below SPIR-V 1.4 -------===//

#include "Runtime/Modules/EntryPoint.h"

#include <gmock/gmock.h>
#include <spirv-tools/libspirv.h>

using namespace gpuatomic::detail;
using namespace testing;

namespace {
/// `first` calls a helper that reads `table` through `alias`. `second` writes
/// `tile`, and then runs the given text.
class EntryPointTest : public Test {
protected:
  ~EntryPointTest() override { spvContextDestroy(context); }

  SPIRVModule assemble(const std::string &body,
                       const std::string &decorations = "") {
    std::string text = R"(
      OpCapability Kernel
      OpCapability Addresses
      OpCapability Linkage
      OpMemoryModel Physical64 OpenCL
      OpEntryPoint Kernel %first "first"
      OpEntryPoint Kernel %second "second"
      OpExecutionMode %second ContractionOff
      OpName %tile "tile"
      OpName %table "table"
      OpName %alias "alias"
      OpName %helper "helper"
      OpDecorate %helper LinkageAttributes "exported" Export
    )" + decorations + R"(
      %void = OpTypeVoid
      %i32 = OpTypeInt 32 0
      %local = OpTypePointer Workgroup %i32
      %global = OpTypePointer CrossWorkgroup %i32
      %constant = OpTypePointer UniformConstant %i32
      %indirect = OpTypePointer UniformConstant %constant
      %type = OpTypeFunction %void
      %one = OpConstant %i32 1
      %tile = OpVariable %local Workgroup
      %cell = OpVariable %global CrossWorkgroup %one
      %table = OpVariable %constant UniformConstant %one
      %alias = OpVariable %indirect UniformConstant %table
      %helper = OpFunction %void DontInline %type
      %helperBody = OpLabel
      %address = OpLoad %constant %alias
      OpReturn
      OpFunctionEnd
      %first = OpFunction %void None %type
      %firstBody = OpLabel
      %call = OpFunctionCall %void %helper
      OpReturn
      OpFunctionEnd
      %second = OpFunction %void None %type
      %secondBody = OpLabel
      OpStore %tile %one
      %inside = OpInBoundsPtrAccessChain %global %cell %one
    )" + body + " OpReturn OpFunctionEnd";
    spv_binary binary = nullptr;
    if (spvTextToBinary(context, text.data(), text.size(), &binary, nullptr) ==
        SPV_SUCCESS)
      code.assign(reinterpret_cast<char *>(binary->code),
                  4 * binary->wordCount);
    spvBinaryDestroy(binary);
    return cantFail(SPIRVModule::read(code));
  }

  /// The bytes of the cut module, in which names can be searched for.
  std::string extract(const char *name) {
    std::vector<uint32_t> words =
        extractEntryPoints(assemble(""), llvm::StringRef(name));
    EXPECT_EQ(spvValidateBinary(context, words.data(), words.size(), nullptr),
              SPV_SUCCESS);
    return {reinterpret_cast<char *>(words.data()), 4 * words.size()};
  }

  spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_2);
  std::string code;
};
} // namespace

TEST_F(EntryPointTest, KeepsHelpersAndWhatTheyReach) {
  EXPECT_THAT(extract("first"),
              AllOf(HasSubstr("helper"), HasSubstr("alias"), HasSubstr("table"),
                    Not(HasSubstr("second")), Not(HasSubstr("tile"))));
}

TEST_F(EntryPointTest, DropsWhatOnlyOthersReach) {
  EXPECT_THAT(extract("second"),
              AllOf(HasSubstr("tile"), Not(HasSubstr("exported")),
                    Not(HasSubstr("alias")), Not(HasSubstr("table"))));
}

TEST_F(EntryPointTest, AGlobalThatIsOnlyReadCanBeCopied) {
  EXPECT_TRUE(canSeparateEntryPoints(assemble("%x = OpLoad %i32 %inside")));
  EXPECT_TRUE(canSeparateEntryPoints(assemble("%x = OpConvertPtrToU %i32 %cell",
                                              "OpDecorate %cell Constant")));
}

TEST_F(EntryPointTest, AGlobalThatMayChangeIsShared) {
  for (const char *use : {"OpStore %cell %one", "OpStore %inside %one",
                          "%x = OpAtomicIAdd %i32 %inside %one %one %one",
                          "%x = OpConvertPtrToU %i32 %cell"})
    EXPECT_FALSE(canSeparateEntryPoints(assemble(use))) << use;
}
