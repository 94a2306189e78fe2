//===- Npy.cpp - NumPy's array files --------------------------------------===//

#include "Npy.h"

#include "Support/Error.h"
#include "Support/Input.h"
#include "Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::run;

static constexpr StringLiteral magic = "\x93NUMPY";

namespace {
struct DataType {
  StringLiteral code;
  ElementType type;
};

struct Header {
  std::optional<StringRef> descr;
  std::optional<bool> fortranOrder;
  std::optional<Shape> shape;
};

/// Reads the Python dictionary that describes the array.
class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : text(text) {}
  Expected<Header> parse();

private:
  bool consume(StringRef token) {
    text = text.ltrim();
    return text.consume_front(token);
  }
  std::optional<StringRef> parseString();
  std::optional<Shape> parseShape();
  bool parseEntry(Header &header);

  StringRef text;
};
} // namespace

static constexpr DataType dataTypes[] = {
    {"b1", {Scalar::I1}},
    {"i1", {Scalar::I8}},
    {"u1", {Scalar::I8, true}},
    {"i2", {Scalar::I16}},
    {"u2", {Scalar::I16, true}},
    {"i4", {Scalar::I32}},
    {"u4", {Scalar::I32, true}},
    {"i8", {Scalar::I64}},
    {"u8", {Scalar::I64, true}},
    {"f2", {Scalar::F16}},
    {"f4", {Scalar::F32}},
    {"f8", {Scalar::F64}},
    {"c8", {Scalar::ComplexF32}},
    {"c16", {Scalar::ComplexF64}},
    // NumPy saves an extension's bfloat16 as two opaque bytes.
    {"V2", {Scalar::BF16}}};

std::optional<StringRef> HeaderParser::parseString() {
  for (StringRef mark : {"'", "\""}) {
    if (!consume(mark))
      continue;
    StringRef contents;
    std::tie(contents, text) = text.split(mark);
    return contents;
  }
  return std::nullopt;
}

std::optional<Shape> HeaderParser::parseShape() {
  Shape shape;
  if (!consume("("))
    return std::nullopt;
  for (bool more = true; !consume(")"); more = consume(",")) {
    int64_t size;
    if (!more || text.consumeInteger(10, size) || size < 0)
      return std::nullopt;
    shape.push_back(size);
    consume("L"); // Python 2's mark of a long integer.
  }
  return shape;
}

bool HeaderParser::parseEntry(Header &header) {
  std::optional<StringRef> key = parseString();
  if (!key || !consume(":"))
    return false;
  if (*key == "descr") {
    header.descr = parseString();
    return header.descr.has_value();
  }
  if (*key == "shape") {
    header.shape = parseShape();
    return header.shape.has_value();
  }
  if (*key != "fortran_order")
    return false;
  header.fortranOrder = consume("True");
  return *header.fortranOrder || consume("False");
}

Expected<Header> HeaderParser::parse() {
  StringRef whole = text.trim();
  Header header;
  bool valid = consume("{");
  for (bool more = true; valid && !consume("}"); more = consume(","))
    valid = more && parseEntry(header);
  if (!valid && !header.descr && consume("["))
    return makeError("a structured dtype is not supported; save each field as "
                     "an array of its own");
  if (!valid || !text.trim().empty() || !header.descr || !header.fortranOrder ||
      !header.shape)
    return makeError("malformed .npy header " + quote(whole));
  return header;
}

/// Takes the header's text from the front of `bytes`, and leaves the data.
static Expected<StringRef> consumeHeader(StringRef &bytes) {
  constexpr uint32_t maxHeaderBytes = 1 << 16;
  if (bytes.starts_with("PK\x03\x04"))
    return makeError("this is a zip archive, as numpy.savez writes; save one "
                     "array with numpy.save");
  if (!bytes.consume_front(magic))
    return makeError("not a .npy file: it does not start as one");
  auto cutShort = [] {
    return makeError("the .npy file is cut short inside its header");
  };
  if (bytes.size() < 6)
    return cutShort();
  unsigned version = uint8_t(bytes[0]);
  if (version < 1 || version > 3)
    return makeError(".npy version " + Twine(version) +
                     " is not supported; versions 1 to 3 are");
  uint32_t length = version == 1 ? support::endian::read16le(bytes.data() + 2)
                                 : support::endian::read32le(bytes.data() + 2);
  bytes = bytes.drop_front(version == 1 ? 4 : 6);
  if (length > maxHeaderBytes)
    return makeError("the .npy header is larger than the limit of " +
                     formatBytes(maxHeaderBytes));
  if (length > bytes.size())
    return cutShort();
  StringRef text = bytes.take_front(length);
  bytes = bytes.drop_front(length);
  return text;
}

