//===- LLVMSyntax.cpp - Kernels as LLVM IR text ---------------------------===//
//
// The text is what clang makes of OpenCL C for spirv64, or of CUDA for nvptx64.
// Each atomic has a debug location that names its own line.
//
//===----------------------------------------------------------------------===//

#include "Check/Reference.h"
#include "Check/Syntax.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace gpuatomic::check {

using Form = ValueType::Form;

static constexpr StringLiteral globalPointer = "ptr addrspace(1)";

static std::string spellElement(const ValueType &type) {
  if (type.form == Form::Pointer)
    return globalPointer.str();
  switch (type.element) {
  case Scalar::F16:
    return "half";
  case Scalar::BF16:
    return "bfloat";
  case Scalar::F32:
    return "float";
  case Scalar::F64:
    return "double";
  default:
    return getName(type.element).str();
  }
}

static std::string spellType(const ValueType &type) {
  if (type.form == Form::Vector)
    return formatv("<{0} x {1}>", type.lanes, spellElement(type));
  return spellElement(type);
}

static StringRef spellKind(Kind kind) {
  // In the order of `Kind`. LLVM has no atomic products.
  static constexpr const char *names[] = {
      "add",       "sub",       "",         "and",  "or",   "xor",
      "nand",      "min",       "umin",     "max",  "umax", "uinc_wrap",
      "udec_wrap", "usub_cond", "usub_sat", "fadd", "fsub", "",
      "fminimum",  "fmaximum",  "fmin",     "fmax", "xchg"};
  static_assert(std::size(names) == static_cast<size_t>(Kind::Assign) + 1);
  return names[static_cast<size_t>(kind)];
}

static StringRef spellOrder(Order order) {
  return order == Order::Relaxed ? "monotonic" : getName(order);
}

/// The strongest order that a failed compare-exchange, which only reads, has.
static Order getFailureOrder(Order order) {
  if (order == Order::Release)
    return Order::Relaxed;
  return order == Order::AcqRel ? Order::Acquire : order;
}

namespace {

class LLVMSyntax final : public Syntax {
public:
  explicit LLVMSyntax(Api api) : isPTX(api == Api::CUDA) {
    write("target triple = \"{0}\"",
          isPTX ? "nvptx64-nvidia-cuda" : "spirv64-unknown-unknown");
  }

  ThreadNumbers beginKernel(StringRef name, unsigned recordSize,
                            ArrayRef<Array> arrays) override;
  void endKernel() override {
    write("ret void");
    --depth;
    write("{0}", '}');
  }
  std::string finish() override;

  Value constant(int64_t number) override { return itostr(number); }
  Value compute(StringRef name, const Value &left,
                const Value &right) override {
    return define("{0} i64 {1}, {2}", name, left, right);
  }
  Value differ(const Value &left, const Value &right) override {
    return define("icmp ne i64 {0}, {1}", left, right);
  }
  Value widen(const Value &condition) override {
    return cast("zext", condition, "i1", "i64");
  }
  Value fromWords(const ValueType &type, ArrayRef<Value> words) override;
  SmallVector<Value> toWords(const ValueType &type,
                             const Value &value) override;

  Place getWord(const Value &thread, unsigned word) override {
    return {define("getelementptr inbounds [{0} x i64], {1} %records, i64 {2}, "
                   "i64 {3}",
                   recordWords, globalPointer, thread, word),
            globalPointer.str(), "", "i64"};
  }
  Place getElement(const Array &array, const Value &index) override;
  Place getGenericElement(const Array &array, const Value &index) override {
    Place place = getElement(array, index);
    std::string generic = isPTX ? "ptr" : "ptr addrspace(4)";
    place.base = cast("addrspacecast", place.base, place.baseType, generic);
    place.baseType = generic;
    return place;
  }
  Place select(const Value &condition, const Place &ifTrue,
               const Place &ifFalse) override {
    Place place = ifTrue;
    place.base = define("select i1 {0}, {1} {2}, {1} {3}", condition,
                        place.baseType, ifTrue.base, ifFalse.base);
    return place;
  }
  Value load(const Place &place) override {
    return define("load {0}, {1} {2}", place.elementType, place.baseType,
                  place.base);
  }
  void store(const Value &value, const Place &place) override {
    write("store {0} {1}, {2} {3}", place.elementType, value, place.baseType,
          place.base);
  }

