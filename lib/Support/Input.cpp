//===- Input.cpp - Reading files within a limit ---------------------------===//

#include "Support/Input.h"

#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace gpuatomic;

static Expected<std::string> readAll(sys::fs::file_t file, uint64_t limit) {
  auto tooLarge = [&] {
    return makeError("it is larger than the limit of " + formatBytes(limit));
  };
  std::string bytes;
  sys::fs::file_status status;
  if (!sys::fs::status(file, status) && sys::fs::is_regular_file(status)) {
    if (status.getSize() > limit)
      return tooLarge();
    bytes.reserve(status.getSize());
  }
  std::vector<char> chunk(1 << 16);
  while (true) {
    Expected<size_t> count = sys::fs::readNativeFile(file, chunk);
    if (!count)
      return count.takeError();
    if (*count == 0)
      return bytes;
    if (bytes.size() + *count > limit)
      return tooLarge();
    bytes.append(chunk.data(), *count);
  }
}

static Expected<std::string> openAndRead(StringRef path, uint64_t limit) {
  if (path == "-")
    return readAll(sys::fs::getStdinHandle(), limit);
  Expected<sys::fs::file_t> file = sys::fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  scope_exit close([&] { std::ignore = sys::fs::closeFile(*file); });
  return readAll(*file, limit);
}

Expected<std::string> gpuatomic::readFile(StringRef path, uint64_t limit) {
  Expected<std::string> bytes = openAndRead(path, limit);
  if (!bytes)
    return addContext("cannot read " +
                          (path == "-" ? "standard input" : quote(path)),
                      bytes.takeError());
  return bytes;
}

std::string gpuatomic::decodeText(std::string bytes) {
  ArrayRef<char> raw(bytes.data(), bytes.size());
  std::string converted;
  if (hasUTF16ByteOrderMark(raw) && convertUTF16ToUTF8String(raw, converted))
    return converted;
  constexpr StringLiteral utf8Mark = "\xEF\xBB\xBF";
  if (StringRef(bytes).starts_with(utf8Mark))
    bytes.erase(0, utf8Mark.size());
  return bytes;
}
