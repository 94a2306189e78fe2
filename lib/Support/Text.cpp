//===- Text.cpp - Pieces of messages --------------------------------------===//

#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

std::string gpuatomic::quote(StringRef text) {
  constexpr size_t maxLength = 200;
  std::string result = "'";
  for (unsigned char c : text.take_front(maxLength)) {
    if (c < ' ' || c == 0x7F)
      result += "\\x" + toHex(c);
    else
      result += c;
  }
  result += text.size() > maxLength ? "...'" : "'";
  return json::isUTF8(result) ? result : json::fixUTF8(result);
}

std::string gpuatomic::countOf(uint64_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}

std::string gpuatomic::formatBytes(uint64_t bytes) {
  if (bytes < 10000)
    return countOf(bytes, "byte");
  unsigned power = Log2_64(bytes) / 10;
  double amount = double(bytes) / (uint64_t(1) << (10 * power));
  std::string number = formatv("{0:F1}", amount);
  StringRef digits = number;
  digits.consume_back(".0");
  return (digits + " " + Twine("KMGTPE"[power - 1]) + "iB").str();
}

/// Drops the case and the punctuation of a name.
static std::string simplify(StringRef name) {
  std::string result;
  for (char c : name)
    if (!StringRef("-_. \t\r\n").contains(c))
      result += toLower(c);
  return result;
}

std::optional<StringRef> gpuatomic::findSameName(StringRef name,
                                                 ArrayRef<StringRef> choices) {
  std::string simple = simplify(name);
  for (StringRef choice : choices)
    if (simplify(choice) == simple)
      return choice;
  return std::nullopt;
}

std::string gpuatomic::suggest(StringRef name, ArrayRef<StringRef> choices) {
  std::string simple = simplify(name);
  unsigned limit = simple.size() < 6 ? 2 : 3;
  std::optional<StringRef> nearest;
  for (StringRef choice : choices) {
    unsigned distance = StringRef(simple).edit_distance(
        simplify(choice), /*AllowReplacements=*/true, limit + 1);
    if (distance < limit) {
      limit = distance;
      nearest = choice;
    }
  }
  if (nearest)
    return "; did you mean " + quote(*nearest) + "?";
  return listChoices(choices);
}

std::string gpuatomic::listChoices(ArrayRef<StringRef> choices) {
  constexpr size_t maxListed = 20;
  if (choices.empty())
    return "";
  return "; the choices are " + join(choices.take_front(maxListed), ", ") +
         (choices.size() > maxListed ? ", ..." : "");
}
