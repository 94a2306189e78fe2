//===- MLIRSyntax.cpp - Kernels as MLIR text ------------------------------===//

#include "Check/Reference.h"
#include "Check/Syntax.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace gpuatomic::check {

using Form = ValueType::Form;

static constexpr StringLiteral pointerType = "!llvm.ptr<1>";

static std::string spellElement(const ValueType &type) {
  if (type.form == Form::Index)
    return "index";
  if (type.form == Form::Complex)
    return type.element == Scalar::ComplexF32 ? "complex<f32>" : "complex<f64>";
  return getName(type.element).str();
}

static std::string spellType(const ValueType &type) {
  if (type.form == Form::Pointer)
    return pointerType.str();
  if (type.form == Form::Vector)
    return formatv("vector<{0}x{1}>", type.lanes, spellElement(type));
  return spellElement(type);
}

static std::string spellMemRef(const Array &array, bool withSpace) {
  return formatv(
      "memref<{0}x{1}{2}>", array.size ? utostr(array.size) : "?",
      spellElement(*array.type),
      withSpace ? (", #gpu.address_space<" + getName(array.space) + ">").str()
                : "");
}

static std::string spellArray(const Array &array) {
  if (array.type->form == Form::Pointer)
    return pointerType.str();
  // An argument without a space is global, but cannot be cast from there.
  return spellMemRef(array, array.space != Space::Global || array.escapes);
}

static std::string spellPlace(const Place &place) {
  return place.index.empty() ? place.base
                             : place.base + "[" + place.index + "]";
}

namespace {

class MLIRSyntax final : public Syntax {
public:
  MLIRSyntax() { open("gpu.module @check"); }

  ThreadNumbers beginKernel(StringRef name, unsigned recordSize,
                            ArrayRef<Array> arrays) override;
  void endKernel() override {
    write("gpu.return");
    close();
  }
  std::string finish() override {
    close();
    return std::move(text);
  }

  Value constant(int64_t number) override {
    return define("arith.constant {0} : i64", number);
  }
  Value compute(StringRef name, const Value &left,
                const Value &right) override {
    return define("arith.{0}i {1}, {2} : i64", name, left, right);
  }
  Value differ(const Value &left, const Value &right) override {
    return define("arith.cmpi ne, {0}, {1} : i64", left, right);
  }
  Value widen(const Value &condition) override {
    return cast("arith.extui", condition, "i1", "i64");
  }
  Value fromWords(const ValueType &type, ArrayRef<Value> words) override;
  SmallVector<Value> toWords(const ValueType &type,
                             const Value &value) override;

  Place getWord(const Value &thread, unsigned word) override {
    Value row = toIndex(thread);
    Value column = define("arith.constant {0} : index", word);
    return {"%records", recordsType, row + ", " + column, "i64"};
  }
  Place getElement(const Array &array, const Value &index) override;
  Place getGenericElement(const Array &array, const Value &index) override;
  Place select(const Value &condition, const Place &ifTrue,
               const Place &ifFalse) override;
  Value load(const Place &place) override {
    return define("memref.load {0} : {1}", spellPlace(place), place.baseType);
  }
  void store(const Value &value, const Place &place) override {
    write("memref.store {0}, {1} : {2}", value, spellPlace(place),
          place.baseType);
  }

  void beginIf(const Value &condition) override { open("scf.if " + condition); }
  void endIf() override { close(); }
  void barrier() override { write("gpu.barrier"); }
  unsigned fence(Order order, Scope scope) override {
    write("gpuatomic.fence scope({0}) order({1})", getName(scope),
          getName(order));
    return lineCount;
  }
  AtomicResult atomic(const AtomicStep &step) override;
  void comment(StringRef words) override { write("// {0}", words); }

private:
  void open(const std::string &head) {
    write("{0} {{", head);
    ++depth;
  }
  void close() {
    --depth;
    write("{0}", '}');
  }
  Value cast(StringRef op, const Value &value, StringRef from, StringRef to) {
    return from == to ? value
                      : define("{0} {1} : {2} to {3}", op, value, from, to);
  }
  Value toIndex(const Value &word) {
    return cast("arith.index_cast", word, "i64", "index");
  }
  Value fromIndex(const Value &index) {
    return cast("arith.index_cast", index, "index", "i64");
  }
  Value fromWord(Scalar type, const Value &word);
  Value toWord(Scalar type, const Value &value);
  void writeUpdateBody(const AtomicStep &step);

  std::string recordsType;
};

} // namespace

ThreadNumbers MLIRSyntax::beginKernel(StringRef name, unsigned recordSize,
                                      ArrayRef<Array> arrays) {
  recordsType = formatv("memref<?x{0}xi64>", recordSize);
  auto declare = [&](Space space) {
    SmallVector<std::string> list;
    for (const Array &array : arrays)
      if (array.space == space)
        list.push_back("%" + array.name + ": " + spellArray(array));
    return join(list, ", ");
  };
  std::string head = formatv("gpu.func @{0}(%records: {1}, {2})", name,
                             recordsType, declare(Space::Global));
  for (Space space : {Space::Workgroup, Space::Private})
    if (std::string list = declare(space); !list.empty())
      head += formatv(" {0}({1})", getName(space), list);
  open(head + " kernel");
  return {fromIndex(define("gpu.global_id x")),
          fromIndex(define("gpu.thread_id x"))};
}

Value MLIRSyntax::fromWord(Scalar type, const Value &word) {
  std::string bits = "i" + utostr(getBitWidth(type));
  return cast("arith.bitcast", cast("arith.trunci", word, "i64", bits), bits,
              getName(type));
}

