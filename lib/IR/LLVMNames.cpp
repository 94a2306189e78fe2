//===- LLVMNames.cpp - LLVM's names for kinds and scopes ------------------===//

#include "IR/LLVMNames.h"

#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace gpuatomic;

std::optional<Kind> gpuatomic::readLLVMKind(StringRef name) {
  return StringSwitch<std::optional<Kind>>(name)
      .Case("xchg", Kind::Assign)
      .Case("add", Kind::AddI)
      .Case("sub", Kind::SubI)
      .Case("and", Kind::AndI)
      .Case("nand", Kind::NandI)
      .Case("or", Kind::OrI)
      .Case("xor", Kind::XOrI)
      .Case("max", Kind::MaxS)
      .Case("min", Kind::MinS)
      .Case("umax", Kind::MaxU)
      .Case("umin", Kind::MinU)
      .Case("fadd", Kind::AddF)
      .Case("fsub", Kind::SubF)
      .Case("fmax", Kind::MaxNumF)
      .Case("fmin", Kind::MinNumF)
      .Case("fmaximum", Kind::MaximumF)
      .Case("fminimum", Kind::MinimumF)
      .Case("uinc_wrap", Kind::IncWrap)
      .Case("udec_wrap", Kind::DecWrap)
      .Case("usub_cond", Kind::SubUCond)
      .Case("usub_sat", Kind::SubUSat)
      .Default(std::nullopt);
}

Expected<Scope> gpuatomic::readSyncScope(StringRef name) {
  StringRef stem = name;
  stem.consume_back("one-as");
  std::optional<Scope> scope =
      StringSwitch<std::optional<Scope>>(stem.rtrim('-'))
          .Cases({"singlethread", "work_item"}, Scope::Subgroup)
          .Cases({"subgroup", "sub_group", "wavefront"}, Scope::Subgroup)
          .Cases({"workgroup", "work_group", "block"}, Scope::Workgroup)
          .Case("cluster", Scope::Cluster)
          .Cases({"device", "agent"}, Scope::Device)
          .Cases({"", "system", "all_svm_devices"}, Scope::System)
          .Default(std::nullopt);
  if (!scope)
    return makeError("the sync scope " + quote(name) +
                     " is unknown; use subgroup, workgroup, block, cluster or "
                     "device, or none for the whole system");
  return *scope;
}

Error gpuatomic::checkAtomicAlignment(uint64_t bytes, uint64_t alignment) {
  if (alignment >= bytes)
    return Error::success();
  return makeError("this atomic is on " + countOf(bytes, "byte") +
                   " but is aligned to " + Twine(alignment) +
                   "; a GPU needs the alignment to be the size");
}
