//===- ArgumentText.cpp - The forms of --arg, --grid and --block ----------===//

#include "ArgumentText.h"

#include "Literals.h"
#include "Support/Error.h"
#include "Support/Text.h"
#include "Target/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::run;

static Expected<ElementType> parseElementType(StringRef written) {
  std::string lower = written.lower();
  StringRef name = StringSwitch<StringRef>(lower)
                       .Case("index", "i64")
                       .Case("bool", "i1")
                       .Case("complex64", "complex<f32>")
                       .Case("complex128", "complex<f64>")
                       .Default(lower);
  if (std::optional<Scalar> scalar = parseScalar(name))
    return ElementType{*scalar};
  if (name.consume_front("ui") || name.consume_front("u"))
    if (is_contained({"8", "16", "32", "64"}, name))
      return ElementType{*parseScalar("i" + name.str()), /*isUnsigned=*/true};
  SmallVector<StringRef> choices = to_vector(gpuatomic::detail::scalarNames);
  choices.append({"index", "u8", "u16", "u32", "u64"});
  return makeError("unknown type " + quote(written) +
                   suggest(written, choices));
}

/// Reads such as `3x4xf32` or `i32`, and returns the size of the dense array.
static Expected<uint64_t> parseShape(StringRef text, Shape &sizes,
                                     ElementType &type) {
  text = text.trim();
  while (!text.empty() && isDigit(text.front())) {
    int64_t size;
    if (text.consumeInteger(10, size))
      return makeError("a size is too large");
    if (!text.consume_front_insensitive("x"))
      return makeError("expected 'x' and a type after the size " + Twine(size) +
                       ", as in 3x4xf32");
    sizes.push_back(size);
  }
  if (text.starts_with("?") || text.starts_with("-"))
    return makeError("each size must be a number, 0 or more");
  if (Error error = parseElementType(text).moveInto(type))
    return error;
  return getDenseBytes(sizes, type);
}

/// Splits at each comma that is outside parentheses.
static SmallVector<StringRef> splitValues(StringRef text) {
  SmallVector<StringRef> values;
  size_t start = 0;
  bool inside = false;
  for (auto [i, c] : enumerate(text)) {
    if (c == '(' || c == ')') {
      inside = c == '(';
    } else if (c == ',' && !inside) {
      values.push_back(text.slice(start, i));
      start = i + 1;
    }
  }
  values.push_back(text.drop_front(start));
  return values;
}

static Expected<ParsedArgument> parseArray(StringRef shape, StringRef list) {
  Array array;
  Expected<uint64_t> bytes = parseShape(shape, array.sizes, array.type);
  if (!bytes)
    return bytes.takeError();
  if (list.trim().empty())
    return *bytes == 0 ? Expected<ParsedArgument>(array)
                       : makeError("expected a value after '='");
  SmallVector<StringRef> values = splitValues(list);
  uint64_t cells = *bytes / array.type.getBytes();
  if (values.size() != 1 && values.size() != cells)
    return makeError("the shape has " + countOf(cells, "element") + ", but " +
                     Twine(values.size()) +
                     " values are given; give one for each, or one for all");
  for (StringRef value : values)
    if (Error error = parseLiteral(value, array.type, array.bytes))
      return error;
  return array;
}

static Expected<ParsedArgument> parseView(StringRef text) {
  ViewArgument view;
  if (text.consumeInteger(10, view.base) ||
      (text.consume_front("+") && text.consumeInteger(10, view.offset)) ||
      !text.consume_front(":"))
    return makeError("expected a view such as %0:8xf16 or %0+1:8xf16");
  if (Error error = parseShape(text, view.sizes, view.type).takeError())
    return error;
  return view;
}

Expected<ParsedArgument> run::parseArgument(StringRef text) {
  if (text.consume_front("@"))
    return FileArgument{text.str()};
  if (text.consume_front("%"))
    return parseView(text);
  if (text.ends_with_insensitive(".npy"))
    return makeError("a file is given as @PATH; did you mean " +
                     quote("@" + text.str()) + "?");
  if (!text.contains('='))
    return makeError(
        "expected a form such as 4xi32=0, 4xi32=1,2,3,4, i32=5 or @file.npy");
  auto [shape, list] = text.split('=');
  if (!shape.trim().equals_insensitive("local"))
    return parseArray(shape, list);
  LocalArgument local;
  if (list.trim().getAsInteger(10, local.bytes))
    return makeError("expected a number of bytes, as in local=1024");
  return local;
}

Expected<std::array<uint64_t, 3>> run::parseExtent(StringRef text) {
  std::array<uint64_t, 3> extent = {1, 1, 1};
  SmallVector<StringRef> numbers = splitValues(text);
  bool valid = numbers.size() <= extent.size();
  for (auto [number, size] : zip(numbers, extent))
    valid &= !number.trim().getAsInteger(10, size);
  if (!valid)
    return makeError(
        "expected X, X,Y or X,Y,Z in whole 64-bit numbers, but got " +
        quote(text));
  return extent;
}
