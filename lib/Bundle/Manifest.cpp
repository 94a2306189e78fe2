//===- Manifest.cpp - All of a bundle but its code, as JSON ---------------===//

#include "Bundle/Manifest.h"

#include "Target/Names.h"
#include "Target/TargetJSON.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;

/// In the order of `Parameter::Kind`.
static constexpr StringRef kindNames[] = {"scalar", "memref", "pointer",
                                          "local"};

namespace {
/// A field that older releases lack. It has no key while it is 0 or empty.
template <typename Field>
struct Optional {
  Field &field;
};
template <typename Field>
Optional(Field &) -> Optional<Field>;
} // namespace

/// Gives each field of a record its key, for the reader and the writer alike.
template <typename Record, typename Visitor>
static void visitFields(Record &record, Visitor visit) {
  using T = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<T, Parameter>) {
    visit("kind", record.kind);
    visit("type", record.type);
    visit("sizes", record.sizes);
    visit("strides", record.strides);
    visit("whole_words", record.needsWholeWords);
  } else if constexpr (std::is_same_v<T, EntryArgument>) {
    visit("pointer", record.isPointer);
    visit("bytes", record.bytes);
    visit("value", record.value);
    visit("local", Optional{record.isLocal});
  } else if constexpr (std::is_same_v<T, Step>) {
    visit("entry", record.entry);
    visit("grid", record.grid);
    visit("block", record.block);
    visit("arguments", record.arguments);
    visit("shared_bytes", Optional{record.sharedBytes});
  } else if constexpr (std::is_same_v<T, Variant>) {
    visit("conditions", record.conditions);
    visit("step", record.step);
  } else if constexpr (std::is_same_v<T, Requirement>) {
    visit("condition", record.condition);
    visit("message", record.message);
  } else if constexpr (std::is_same_v<T, Scratch>) {
    visit("type", record.type);
    visit("cells", record.cells);
    visit("left_zero", Optional{record.isLeftZero});
  } else if constexpr (std::is_same_v<T, Kernel>) {
    visit("name", record.name);
    visit("parameters", record.parameters);
    visit("requirements", record.requirements);
    visit("scratch", record.scratch);
    visit("passes", record.passes);
    visit("variants", record.variants);
    visit("after", record.after);
    visit("assertions", Optional{record.assertions});
  } else if constexpr (std::is_same_v<T, Explanation>) {
    visit("function", record.function);
    visit("file", record.file);
    visit("line", record.line);
    visit("column", record.column);
    visit("operation", record.operation);
    visit("strategy", record.strategy);
    visit("message", record.message);
  } else {
    visit("target", record.target);
    visit("kernels", record.kernels);
    visit("explanations", record.explanations);
  }
}

static bool isSet(bool flag) { return flag; }
static bool isSet(const Expr &expr) { return expr.str() != "0"; }
static bool isSet(const std::vector<std::string> &list) {
  return !list.empty();
}

namespace {
struct Writer {
  json::OStream &json;

  void write(bool flag) { json.value(flag); }
  void write(unsigned number) { json.value(number); }
  void write(int64_t number) { json.value(number); }
  void write(const std::string &text) { json.value(toJSONString(text)); }
  void write(Scalar type) { json.value(getName(type)); }
  void write(Parameter::Kind kind) { json.value(kindNames[size_t(kind)]); }
  void write(const Expr &expr) { json.value(expr.str()); }
  void write(const Target &target) { writeTarget(json, target); }
  void write(const std::array<Expr, 3> &extent) { writeEach(extent); }

  template <typename T>
  void write(const std::vector<T> &elements) {
    writeEach(elements);
  }

  template <typename Record>
  void write(const Record &record) {
    json.objectBegin();
    visitFields(record, [this](StringRef key, const auto &field) {
      this->writeField(key, field);
    });
    json.objectEnd();
  }

  template <typename Field>
  void writeField(StringRef key, const Field &field) {
    json.attributeBegin(key);
    write(field);
    json.attributeEnd();
  }

  template <typename Field>
  void writeField(StringRef key, const Optional<Field> &optional) {
    if (isSet(optional.field))
      writeField(key, optional.field);
  }

  template <typename Range>
  void writeEach(const Range &elements) {
    json.arrayBegin();
    for (const auto &element : elements)
      write(element);
    json.arrayEnd();
  }
};

struct Reader {
  const JSONReader &json;

  void read(bool &flag) { flag = json.getBool(); }
  void read(unsigned &number) { number = json.getInteger(0, UINT32_MAX); }
  void read(int64_t &number) {
    number = json.getInteger(Parameter::dynamic, int64_t(1) << 62);
  }
  void read(std::string &text) { text = json.getString().str(); }
  void read(Scalar &type) { type = Scalar(json.getChoice(scalarNames)); }
  void read(Parameter::Kind &kind) {
    kind = Parameter::Kind(json.getChoice(kindNames));
  }
  void read(Expr &expr) {
    json.fail(Expr::parse(json.getString()).moveInto(expr));
  }
  void read(Target &target) { target = readTarget(json); }

  void read(std::array<Expr, 3> &extent) {
    std::vector<Expr> elements;
    read(elements);
    if (elements.size() != extent.size())
      return json.fail("expected 3 expressions");
    llvm::move(elements, extent.begin());
  }

  template <typename T>
  void read(std::vector<T> &elements) {
    constexpr size_t maxElements = 1 << 20;
    for (const JSONReader &element : json.getElements(maxElements))
      Reader{element}.read(elements.emplace_back());
  }

  template <typename Field>
  void read(Optional<Field> &optional) {
    if (json.exists())
      read(optional.field);
  }

  template <typename Record>
  void read(Record &record) {
    SmallVector<StringRef, 8> keys;
    visitFields(record, [&](StringRef key, auto &&field) {
      keys.push_back(key);
      Reader{json[key]}.read(field);
    });
    json.allowKeys(keys);
  }
};
} // namespace

std::string gpuatomic::detail::writeManifest(const Bundle &bundle) {
  std::string text;
  raw_string_ostream stream(text);
  json::OStream json(stream);
  Writer{json}.write(bundle);
  return text;
}

Expected<Bundle> gpuatomic::detail::readManifest(StringRef text) {
  Bundle bundle;
  if (Error error = JSONReader::read(
          text, [&](const JSONReader &json) { Reader{json}.read(bundle); }))
    return error;
  return bundle;
}
