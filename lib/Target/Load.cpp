//===- Load.cpp - A target from a name, a file or text --------------------===//

#include "Support/Error.h"
#include "Support/Input.h"
#include "gpuatomic/Target/Target.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace gpuatomic;

Expected<Target> gpuatomic::loadTarget(StringRef description) {
  constexpr uint64_t maxTargetBytes = 1 << 20;
  bool isText =
      StringRef(decodeText(description.str())).ltrim().starts_with("{");
  bool isFile = !is_contained(getPresetNames(), description) &&
                (sys::fs::is_regular_file(description) ||
                 (!isText && (description.contains('/') ||
                              description.ends_with_insensitive(".json"))));
  if (!isFile && !isText)
    return getPreset(description);

  Expected<std::string> text =
      isFile ? readFile(description, maxTargetBytes) : description.str();
  if (!text)
    return text.takeError();
  Expected<Target> target = Target::fromJSON(*text);
  if (!target)
    return addContext(isFile ? description : "target", target.takeError());
  return target;
}
