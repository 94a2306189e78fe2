//===- JSONReader.cpp - Strict reading of JSON documents ------------------===//

#include "Support/JSONReader.h"

#include "Support/Error.h"
#include "Support/Text.h"

using namespace llvm;
using namespace gpuatomic;

/// LLVM's parser recurses without a limit, so depth is checked ahead of it.
static Error checkNesting(StringRef text) {
  constexpr int maxDepth = 32;
  int depth = 0;
  bool inString = false;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == '"')
      inString = !inString;
    else if (inString)
      i += c == '\\';
    else if (c == ']' || c == '}')
      --depth;
    else if ((c == '[' || c == '{') && ++depth > maxDepth)
      return makeError("JSON is nested deeper than the limit of " +
                       Twine(maxDepth));
  }
  return Error::success();
}

Error JSONReader::read(StringRef text,
                       function_ref<void(const JSONReader &)> read) {
  if (Error error = checkNesting(text))
    return error;
  Expected<json::Value> root = json::parse(text);
  if (!root)
    return addContext("invalid JSON", root.takeError());
  std::string fault;
  read(JSONReader(&*root, "", &fault));
  return fault.empty() ? Error::success() : makeError(fault);
}

void JSONReader::fail(const Twine &message) const {
  if (fault->empty())
    *fault = (path + (path.empty() ? "" : ": ") + message).str();
}

void JSONReader::fail(Error error) const {
  if (error)
    fail(toString(std::move(error)));
}

void JSONReader::expected(const Twine &what) const {
  fail((value ? "expected " : "missing; expected ") + what);
}

const json::Object *JSONReader::getObject() const {
  const json::Object *object = value ? value->getAsObject() : nullptr;
  if (!object)
    expected("an object");
  return object;
}

JSONReader JSONReader::operator[](StringRef key) const {
  const json::Object *object = getObject();
  return {object ? object->get(key) : nullptr,
          (path + (path.empty() ? "" : ".") + key).str(), fault};
}

std::vector<StringRef> JSONReader::getKeys() const {
  std::vector<StringRef> keys;
  if (const json::Object *object = getObject())
    for (const auto &member : *object)
      keys.push_back(member.first);
  llvm::sort(keys);
  return keys;
}

void JSONReader::allowKeys(ArrayRef<StringRef> keys) const {
  for (StringRef key : getKeys())
    if (!is_contained(keys, key))
      return fail("unknown key " + quote(key) + suggest(key, keys));
}

std::vector<JSONReader> JSONReader::getElements(size_t maxCount) const {
  std::vector<JSONReader> elements;
  const json::Array *array = value ? value->getAsArray() : nullptr;
  if (!array)
    expected("an array");
  else if (array->size() > maxCount)
    expected("at most " + countOf(maxCount, "element"));
  else if (fault->empty())
    for (auto [index, element] : enumerate(*array))
      elements.push_back(
          {&element, (path + "[" + Twine(index) + "]").str(), fault});
  return elements;
}

bool JSONReader::getBool() const {
  std::optional<bool> flag = value ? value->getAsBoolean() : std::nullopt;
  if (!flag)
    expected("true or false");
  return flag.value_or(false);
}

StringRef JSONReader::getString() const {
  std::optional<StringRef> text = value ? value->getAsString() : std::nullopt;
  if (!text)
    expected("a string");
  return text.value_or("");
}

int64_t JSONReader::getInteger(int64_t min, int64_t max) const {
  // The range is tested as a double first: LLVM converts 2^63 with overflow.
  std::optional<double> rough = value ? value->getAsNumber() : std::nullopt;
  if (rough && *rough < 0x1p63) {
    std::optional<int64_t> number = value->getAsInteger();
    if (number && *number >= min && *number <= max)
      return *number;
  }
  expected("an integer from " + Twine(min) + " to " + Twine(max));
  return min;
}

size_t JSONReader::getChoice(ArrayRef<StringRef> names) const {
  StringRef name = getString();
  const StringRef *found = find(names, name);
  if (found != names.end())
    return found - names.begin();
  fail("unknown value " + quote(name) + suggest(name, names));
  return 0;
}

json::Value gpuatomic::toJSONString(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}