  void beginIf(const Value &condition) override {
    Value body = makeName();
    joins.push_back(makeName());
    write("br i1 {0}, label {1}, label {2}", condition, body, joins.back());
    beginBlock(body);
  }
  void endIf() override {
    write("br label {0}", joins.back());
    beginBlock(joins.pop_back_val());
  }
  void barrier() override {
    // The 3 fences both local and global memory.
    write(isPTX ? "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"
                : "call spir_func void @_Z7barrierj(i32 3)");
  }
  unsigned fence(Order order, Scope scope) override {
    write("fence {0}, {1}", spellOrdering(order, scope), locateNextLine());
    return lineCount;
  }
  AtomicResult atomic(const AtomicStep &step) override;
  void comment(StringRef words) override { write("; {0}", words); }

private:
  /// Metadata below this number describes the module; the rest, its kernels.
  static constexpr size_t firstSubprogram = 4;

  void beginBlock(StringRef label) { write("{0}:", label.drop_front()); }
  Value cast(StringRef op, const Value &value, StringRef from, StringRef to) {
    return from == to ? value
                      : define("{0} {1} {2} to {3}", op, from, value, to);
  }
  std::string getSymbol(const Array &array) const {
    return array.space == Space::Workgroup
               ? "@" + kernels.back() + "_" + array.name
               : "%" + array.name;
  }
  size_t getSubprogram() const { return firstSubprogram + kernels.size() - 1; }
  std::string locateNextLine() const {
    return formatv("!dbg !DILocation(line: {0}, column: 3, scope: !{1})",
                   lineCount + 1, getSubprogram());
  }
  std::string spellOrdering(Order order, Scope scope) const;
  ThreadNumbers getThreadNumbers();

  bool isPTX;
  unsigned recordWords = 0;
  SmallVector<std::string> kernels;
  /// The blocks at which the open conditionals end.
  SmallVector<Value> joins;
};

} // namespace

ThreadNumbers LLVMSyntax::getThreadNumbers() {
  if (!isPTX)
    return {define("call spir_func i64 @_Z13get_global_idj(i32 0)"),
            define("call spir_func i64 @_Z12get_local_idj(i32 0)")};
  auto read = [&](StringRef name) {
    return cast("zext",
                define("call i32 @llvm.nvvm.read.ptx.sreg.{0}.x()", name),
                "i32", "i64");
  };
  Value local = read("tid"), group = read("ctaid"), size = read("ntid");
  return {compute("add", compute("mul", group, size), local), local};
}

ThreadNumbers LLVMSyntax::beginKernel(StringRef name, unsigned recordSize,
                                      ArrayRef<Array> arrays) {
  kernels.push_back(name.str());
  recordWords = recordSize;
  std::string arguments = (globalPointer + " %records").str();
  for (const Array &array : arrays) {
    if (array.space == Space::Global)
      arguments += formatv(", {0} {1}", globalPointer, getSymbol(array));
    if (array.space == Space::Workgroup)
      write("{0} = internal addrspace(3) global [{1} x {2}] undef, align 8",
            getSymbol(array), array.size, spellElement(*array.type));
  }
  write("define {0} void @{1}({2}) !dbg !{3} {{",
        isPTX ? "ptx_kernel" : "spir_kernel", name, arguments, getSubprogram());
  ++depth;
  for (const Array &array : arrays)
    if (array.space == Space::Private)
      write("{0} = alloca [{1} x {2}], align 8", getSymbol(array), array.size,
            spellElement(*array.type));
  return getThreadNumbers();
}

std::string LLVMSyntax::finish() {
  if (!isPTX) {
    write("declare spir_func i64 @_Z13get_global_idj(i32)");
    write("declare spir_func i64 @_Z12get_local_idj(i32)");
    write("declare spir_func void @_Z7barrierj(i32) convergent");
  }
  text += R"(!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "check.ll", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
)";
  for (auto [position, name] : enumerate(kernels))
    write("!{0} = distinct !DISubprogram(name: \"{1}\", file: !1, type: !3, "
          "spFlags: DISPFlagDefinition, unit: !0)",
          firstSubprogram + position, name);
  return std::move(text);
}

