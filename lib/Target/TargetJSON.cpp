//===- TargetJSON.cpp - A target inside a JSON document -------------------===//

#include "Target/TargetJSON.h"

#include "Support/Input.h"
#include "Target/Instructions.h"
#include "Target/Names.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::detail;

static constexpr int64_t targetFormat = 1;

/// Older releases lack some keys, which are written only where they say
/// something.
template <typename T, typename Visitor, typename... Range>
static void visitOptional(Visitor &visit, StringRef key, T &field,
                          Range... range) {
  if (field || !std::is_const_v<T>)
    visit(key, field, range...);
}

// These two give each field its key, for the reader and the writer alike.

template <typename T, typename Visitor>
static void visitSubgroup(T &subgroup, Api api, Visitor &visit) {
  visit("max_size", subgroup.maxSize, 0, 128);
  visitOptional(visit, "min_size", subgroup.minSize, 0, 128);
  visit("vote", subgroup.vote);
  visit("ballot", subgroup.ballot);
  visit("shuffle", subgroup.shuffle);
  visit("arithmetic", subgroup.arithmetic);
  visit("match", subgroup.match);
  if (api == Api::Vulkan)
    visit("maximal_reconvergence", subgroup.maximalReconvergence);
}

template <typename T, typename Visitor>
static void visitCapabilities(T &target, Visitor &visit) {
  constexpr unsigned most = std::numeric_limits<unsigned>::max();
  visit("cpu", target.isCPU);
  if (target.api == Api::CUDA)
    visitOptional(visit, "chip_specific", target.isChipSpecific);
  visit("f16", target.hasF16);
  visit("f64", target.hasF64);
  visit("keeps_subnormals", target.keepsSubnormals);
  visit("keeps_special_values", target.keepsSpecialValues);
  if (target.api == Api::Vulkan)
    visit("rounds_to_nearest", target.roundsToNearest);
  visit("atomics", target.atomics);
  visit("flushing_atomics", target.flushingAtomics);
  visit("system_scope", target.hasSystemScope);
  visitOptional(visit, "fences_only_device", target.fencesOnlyDevice);
  visit("seq_cst", target.hasSeqCst);
  visit("ordered_atomics", target.hasOrderedAtomics);
  visit("generic_pointers", target.hasGenericPointers);
  visit("subgroup", target.subgroup);
  visit("workgroup_memory_bytes", target.workgroupMemoryBytes, 0, most);
  if (target.api == Api::CUDA)
    visit("launch_memory_bytes", target.launchMemoryBytes, 0, most);
  visitOptional(visit, "cache_bytes", target.cacheBytes, 0, most);
  visit("max_workgroup_size", target.maxWorkgroupSize, 1, most);
  visit("argument_bytes", target.argumentBytes, 0, most);
}

namespace {
struct FieldWriter {
  json::OStream &json;
  Api api;

  void operator()(StringRef key, bool flag) { json.attribute(key, flag); }
  void operator()(StringRef key, unsigned number, unsigned, unsigned) {
    json.attribute(key, number);
  }
  void operator()(StringRef key, const std::set<Scalar> &types) {
    json.attributeArray(key, [&] {
      for (Scalar type : types)
        json.value(getName(type));
    });
  }
  void operator()(StringRef key, const std::set<Instruction> &instructions) {
    json.attributeArray(key, [&] {
      for (const Instruction &instruction : instructions)
        json.value(instruction.getName());
    });
  }
  void operator()(StringRef key,
                  const std::map<Instruction, Support> &atomics) {
    json.attributeObject(key, [&] {
      for (const auto &[instruction, support] : atomics)
        json.attribute(instruction.getName(), supportNames[size_t(support)]);
    });
  }
  void operator()(StringRef key, const SubgroupFeatures &subgroup) {
    json.attributeObject(key, [&] { visitSubgroup(subgroup, api, *this); });
  }
};

/// Leaves a field as it is if its key is missing.
struct FieldReader {
  const JSONReader &object;
  const Target &target;
  std::vector<StringRef> keys;

  template <typename Field, typename... Range>
  void operator()(StringRef key, Field &field, Range... range) {
    keys.push_back(key);
    if (object[key].exists()) {
      field = {};
      read(object[key], field, range...);
    }
  }