Value MLIRSyntax::toWord(Scalar type, const Value &value) {
  std::string bits = "i" + utostr(getBitWidth(type));
  return cast("arith.extui", cast("arith.bitcast", value, getName(type), bits),
              bits, "i64");
}

Value MLIRSyntax::fromWords(const ValueType &type, ArrayRef<Value> words) {
  if (type.form == Form::Index)
    return toIndex(words[0]);
  if (type.form == Form::Pointer)
    return cast("llvm.inttoptr", words[0], "i64", pointerType);

  SmallVector<Value> parts;
  if (type.cell == Scalar::ComplexF32) {
    Value high = compute("shru", words[0], constant(32));
    parts = {fromWord(Scalar::F32, words[0]), fromWord(Scalar::F32, high)};
  } else {
    for (const Value &word : words)
      parts.push_back(fromWord(type.cell, word));
  }
  if (type.form == Form::Plain)
    return parts[0];
  return define("{0} {1} : {2}",
                type.form == Form::Vector ? "vector.from_elements"
                                          : "complex.create",
                join(parts, ", "), spellType(type));
}

SmallVector<Value> MLIRSyntax::toWords(const ValueType &type,
                                       const Value &value) {
  switch (type.form) {
  case Form::Plain:
    return {toWord(type.cell, value)};
  case Form::Index:
    return {fromIndex(value)};
  case Form::Pointer:
    return {cast("llvm.ptrtoint", value, pointerType, "i64")};
  case Form::Vector:
    return map_to_vector(seq(type.lanes), [&](unsigned lane) {
      return toWord(type.cell,
                    define("vector.extract {0}[{1}] : {2} from {3}", value,
                           lane, spellElement(type), spellType(type)));
    });
  case Form::Complex: {
    assert(type.cell == Scalar::ComplexF32 && "complex<f64> has no result");
    Value low =
        toWord(Scalar::F32, define("complex.re {0} : complex<f32>", value));
    Value high =
        toWord(Scalar::F32, define("complex.im {0} : complex<f32>", value));
    return {compute("or", low, compute("shl", high, constant(32)))};
  }
  }
  llvm_unreachable("unknown form");
}

Place MLIRSyntax::getElement(const Array &array, const Value &index) {
  Place place{"%" + array.name, spellArray(array), "",
              spellElement(*array.type)};
  if (array.type->form == Form::Pointer)
    place.base = define("llvm.getelementptr {0}[{1}] : ({2}, i64) -> {2}, i64",
                        place.base, index, pointerType);
  else
    place.index = toIndex(index);
  return place;
}

Place MLIRSyntax::getGenericElement(const Array &array, const Value &index) {
  Place place = getElement(array, index);
  std::string sized = spellMemRef(array, /*withSpace=*/false);
  Value generic =
      cast("memref.memory_space_cast", place.base, place.baseType, sized);
  place.baseType = "memref<?x" + place.elementType + ">";
  place.base = cast("memref.cast", generic, sized, place.baseType);
  return place;
}

Place MLIRSyntax::select(const Value &condition, const Place &ifTrue,
                         const Place &ifFalse) {
  Place place = ifTrue;
  place.base = define("arith.select {0}, {1}, {2} : {3}", condition,
                      ifTrue.base, ifFalse.base, place.baseType);
  place.index = define("arith.select {0}, {1}, {2} : index", condition,
                       ifTrue.index, ifFalse.index);
  return place;
}

void MLIRSyntax::writeUpdateBody(const AtomicStep &step) {
  std::string type = spellType(*step.type);
  Value current = makeName(), next;
  write("^bb0({0}: {1}):", current, type);
  if (isInteger(step.type->cell)) {
    Value five = define("arith.constant 5 : {0}", type);
    Value scaled = define("arith.muli {0}, {1} : {2}", current, five, type);
    next = define("arith.addi {0}, {1} : {2}", scaled, step.operand, type);
  } else {
    next =
        define("{0} {1}, {2} : {3}",
               step.type->form == Form::Complex ? "complex.sub" : "arith.subf",
               step.operand, current, type);
  }
  write("gpuatomic.yield {0} : {1}", next, type);
}

AtomicResult MLIRSyntax::atomic(const AtomicStep &step) {
  Operation::Flavor flavor = step.operation.flavor;
  std::string tail = formatv(
      "{0} scope({1}) order({2}){3}{4} : {5}, {6}", spellPlace(step.place),
      getName(step.scope), getName(step.order),
      flavor == Operation::Flavor::Reassoc ? " fastmath<reassoc>" : "",
      flavor == Operation::Flavor::Preserve ? " subnormals(preserve)" : "",
      spellType(*step.type), step.place.baseType);

  AtomicResult result{lineCount + 1, makeName(), makeName()};
  switch (step.operation.kind) {
  case Kind::Load:
    write("{0} = gpuatomic.load {1}", result.old, tail);
    break;
  case Kind::Store:
    write("gpuatomic.store {0}, {1}", step.operand, tail);
    break;
  case Kind::CompareExchange:
    write("{0}, {1} = gpuatomic.compare_exchange {2}, {3}, {4}", result.old,
          result.succeeded, step.expected, step.operand, tail);
    break;
  case Kind::Update:
    open(result.old + " = gpuatomic.update " + tail);
    writeUpdateBody(step);
    close();
    break;
  default:
    write("{0} = gpuatomic.modify {1} {2}, {3}", result.old,
          getName(step.operation.kind), step.operand, tail);
  }
  return result;
}

std::unique_ptr<Syntax> createMLIRSyntax() {
  return std::make_unique<MLIRSyntax>();
}

} // namespace gpuatomic::check
