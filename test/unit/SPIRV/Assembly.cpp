//===- Assembly.cpp - SPIR-V test modules, as text ------------------------===//

#include "Assembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>
#include <spirv-tools/libspirv.h>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::test;

static constexpr StringLiteral commonGlobals = R"(
  %void = OpTypeVoid
  %bool = OpTypeBool
  %i8 = OpTypeInt 8 0
  %i16 = OpTypeInt 16 0
  %i32 = OpTypeInt 32 0
  %i64 = OpTypeInt 64 0
  %f16 = OpTypeFloat 16
  %f32 = OpTypeFloat 32
  %f64 = OpTypeFloat 64
  %mainType = OpTypeFunction %void
  %true = OpConstantTrue %bool
  %0 = OpConstant %i32 0
  %1 = OpConstant %i32 1
  %2 = OpConstant %i32 2
  %3 = OpConstant %i32 3
  %address = OpConstant %i64 4096
  %system = OpConstant %i32 0
  %device = OpConstant %i32 1
  %workgroup = OpConstant %i32 2
  %subgroup = OpConstant %i32 3
  %relaxed = OpConstant %i32 0
  %acquire = OpConstant %i32 0x102
  %release = OpConstant %i32 0x104
  %seqCst = OpConstant %i32 0x110
)";

static spv_context getContext() {
  static spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  return context;
}

static void append(std::string &part, const Twine &text) {
  part += (text + "\n").str();
}

Source &Source::header(StringRef text) {
  append(headerText, text);
  return *this;
}

Source &Source::globals(StringRef text) {
  append(globalsText, text);
  return *this;
}

Source &Source::functions(StringRef text) {
  append(functionsText, text);
  return *this;
}

Source &Source::body(StringRef text) {
  append(bodyText, text);
  return *this;
}

Source &Source::cell(StringRef storage, StringRef type) {
  append(globalsText, "%pointer = OpTypePointer " + storage + " %" + type);
  append(globalsText, "%value = OpConstantNull %" + type);
  if (storage == "Workgroup")
    return globals("%cell = OpVariable %pointer Workgroup");
  return body("%cell = OpConvertUToPtr %pointer %address");
}

std::vector<uint32_t> Source::assemble(Api api) const {
  bool isKernel = api == Api::LevelZero;
  std::string text = isKernel ? R"(OpMemoryModel Physical64 OpenCL
                                   OpEntryPoint Kernel %main "main")"
                              : R"(OpMemoryModel PhysicalStorageBuffer64 Vulkan
                                   OpEntryPoint GLCompute %main "main")";
  text += "\n" + headerText + commonGlobals.str();
  if (!isKernel && hasSizeConstants)
    for (int axis : {0, 1, 2})
      append(text, formatv("OpDecorate %size{0} SpecId {0}\n"
                           "%size{0} = OpSpecConstant %i32 1",
                           axis));
  text += globalsText + "%main = OpFunction %void None %mainType\n" +
          "%start = OpLabel\n" + bodyText + "OpReturn\nOpFunctionEnd\n" +
          functionsText;

  spv_binary binary = nullptr;
  spv_diagnostic diagnostic = nullptr;
  if (spvTextToBinary(getContext(), text.data(), text.size(), &binary,
                      &diagnostic) != SPV_SUCCESS) {
    ADD_FAILURE() << diagnostic->error;
    spvDiagnosticDestroy(diagnostic);
    return {};
  }
  std::vector<uint32_t> words(binary->code, binary->code + binary->wordCount);
  spvBinaryDestroy(binary);
  return words;
}

Target test::getFullTarget(Api api) {
  using Operation = Instruction::Operation;
  Target target;
  target.name = "the device";
  target.api = api;
  target.version = api == Api::Vulkan ? 15 : 14;
  target.hasF16 = target.hasF64 = true;
  target.keepsSubnormals = {Scalar::F16, Scalar::F32, Scalar::F64};
  target.keepsSpecialValues = target.keepsSubnormals;
  target.hasSystemScope = target.hasSeqCst = target.hasGenericPointers =
      api != Api::Vulkan;
  target.subgroup = {32, true, true, true, true, false};
  for (Memory memory : {Memory::Global, Memory::Workgroup}) {
    target.atomics[{Operation::Int64, Scalar::I64, memory}] = Support::Native;
    for (Scalar type : target.keepsSubnormals)
      for (Operation operation : {Operation::Add, Operation::MinMax})
        target.atomics[{operation, type, memory}] = Support::Native;
  }
  return target;
}

std::string test::finish(const Source &source, const Target &target) {
  Expected<std::vector<uint32_t>> words =
      finalizeSPIRV(source.assemble(target.api), target);
  if (Error error = words ? validateSPIRV(*words, target) : words.takeError())
    return "error: " + toString(std::move(error));

  spv_text text = nullptr;
  spvBinaryToText(getContext(), words->data(), words->size(),
                  SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, nullptr);
  std::string result = text->str;
  spvTextDestroy(text);
  return result;
}

std::vector<std::string> test::getOperands(StringRef text, StringRef opcode) {
  EXPECT_FALSE(text.starts_with("error")) << text.str();
  std::vector<std::string> found;
  for (StringRef line : split(text, '\n'))
    if (line.consume_front((opcode + " ").str()))
      found.push_back(line.str());
  return found;
}