Value LLVMSyntax::fromWords(const ValueType &type, ArrayRef<Value> words) {
  if (type.form == Form::Pointer)
    return cast("inttoptr", words[0], "i64", globalPointer);
  std::string bits = "i" + utostr(getBitWidth(type.cell));
  std::string element = spellElement(type);
  Value vector = "poison";
  for (auto [lane, word] : enumerate(words)) {
    Value part =
        cast("bitcast", cast("trunc", word, "i64", bits), bits, element);
    if (type.form != Form::Vector)
      return part;
    vector = define("insertelement {0} {1}, {2} {3}, i32 {4}", spellType(type),
                    vector, element, part, lane);
  }
  return vector;
}

SmallVector<Value> LLVMSyntax::toWords(const ValueType &type,
                                       const Value &value) {
  if (type.form == Form::Pointer)
    return {cast("ptrtoint", value, globalPointer, "i64")};
  std::string bits = "i" + utostr(getBitWidth(type.cell));
  return map_to_vector(seq(type.lanes), [&](unsigned lane) {
    Value part = type.form == Form::Vector
                     ? define("extractelement {0} {1}, i32 {2}",
                              spellType(type), value, lane)
                     : value;
    return cast("zext", cast("bitcast", part, spellElement(type), bits), bits,
                "i64");
  });
}

Place LLVMSyntax::getElement(const Array &array, const Value &index) {
  std::string pointer = array.space == Space::Global      ? globalPointer.str()
                        : array.space == Space::Workgroup ? "ptr addrspace(3)"
                                                          : "ptr";
  std::string element = spellElement(*array.type);
  Value address =
      array.size
          ? define(
                "getelementptr inbounds [{0} x {1}], {2} {3}, i64 0, i64 {4}",
                array.size, element, pointer, getSymbol(array), index)
          : define("getelementptr inbounds {0}, {1} {2}, i64 {3}", element,
                   pointer, getSymbol(array), index);
  return {address, pointer, "", element};
}

std::string LLVMSyntax::spellOrdering(Order order, Scope scope) const {
  if (scope == Scope::System)
    return spellOrder(order).str();
  return formatv("syncscope(\"{0}\") {1}",
                 isPTX && scope == Scope::Workgroup ? "block" : getName(scope),
                 spellOrder(order));
}

AtomicResult LLVMSyntax::atomic(const AtomicStep &step) {
  std::string type = spellType(*step.type);
  std::string pointer = step.place.baseType + " " + step.place.base;
  std::string ordering = spellOrdering(step.order, step.scope);
  std::string tail =
      formatv("align {0}, {1}", step.type->lanes * getByteSize(step.type->cell),
              locateNextLine());

  AtomicResult result{lineCount + 1, "", ""};
  switch (step.operation.kind) {
  case Kind::Load:
    result.old =
        define("load atomic {0}, {1} {2}, {3}", type, pointer, ordering, tail);
    break;
  case Kind::Store:
    write("store atomic {0} {1}, {2} {3}, {4}", type, step.operand, pointer,
          ordering, tail);
    break;
  case Kind::CompareExchange: {
    Value pair = define("cmpxchg {0}, {1} {2}, {1} {3} {4} {5}, {6}", pointer,
                        type, step.expected, step.operand, ordering,
                        spellOrder(getFailureOrder(step.order)), tail);
    std::string whole = "{" + type + ", i1} " + pair;
    result.old = define("extractvalue {0}, 0", whole);
    result.succeeded = define("extractvalue {0}, 1", whole);
    break;
  }
  default:
    result.old = define("atomicrmw {0} {1}, {2} {3} {4}, {5}",
                        spellKind(step.operation.kind), pointer, type,
                        step.operand, ordering, tail);
  }
  return result;
}

std::unique_ptr<Syntax> createLLVMSyntax(Api api) {
  return std::make_unique<LLVMSyntax>(api);
}

} // namespace gpuatomic::check
