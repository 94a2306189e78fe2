//===- Bundle.cpp - The container of a compiled file ----------------------===//

#include "gpuatomic/Bundle/Bundle.h"

#include "Bundle/Manifest.h"
#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;
using namespace gpuatomic;

/// As in PNG, the line ends reveal a transfer in text mode.
static constexpr StringLiteral magic = "\x89GAB\r\n\x1A\n";
static constexpr size_t checksumBytes = 32;

namespace {
struct Header {
  char signature[magic.size()];
  support::ulittle32_t version;
  support::ulittle32_t manifestBytes;
  support::ulittle64_t codeBytes;
};
} // namespace

static std::string getChecksum(StringRef bytes) {
  return toStringRef(SHA256::hash(arrayRefFromStringRef(bytes))).str();
}

bool Bundle::hasMagic(StringRef bytes) {
  // The letters alone, so that a damaged bundle is not taken for source.
  return bytes.starts_with(magic.take_front(4));
}

std::string Bundle::serialize() const {
  std::string manifest = detail::writeManifest(*this);
  Header header;
  copy(magic, header.signature);
  header.version = formatVersion;
  header.manifestBytes = manifest.size();
  header.codeBytes = code.size();
  std::string bytes(reinterpret_cast<const char *>(&header), sizeof(header));
  bytes += manifest;
  bytes += code;
  return bytes + getChecksum(bytes);
}

/// Checks everything around the manifest and the code.
static Expected<Header> readHeader(StringRef bytes) {
  if (!Bundle::hasMagic(bytes))
    return makeError("not a bundle: it does not start as one");
  Header header;
  if (bytes.size() < sizeof(header))
    return makeError("the bundle is cut short inside its header");
  memcpy(&header, bytes.data(), sizeof(header));
  if (!bytes.starts_with(magic) || header.version == 0)
    return makeError("the bundle is damaged: its header is altered");
  if (header.version > Bundle::formatVersion)
    return makeError("the bundle has format version " +
                     Twine(uint32_t(header.version)) +
                     ", newer than this release, which reads version " +
                     Twine(Bundle::formatVersion) + "; compile it again");
  uint64_t size = SaturatingAdd<uint64_t>(
      sizeof(header) + checksumBytes + header.manifestBytes, header.codeBytes);
  if (bytes.size() != size)
    return makeError(Twine("the bundle is ") +
                     (bytes.size() < size ? "cut short" : "damaged") +
                     ": it has " + countOf(bytes.size(), "byte") +
                     ", but its header says " + Twine(size));
  if (getChecksum(bytes.drop_back(checksumBytes)) !=
      bytes.take_back(checksumBytes))
    return makeError("the bundle is damaged: its checksum does not match");
  return header;
}

Expected<Bundle> Bundle::parse(StringRef bytes) {
  Expected<Header> header = readHeader(bytes);
  if (!header)
    return header.takeError();
  StringRef body = bytes.drop_front(sizeof(Header)).drop_back(checksumBytes);
  Expected<Bundle> bundle =
      detail::readManifest(body.take_front(header->manifestBytes));
  if (!bundle)
    return addContext("malformed bundle", bundle.takeError());
  bundle->code = body.drop_front(header->manifestBytes).str();
  if (Error error = bundle->verify())
    return error;
  return bundle;
}

Expected<const Kernel *> Bundle::findKernel(StringRef name) const {
  if (name.empty() && kernels.size() == 1)
    return &kernels.front();
  for (const Kernel &kernel : kernels)
    if (kernel.name == name)
      return &kernel;
  // A C++ kernel also goes by its mangled name.
  for (const Kernel &kernel : kernels)
    if (!kernel.variants.empty() && kernel.variants.back().step.entry == name &&
        !StringRef(kernel.name).ends_with(("::" + name).str()))
      return &kernel;
  // One that was chosen as `MODULE::NAME` goes by `NAME` too.
  if (kernels.size() == 1 &&
      StringRef(kernels.front().name).ends_with(("::" + name).str()))
    return &kernels.front();

  if (kernels.empty())
    return makeError("there is no kernel");
  SmallVector<StringRef> names;
  for (const Kernel &kernel : kernels)
    names.push_back(kernel.name);
  if (name.empty())
    return makeError("there are " + Twine(names.size()) +
                     " kernels, so one must be named" + listChoices(names));
  return makeError("there is no kernel named " + quote(name) +
                   suggest(name, names));
}
