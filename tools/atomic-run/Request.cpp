//===- Request.cpp - What the command line asks to run --------------------===//

#include "Request.h"

#include "Npy.h"
#include "Support/Error.h"
#include "Support/Output.h"
#include "Support/Text.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::run;

/// A shell leaves `~` as it is after `@` or `0=`.
static std::string expandTilde(StringRef path) {
  SmallString<128> expanded;
  sys::fs::expand_tilde(path, expanded);
  return expanded.str().str();
}

static Error readExtent(const cl::opt<std::string> &flag,
                        std::array<uint64_t, 3> &extent) {
  if (flag.getNumOccurrences() == 0)
    return makeError("--" + flag.ArgStr + " X[,Y,Z] is required");
  return addContext("--" + flag.ArgStr, parseExtent(flag).moveInto(extent));
}

static Error readLaunch(const Options &options, LaunchOptions &launch) {
  constexpr unsigned maxRepeat = 1000000;
  launch.timed = options.repeat.getNumOccurrences() > 0;
  if (launch.timed && (options.repeat == 0 || options.repeat > maxRepeat))
    return makeError("--repeat must be from 1 to " + Twine(maxRepeat));
  launch.sharedBytes = options.sharedBytes;
  if (Error error = readExtent(options.grid, launch.grid))
    return error;
  return readExtent(options.block, launch.block);
}

static Expected<ParsedArgument> readArgument(StringRef text) {
  Expected<ParsedArgument> argument = parseArgument(text);
  if (!argument || !std::holds_alternative<FileArgument>(*argument))
    return argument;
  return readNpy(expandTilde(std::get<FileArgument>(*argument).path));
}

static Error readIndex(StringRef text, size_t count, size_t &index) {
  if (text.getAsInteger(10, index))
    return makeError("expected the number of an argument");
  if (index >= count)
    return makeError("there is no argument " + Twine(index) +
                     ": the command line gives " + Twine(count) +
                     ", counted from 0");
  return Error::success();
}

static Error readSave(StringRef text, Request &request) {
  auto [number, path] = text.split('=');
  if (path.empty())
    return makeError("expected K=PATH, such as 0=out.npy");
  Request::Save save{0, expandTilde(path)};
  if (Error error = readIndex(number, request.arguments.size(), save.index))
    return error;
  for (const Request::Save &earlier : request.saves)
    if (earlier.path == save.path && earlier.index != save.index)
      return makeError("argument " + Twine(earlier.index) +
                       " is saved to the same path");
  request.saves.push_back(save);
  return checkWritable(save.path);
}

Expected<Request> Request::read(const Options &options) {
  Request request;
  if (Error error = readLaunch(options, request.launch))
    return error;
  for (auto [index, text] : enumerate(options.arguments))
    if (Error error =
            readArgument(text).moveInto(request.arguments.emplace_back()))
      return addContext("argument " + Twine(index) + " (" + quote(text) + ")",
                        std::move(error));
  for (StringRef text : options.prints)
    if (Error error = readIndex(text, request.arguments.size(),
                                request.prints.emplace_back()))
      return addContext("--print " + quote(text), std::move(error));
  for (StringRef text : options.saves)
    if (Error error = readSave(text, request))
      return addContext("--save " + quote(text), std::move(error));
  return request;
}
