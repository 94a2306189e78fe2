//===- Externals.cpp - What a module uses and does not define -------------===//

#include "Compiler/LLVM/Externals.h"

#include "Target/Backend.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"
#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"
#include "llvm/IR/InstIterator.h"

using namespace mlir;
using namespace gpuatomic;

Externals::Externals(LLVMInput &input) : input(input) {
  for (llvm::Function &function : input.getModule())
    for (llvm::Instruction &instruction : llvm::instructions(function))
      for (llvm::Value *operand : instruction.operands())
        if (auto *global = dyn_cast<llvm::GlobalValue>(
                operand->stripInBoundsConstantOffsets());
            global && global->isDeclaration() &&
            !firstUses.contains(global->getName()))
          firstUses.insert({global->getName(), input.locate(instruction)});
}

LogicalResult Externals::check(ArrayRef<StringRef> unresolved) const {
  for (StringRef name : unresolved) {
    auto use = firstUses.find(name);
    InFlightDiagnostic error = use == firstUses.end()
                                   ? input.session.emitError()
                                   : emitError(use->second);
    error << "'" << getDisplayName(name)
          << "' is not defined, and no driver supplies it";
    error.attachNote() << "link its definition into the module first";
  }
  return success(unresolved.empty());
}

LogicalResult Externals::checkForPTX() const {
  static constexpr StringLiteral supplied[] = {
      "vprintf",      "malloc",         "free",
      "__assertfail", "__nvvm_reflect", "__nvvm_reflect_ocl"};
  unsigned sharedSpace = getCUDABackend().addressSpaces.workgroup;
  SmallVector<StringRef> unresolved;
  for (llvm::GlobalObject &object : input.getModule().global_objects()) {
    StringRef name = object.getName();
    if (!object.isDeclaration() || object.use_empty() ||
        name.starts_with("llvm.") || llvm::is_contained(supplied, name))
      continue;
    if (object.getAddressSpace() != sharedSpace)
      unresolved.push_back(name);
  }
  return check(unresolved);
}

LogicalResult Externals::checkImports(ArrayRef<uint32_t> spirv) const {
  auto is = [](uint32_t word, auto value) {
    return word == static_cast<uint32_t>(value);
  };
  SmallVector<StringRef> unresolved;
  ArrayRef<uint32_t> rest = spirv.drop_front(spirv::kHeaderWordCount);
  while (!rest.empty() && rest.front() >> 16 != 0) {
    ArrayRef<uint32_t> words = rest.take_front(rest.front() >> 16);
    rest = rest.drop_front(words.size());
    // OpDecorate TARGET LinkageAttributes NAME Import
    if (!is(words.front() & 0xffff, spirv::Opcode::OpDecorate) ||
        words.size() < 5 ||
        !is(words[2], spirv::Decoration::LinkageAttributes) ||
        !is(words.back(), spirv::LinkageType::Import))
      continue;
    unsigned first = 3;
    StringRef name = spirv::decodeStringLiteral(words, first);
    if (firstUses.contains(name) && !name.contains("__spirv_BuiltIn"))
      unresolved.push_back(name);
  }
  return check(unresolved);
}