  void read(const JSONReader &json, bool &flag) { flag = json.getBool(); }
  void read(const JSONReader &json, unsigned &number, unsigned min,
            unsigned max) {
    number = json.getInteger(min, max);
  }
  void read(const JSONReader &json, std::set<Scalar> &types) {
    constexpr size_t first = size_t(Scalar::F16), last = size_t(Scalar::F64);
    ArrayRef<StringRef> floats(scalarNames + first, scalarNames + last + 1);
    for (const JSONReader &element : json.getElements())
      types.insert(Scalar(first + element.getChoice(floats)));
  }
  void read(const JSONReader &json, std::set<Instruction> &instructions) {
    for (const JSONReader &element : json.getElements())
      for (const Instruction &instruction : parse(element, element.getString()))
        instructions.insert(instruction);
  }
  void read(const JSONReader &json, std::map<Instruction, Support> &atomics) {
    // Keys come sorted, so `add.f32.global` overrides `add.f32`.
    for (StringRef name : json.getKeys())
      for (const Instruction &instruction : parse(json, name))
        atomics[instruction] = Support(json[name].getChoice(supportNames));
  }
  void read(const JSONReader &json, SubgroupFeatures &subgroup) {
    FieldReader reader{json, target, {}};
    visitSubgroup(subgroup, target.api, reader);
    json.allowKeys(reader.keys);
  }

  std::vector<Instruction> parse(const JSONReader &place, StringRef name) {
    std::vector<Instruction> named;
    place.fail(parseInstruction(name, target).moveInto(named));
    return named;
  }
};
} // namespace

void gpuatomic::detail::writeTarget(json::OStream &json, const Target &target) {
  json.object([&] {
    json.attribute("format", targetFormat);
    json.attribute("name", toJSONString(target.name));
    json.attribute("api", getName(target.api));
    json.attribute("version", target.version);
    FieldWriter writer{json, target.api};
    visitCapabilities(target, writer);
  });
}

/// The preset that supplies whatever the document leaves out.
static Target readBase(const JSONReader &json) {
  auto api = Api(json["api"].getChoice(apiNames));
  if (api == Api::CUDA) {
    unsigned sm = json["version"].getInteger(60, 120);
    if (Error error = getPreset("sm_" + std::to_string(sm)).takeError())
      json["version"].fail(std::move(error));
    return getCUDATarget(sm);
  }
  Target target = cantFail(getPreset(getName(api)));
  target.version = json["version"].getInteger(10, 16);
  return target;
}

/// Refuses what no code of the target's API and version can express.
static void checkAgainstApi(const JSONReader &json, const Target &target,
                            const Target &base) {
  auto check = [&](const JSONReader &place, bool claimed, bool possible) {
    if (claimed && !possible)
      place.fail("must be false for " + base.name);
  };
  check(json["system_scope"], target.hasSystemScope, base.api != Api::Vulkan);
  check(json["seq_cst"], target.hasSeqCst, base.hasSeqCst);
  check(json["ordered_atomics"], target.hasOrderedAtomics,
        base.hasOrderedAtomics);
  check(json["generic_pointers"], target.hasGenericPointers,
        base.hasGenericPointers);
  if (!json["subgroup"].exists())
    return;
  const SubgroupFeatures &subgroup = target.subgroup;
  check(json["subgroup"]["match"], subgroup.match, base.subgroup.match);
  if (base.api == Api::CUDA && subgroup.maxSize > base.subgroup.maxSize)
    json["subgroup"]["max_size"].fail("must be at most " +
                                      Twine(base.subgroup.maxSize) + " for " +
                                      base.name);
}

Target gpuatomic::detail::readTarget(const JSONReader &json) {
  int64_t format =
      json["format"].getInteger(1, std::numeric_limits<int>::max());
  if (format > targetFormat)
    json.fail("target format " + Twine(format) +
              " is newer than this release, which reads format " +
              Twine(targetFormat));
  const Target base = readBase(json);
  Target target = base;
  if (json["name"].exists())
    target.name = json["name"].getString().str();
  FieldReader reader{json, target, {"format", "name", "api", "version"}};
  visitCapabilities(target, reader);
  json.allowKeys(reader.keys);
  checkAgainstApi(json, target, base);
  return target;
}

std::string Target::toJSON() const {
  std::string text;
  raw_string_ostream stream(text);
  json::OStream json(stream, /*IndentSize=*/2);
  writeTarget(json, *this);
  return text + "\n";
}

Expected<Target> Target::fromJSON(StringRef text) {
  Target target;
  if (Error error =
          JSONReader::read(decodeText(text.str()), [&](const JSONReader &json) {
            target = readTarget(json);
          }))
    return error;
  target.sanitize();
  return target;
}
