//===- Case.cpp - One point of the conformance sweep ----------------------===//

#include "Check/Case.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace gpuatomic::check {

template <typename Enum>
static StringRef pickName(Enum value, ArrayRef<const char *> names) {
  return names[static_cast<size_t>(value)];
}

StringRef getName(Language language) {
  return pickName(language, {"mlir", "llvm"});
}

StringRef getName(Kind kind) {
  static constexpr const char *names[] = {"addi",     "subi",
                                          "muli",     "andi",
                                          "ori",      "xori",
                                          "nandi",    "mins",
                                          "minu",     "maxs",
                                          "maxu",     "inc_wrap",
                                          "dec_wrap", "subu_cond",
                                          "subu_sat", "addf",
                                          "subf",     "mulf",
                                          "minimumf", "maximumf",
                                          "minnumf",  "maxnumf",
                                          "assign",   "load",
                                          "store",    "compare_exchange",
                                          "update",   "fence"};
  static_assert(std::size(names) == static_cast<size_t>(Kind::Fence) + 1);
  return pickName(kind, names);
}

StringRef getName(Space space) {
  return pickName(space, {"global", "workgroup", "generic", "private"});
}

StringRef getName(Order order) {
  return pickName(order,
                  {"relaxed", "acquire", "release", "acq_rel", "seq_cst"});
}

StringRef getName(Scope scope) {
  return pickName(scope, {"subgroup", "workgroup", "device", "system"});
}

StringRef getName(Status status) {
  return pickName(status, {"compiled", "right", "refused", "failed", "wrong"});
}

ArrayRef<ValueType> getValueTypes() {
  using Form = ValueType::Form;
  static constexpr ValueType types[] = {
      {"i8", Form::Plain, Scalar::I8, Scalar::I8},
      {"i16", Form::Plain, Scalar::I16, Scalar::I16},
      {"i32", Form::Plain, Scalar::I32, Scalar::I32},
      {"i64", Form::Plain, Scalar::I64, Scalar::I64},
      {"index", Form::Index, Scalar::I64, Scalar::I64},
      {"ptr", Form::Pointer, Scalar::I64, Scalar::I64},
      {"v4i8", Form::Vector, Scalar::I8, Scalar::I8, 4},
      {"v2i32", Form::Vector, Scalar::I32, Scalar::I32, 2},
      {"f16", Form::Plain, Scalar::F16, Scalar::F16},
      {"bf16", Form::Plain, Scalar::BF16, Scalar::BF16},
      {"f32", Form::Plain, Scalar::F32, Scalar::F32},
      {"f64", Form::Plain, Scalar::F64, Scalar::F64},
      {"v2f16", Form::Vector, Scalar::F16, Scalar::F16, 2},
      {"v4f16", Form::Vector, Scalar::F16, Scalar::F16, 4},
      {"v2bf16", Form::Vector, Scalar::BF16, Scalar::BF16, 2},
      {"v4bf16", Form::Vector, Scalar::BF16, Scalar::BF16, 4},
      {"v2f32", Form::Vector, Scalar::F32, Scalar::F32, 2},
      {"v4f32", Form::Vector, Scalar::F32, Scalar::F32, 4},
      {"cf32", Form::Complex, Scalar::ComplexF32, Scalar::ComplexF32},
      {"cf64", Form::Complex, Scalar::ComplexF64, Scalar::F64, 2},
  };
  return types;
}

const ValueType &getValueType(StringRef name) {
  const ValueType *found = find_if(getValueTypes(), [&](const ValueType &type) {
    return type.name == name;
  });
  assert(found != getValueTypes().end() && "no such type");
  return *found;
}

bool isInteger(Scalar type) {
  return is_contained({Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64},
                      type);
}

std::string Operation::getName() const {
  std::string name = check::getName(kind).str();
  switch (flavor) {
  case Flavor::Plain:
    return name;
  case Flavor::Preserve:
    return name + "-preserve";
  case Flavor::Reassoc:
    return name + "-reassoc";
  case Flavor::Message:
    return "message-" + name;
  }
  llvm_unreachable("unknown flavor");
}

std::string Case::getName() const {
  std::string use = usesResult ? "used" : "unused";
  if (operation.passesMessage())
    use = ("payload-" + check::getName(payloadSpace)).str();
  return join_items('.', operation.getName(), type->name, check::getName(space),
                    check::getName(order), check::getName(scope),
                    StringRef(asLoop ? "loop" : "native"), use,
                    StringRef(optimized ? "O2" : "O0"));
}

} // namespace gpuatomic::check
