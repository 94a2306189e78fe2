//===- Output.cpp - Files that appear whole or not at all -----------------===//

#include "Support/Output.h"

#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <random>

using namespace llvm;
using namespace gpuatomic;
namespace fs = llvm::sys::fs;

static Error cannotWrite(StringRef path, Error error) {
  return addContext("cannot write " + quote(path), std::move(error));
}

static Error writeAll(raw_fd_ostream &stream, ArrayRef<StringRef> pieces) {
  for (StringRef piece : pieces)
    stream << piece;
  stream.flush();
  std::error_code code = stream.error();
  stream.clear_error();
  return errorCodeToError(code);
}

static bool isStandardOutput(StringRef path) {
  return path == "-" || path == "/dev/stdout";
}

/// A rename would bypass whoever holds the descriptor that such a path names.
static bool namesDescriptor(StringRef path) {
  return path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/");
}

static std::string getFolder(StringRef path) {
  StringRef folder = sys::path::parent_path(path);
  return folder.empty() ? "." : folder.str();
}

Error gpuatomic::checkWritable(StringRef path) {
  if (isStandardOutput(path))
    return Error::success();
  if (path.empty())
    return cannotWrite(path, makeError("the path is empty"));
  if (fs::is_directory(path))
    return cannotWrite(path, makeError("it is a folder"));
  std::string existing = fs::exists(path) ? path.str() : getFolder(path);
  return cannotWrite(
      path, errorCodeToError(fs::access(existing, fs::AccessMode::Write)));
}

OutputFiles::~OutputFiles() {
  for (const Pending &file : pending) {
    std::ignore = fs::remove(file.temporary);
    sys::DontRemoveFileOnSignal(file.temporary);
  }
}

Error OutputFiles::stage(StringRef path, ArrayRef<StringRef> pieces) {
  if (isStandardOutput(path))
    return writeAll(outs(), pieces);
  fs::file_status status;
  bool exists = !fs::status(path, status);
  if (exists && (!fs::is_regular_file(status) || namesDescriptor(path))) {
    std::error_code code;
    raw_fd_ostream stream(path, code);
    return code ? errorCodeToError(code) : writeAll(stream, pieces);
  }

  // A symbolic link stays a link, and a private file stays private.
  SmallString<128> destination = path;
  if (exists)
    if (std::error_code code = fs::real_path(path, destination))
      return errorCodeToError(code);
  // LLVM's TempFile would take a `%` in the folder's name for a wildcard.
  std::string temporary = (getFolder(destination) + "/.gpuatomic-" +
                           Twine::utohexstr(std::random_device()()) + ".tmp")
                              .str();
  std::error_code code;
  raw_fd_ostream stream(temporary, code, fs::CD_CreateNew);
  if (code)
    return errorCodeToError(code);
  pending.push_back({temporary, destination.str().str()});
  sys::RemoveFileOnSignal(temporary);
  if (exists)
    code = fs::setPermissions(temporary, status.permissions());
  return code ? errorCodeToError(code) : writeAll(stream, pieces);
}

Error OutputFiles::add(StringRef path, ArrayRef<StringRef> pieces) {
  if (Error error = checkWritable(path))
    return error;
  return cannotWrite(path, stage(path, pieces));
}

Error OutputFiles::commit() {
  for (const Pending &file : pending)
    if (std::error_code code = fs::rename(file.temporary, file.destination))
      return cannotWrite(file.destination, errorCodeToError(code));
  return Error::success();
}

Error gpuatomic::writeFile(StringRef path, StringRef bytes) {
  OutputFiles files;
  if (Error error = files.add(path, bytes))
    return error;
  return files.commit();
}
