//===- SPIRVModule.cpp - A light view of SPIR-V code ----------------------===//

#include "Runtime/Modules/SPIRVModule.h"

using namespace llvm;
using namespace gpuatomic::detail;

uint32_t SPIRVInstruction::getResult() const {
  bool hasResult = false;
  bool hasType = false;
  spv::HasResultAndType(getOp(), &hasResult, &hasType);
  return hasResult ? (*this)[hasType ? 2 : 1] : 0;
}

Expected<SPIRVModule> SPIRVModule::read(StringRef code) {
  constexpr size_t headerWords = 5;
  SPIRVWords words(reinterpret_cast<const support::ulittle32_t *>(code.data()),
                   code.size() / 4);
  if (code.size() % 4 != 0 || words.size() < headerWords ||
      words[0] != spv::MagicNumber)
    return createStringError("the code is not SPIR-V");

  SPIRVModule module;
  module.header = words.take_front(headerWords);
  uint32_t function = 0;
  for (words = words.drop_front(headerWords); !words.empty();) {
    size_t length = words[0] >> spv::WordCountShift;
    if (length == 0 || length > words.size())
      return createStringError("the SPIR-V code is cut short");
    SPIRVInstruction instruction{words.take_front(length), function};
    if (instruction.getOp() == spv::Op::OpFunction)
      function = instruction.function = instruction.getResult();
    if (instruction.getOp() == spv::Op::OpFunctionEnd)
      function = 0;
    module.instructions.push_back(instruction);
    words = words.drop_front(length);
  }
  return module;
}

const SPIRVInstruction *SPIRVModule::findEntryPoint(StringRef name) const {
  for (const SPIRVInstruction &instruction : instructions) {
    if (instruction.getOp() != spv::Op::OpEntryPoint ||
        instruction.words.size() <= 3)
      continue;
    SPIRVWords rest = instruction.words.drop_front(3);
    StringRef text(reinterpret_cast<const char *>(rest.data()),
                   4 * rest.size());
    if (text.split('\0').first == name)
      return &instruction;
  }
  return nullptr;
}