static Expected<ElementType> parseDataType(StringRef descr) {
  StringRef code =
      descr.find_first_of("<>|=") == 0 ? descr.drop_front() : descr;
  for (const DataType &dataType : dataTypes)
    if (dataType.code == code)
      return dataType.type;
  return makeError("dtype " + quote(descr) +
                   " is not supported; use bool, an integer, float16 to "
                   "float64, complex64 or complex128");
}

static void swapBytes(Array &array) {
  unsigned width = array.type.getBytes() / (array.type.isComplex() ? 2 : 1);
  for (auto it = array.bytes.begin(); it != array.bytes.end(); it += width)
    std::reverse(it, it + width);
}

static Shape getFortranStrides(ArrayRef<int64_t> sizes) {
  Shape strides;
  int64_t stride = 1;
  for (int64_t size : sizes) {
    strides.push_back(stride);
    stride *= size;
  }
  return strides;
}

Expected<Array> run::parseNpy(StringRef bytes) {
  Expected<StringRef> text = consumeHeader(bytes);
  if (!text)
    return text.takeError();
  Expected<Header> header = HeaderParser(*text).parse();
  if (!header)
    return header.takeError();

  Array array;
  array.sizes = *header->shape;
  if (Error error = parseDataType(*header->descr).moveInto(array.type))
    return error;
  Expected<uint64_t> size = getDenseBytes(array.sizes, array.type);
  if (!size)
    return size.takeError();
  if (bytes.size() != *size)
    return makeError(Twine("the .npy file is ") +
                     (bytes.size() < *size ? "cut short" : "too long") +
                     ": it has " + countOf(bytes.size(), "byte") +
                     " of data, but its shape needs " + Twine(*size));

  array.bytes = *header->fortranOrder
                    ? gather(bytes, array.sizes, getFortranStrides(array.sizes),
                             array.type.getBytes())
                    : bytes.str();
  if (header->descr->starts_with(">"))
    swapBytes(array);
  if (array.type.scalar == Scalar::I1)
    for (char &flag : array.bytes)
      flag = flag != 0;
  return array;
}

static Expected<Array> mapAndParse(StringRef path) {
  constexpr uint64_t maxFileBytes = uint64_t(64) << 30;
  uint64_t size = 0;
  if (!sys::fs::file_size(path, size) && size > maxFileBytes)
    return makeError("it is larger than the limit of " +
                     formatBytes(maxFileBytes));
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!file)
    return errorCodeToError(file.getError());
  return parseNpy((*file)->getBuffer());
}

Expected<Array> run::readNpy(StringRef path) {
  // A file is mapped, so that a wrong one is refused from its first bytes.
  if (path != "-" && sys::fs::is_regular_file(path))
    return mapAndParse(path);
  Expected<std::string> bytes = readFile(path);
  if (!bytes)
    return bytes.takeError();
  return parseNpy(*bytes);
}

std::string run::getNpyHeader(const Array &array) {
  ElementType type = array.type;
  if (type.scalar == Scalar::BF16)
    type = {Scalar::I16, /*isUnsigned=*/true};
  const DataType *dataType = find_if(dataTypes, [&](const DataType &d) {
    return d.type.scalar == type.scalar && d.type.isUnsigned == type.isUnsigned;
  });
  std::string text =
      (Twine("{'descr': '") + (type.getBytes() == 1 ? "|" : "<") +
       dataType->code + "', 'fortran_order': False, 'shape': (")
          .str();
  text += join(map_range(array.sizes, itostr), ", ");
  text += array.sizes.size() == 1 ? ",), }" : "), }";

  // The format aligns the data to 64 bytes, and ends the text with a newline.
  char versionAndLength[] = {1, 0, 0, 0};
  size_t prefix = magic.size() + sizeof(versionAndLength);
  text.resize(alignTo(prefix + text.size() + 1, 64) - prefix, ' ');
  text.back() = '\n';
  support::endian::write16le(versionAndLength + 2, text.size());
  return (magic + StringRef(versionAndLength, sizeof(versionAndLength)) + text)
      .str();
}
