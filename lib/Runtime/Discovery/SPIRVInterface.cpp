//===- SPIRVInterface.cpp - What a SPIR-V module needs and takes ----------===//

#include "Runtime/Discovery/SPIRVInterface.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Endian.h"

#include <map>
#include <set>
#include <spirv/unified1/spirv.hpp11>

using namespace llvm;
using namespace gpuatomic::detail;
using Words = ArrayRef<support::ulittle32_t>;

static StringRef getString(Words words) {
  return StringRef(reinterpret_cast<const char *>(words.data()),
                   4 * words.size())
      .split('\0')
      .first;
}

static bool isDeviceMemory(uint32_t storage) {
  return is_contained(
      {spv::StorageClass::CrossWorkgroup, spv::StorageClass::UniformConstant},
      static_cast<spv::StorageClass>(storage));
}

Expected<SPIRVInterface> SPIRVInterface::read(StringRef code) {
  constexpr size_t headerWords = 5;
  Words words(reinterpret_cast<const support::ulittle32_t *>(code.data()),
              code.size() / 4);
  if (code.size() % 4 != 0 || words.size() < headerWords ||
      words[0] != spv::MagicNumber)
    return createStringError("the code is not SPIR-V");

  SPIRVInterface interface;
  interface.minorVersion = words[1] >> 8 & 0xff;
  std::vector<std::pair<StringRef, uint32_t>> entries;
  std::set<uint32_t> pointerTypes;
  std::map<uint32_t, std::vector<bool>> parameters;
  uint32_t function = 0;
  for (words = words.drop_front(headerWords); !words.empty();) {
    size_t length = words[0] >> spv::WordCountShift;
    if (length == 0 || length > words.size())
      return createStringError("the SPIR-V code is cut short");
    auto op = static_cast<spv::Op>(words[0] & spv::OpCodeMask);
    if (op == spv::Op::OpCapability && length > 1)
      interface.capabilities.push_back(words[1]);
    else if (op == spv::Op::OpEntryPoint && length > 3)
      entries.emplace_back(getString(words.slice(3, length - 3)), words[2]);
    else if (op == spv::Op::OpTypePointer && length > 2 &&
             isDeviceMemory(words[2]))
      pointerTypes.insert(words[1]);
    else if (op == spv::Op::OpFunction && length > 2)
      function = words[2];
    else if (op == spv::Op::OpFunctionParameter && length > 1)
      parameters[function].push_back(pointerTypes.count(words[1]) != 0);
    words = words.drop_front(length);
  }
  for (auto [name, id] : entries)
    interface.entries[name] = parameters[id];
  return interface;
}
