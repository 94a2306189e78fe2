//===- Literals.cpp - Elements as text ------------------------------------===//

#include "Literals.h"

#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <charconv>
#include <cmath>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::run;

/// The format of a float type, or null for any other.
static const fltSemantics *getSemantics(Scalar type) {
  switch (type) {
  case Scalar::F16:
    return &APFloat::IEEEhalf();
  case Scalar::BF16:
    return &APFloat::BFloat();
  case Scalar::F32:
    return &APFloat::IEEEsingle();
  case Scalar::F64:
    return &APFloat::IEEEdouble();
  default:
    return nullptr;
  }
}

static ElementType getPartType(ElementType complex) {
  return {complex.scalar == Scalar::ComplexF32 ? Scalar::F32 : Scalar::F64};
}

static Error notA(StringRef text, const Twine &what) {
  return makeError(quote(text) + " is not " + what);
}

static Error outOfRange(StringRef text, Scalar type) {
  return makeError(quote(text) + " is out of range for " + getName(type));
}

/// Takes the signed and the unsigned range alike, since integers have no sign.
static Expected<uint64_t> parseInteger(StringRef text, ElementType type) {
  if (type.scalar == Scalar::I1 &&
      (text.equals_insensitive("true") || text.equals_insensitive("false")))
    return text.equals_insensitive("true");
  StringRef digits = text;
  bool negative = digits.consume_front("-");
  if (!negative)
    digits.consume_front("+");
  bool hex = digits.consume_front_insensitive("0x");
  if (digits.empty() || !all_of(digits, hex ? isHexDigit : isDigit))
    return notA(text, "an integer");

  unsigned width = type.scalar == Scalar::I1 ? 1 : 8 * type.getBytes();
  uint64_t limit = maxUIntN(width), magnitude;
  if (negative)
    limit = type.isUnsigned ? 0 : limit / 2 + 1;
  if (digits.getAsInteger(hex ? 16 : 10, magnitude) || magnitude > limit)
    return outOfRange(text, type.scalar);
  return (negative ? -magnitude : magnitude) & maxUIntN(width);
}

static Expected<uint64_t> parseFloat(StringRef text, ElementType type) {
  // As in MLIR, hexadecimal digits with no exponent are the bits.
  if (text.starts_with_insensitive("0x") && !text.contains_insensitive('p'))
    return parseInteger(text, type);
  StringRef magnitude = text;
  bool negative = magnitude.consume_front("-");
  if (!negative)
    magnitude.consume_front("+");

  const fltSemantics &semantics = *getSemantics(type.scalar);
  APFloat value(semantics);
  if (magnitude.equals_insensitive("nan")) {
    value = APFloat::getQNaN(semantics, negative);
  } else if (magnitude.equals_insensitive("inf") ||
             magnitude.equals_insensitive("infinity")) {
    value = APFloat::getInf(semantics, negative);
  } else {
    // APFloat would take `1e` for 1.
    if (text.empty() || !(isDigit(text.back()) || text.back() == '.'))
      return notA(text, "a number");
    Expected<APFloat::opStatus> status =
        value.convertFromString(text, APFloat::rmNearestTiesToEven);
    if (!status) {
      consumeError(status.takeError());
      return notA(text, "a number");
    }
    if (*status & APFloat::opOverflow)
      return outOfRange(text, type.scalar);
  }
  return value.bitcastToAPInt().getZExtValue();
}

/// Splits `(1, -2)`, `1-2i`, `1-2j`, `2i` or `1` into its parts.
static std::pair<StringRef, StringRef> splitComplex(StringRef text) {
  if (text.starts_with("(") && text.ends_with(")"))
    text = text.drop_front().drop_back().trim();
  if (text.contains(','))
    return text.split(',');
  if (!text.consume_back("i") && !text.consume_back("j"))
    return {text, "0"};
  for (size_t i = text.size(); i-- > 1;)
    if ((text[i] == '+' || text[i] == '-') &&
        !StringRef("eEpP").contains(text[i - 1]))
      return {text.take_front(i), text.drop_front(i)};
  return {"0", text};
}

Error run::parseLiteral(StringRef text, ElementType type, std::string &bytes) {
  constexpr size_t maxLength = 2000;
  text = text.trim();
  if (text.size() > maxLength)
    return makeError("a value is longer than the limit of " +
                     countOf(maxLength, "character"));
  if (type.isComplex()) {
    auto [real, imaginary] = splitComplex(text);
    if (Error error = parseLiteral(real, getPartType(type), bytes))
      return error;
    return parseLiteral(imaginary, getPartType(type), bytes);
  }
  Expected<uint64_t> bits = getSemantics(type.scalar)
                                ? parseFloat(text, type)
                                : parseInteger(text, type);
  if (!bits)
    return bits.takeError();
  bytes.append(reinterpret_cast<const char *>(&*bits), type.getBytes());
  return Error::success();
}

/// The fewest digits that tell the value apart, laid out as Python does.
template <typename Float>
static std::string formatFloat(Float value) {
  if (std::isnan(value))
    return "nan";
  Float magnitude = std::abs(value);
  bool fixed =
      magnitude == 0 || (magnitude >= Float(1e-4) && magnitude < Float(1e16));
  char digits[64];
  char *end = std::to_chars(digits, std::end(digits), value,
                            fixed ? std::chars_format::fixed
                                  : std::chars_format::scientific)
                  .ptr;
  std::string text(digits, end);
  return fixed && !StringRef(text).contains('.') ? text + ".0" : text;
}

static std::string formatElement(const char *element, ElementType type) {
  if (type.isComplex()) {
    ElementType part = getPartType(type);
    std::string imaginary = formatElement(element + part.getBytes(), part);
    return formatElement(element, part) + (imaginary[0] == '-' ? "" : "+") +
           imaginary + "j";
  }
  uint64_t bits = 0;
  memcpy(&bits, element, type.getBytes());
  unsigned width = 8 * type.getBytes();
  if (const fltSemantics *semantics = getSemantics(type.scalar)) {
    APFloat value(*semantics, APInt(width, bits));
    return width == 64 ? formatFloat(value.convertToDouble())
                       : formatFloat(value.convertToFloat());
  }
  return type.isUnsigned ? utostr(bits) : itostr(SignExtend64(bits, width));
}

std::string run::formatArray(const Array &array) {
  uint64_t rowLength = array.sizes.empty() ? 1 : array.sizes.back();
  unsigned width = array.type.getBytes();
  std::string text;
  for (uint64_t i = 0; i < array.bytes.size() / width; ++i) {
    text += formatElement(array.bytes.data() + i * width, array.type);
    text += (i + 1) % rowLength == 0 ? '\n' : ' ';
  }
  return text.empty() ? "\n" : text;
}
