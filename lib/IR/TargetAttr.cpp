//===- TargetAttr.cpp - A target as an attribute --------------------------===//

#include "gpuatomic/IR/Dialect.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace gpuatomic;
namespace json = llvm::json;

/// Unlike `loadTarget`, reads no file: IR means the same on every machine.
static llvm::Expected<Target> readDescription(StringRef description) {
  if (description.ltrim().starts_with("{"))
    return Target::fromJSON(description);
  return getPreset(description);
}

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef description) {
  if (llvm::Error error = readDescription(description).takeError())
    return emitError() << llvm::toString(std::move(error));
  return success();
}

TargetAttr TargetAttr::get(MLIRContext *context, const Target &target) {
  std::string text = target.toJSON();
  std::optional<Target> preset =
      llvm::expectedToOptional(getPreset(target.name));
  return get(context, preset && preset->toJSON() == text ? target.name : text);
}

Target TargetAttr::getTarget() const {
  return llvm::cantFail(readDescription(getDescription()));
}

static json::Object getFields(const Target &target) {
  return *llvm::cantFail(json::parse(target.toJSON())).getAsObject();
}

static Attribute toAttribute(const json::Value &value, Builder builder) {
  if (std::optional<bool> flag = value.getAsBoolean())
    return builder.getBoolAttr(*flag);
  if (std::optional<int64_t> number = value.getAsInteger())
    return builder.getI64IntegerAttr(*number);
  if (const json::Array *array = value.getAsArray())
    return builder.getArrayAttr(
        llvm::map_to_vector(*array, [&](const json::Value &element) {
          return toAttribute(element, builder);
        }));
  const json::Object *object = value.getAsObject();
  if (!object)
    return builder.getStringAttr(*value.getAsString());
  NamedAttrList fields;
  for (const auto &[key, field] : *object)
    fields.append(StringRef(key), toAttribute(field, builder));
  return fields.getDictionary(builder.getContext());
}

/// Gives null for what no target file can hold, which its reader then refuses.
static json::Value toJSON(Attribute attr) {
  if (auto flag = dyn_cast<BoolAttr>(attr))
    return flag.getValue();
  if (auto number = dyn_cast<IntegerAttr>(attr))
    return number.getValue().trySExtValue();
  if (auto text = dyn_cast<StringAttr>(attr))
    return json::fixUTF8(text.getValue());
  if (auto array = dyn_cast<ArrayAttr>(attr))
    return json::Array(llvm::map_range(
        array, [](Attribute element) { return toJSON(element); }));
  auto fields = dyn_cast<DictionaryAttr>(attr);
  if (!fields)
    return nullptr;
  json::Object object;
  for (NamedAttribute field : fields)
    object[json::fixUTF8(field.getName())] = toJSON(field.getValue());
  return object;
}

Attribute TargetAttr::parse(AsmParser &parser, Type) {
  SMLoc place = parser.getCurrentLocation();
  std::string description;
  NamedAttrList changes;
  if (parser.parseLess() || parser.parseString(&description))
    return {};
  while (succeeded(parser.parseOptionalComma())) {
    StringRef key;
    Attribute value;
    if (parser.parseKeyword(&key) || parser.parseEqual() ||
        parser.parseAttribute(value))
      return {};
    changes.set(key, value);
  }
  if (parser.parseGreater())
    return {};

  llvm::Expected<Target> target = readDescription(description);
  if (target && !changes.empty()) {
    json::Object fields = getFields(*target);
    for (NamedAttribute change : changes)
      fields[change.getName().str()] = toJSON(change.getValue());
    target = Target::fromJSON(
        llvm::formatv("{0}", json::Value(std::move(fields))).str());
  }
  if (!target) {
    parser.emitError(place, llvm::toString(target.takeError()));
    return {};
  }
  return get(parser.getContext(), *target);
}

/// The preset that a target was made from, or else the least of its kind.
static Target getNearestPreset(const Target &target) {
  std::optional<Target> named =
      llvm::expectedToOptional(getPreset(target.name));
  if (named && named->api == target.api && named->version == target.version)
    return *named;
  return target.api == Api::CUDA
             ? getCUDATarget(target.version)
             : llvm::cantFail(getPreset(getName(target.api)));
}

void TargetAttr::print(AsmPrinter &printer) const {
  Target target = getTarget(), preset = getNearestPreset(target);
  json::Object fields = getFields(target);
  for (const auto &[key, usual] : getFields(preset)) {
    // A target file leaves some keys out where they are false or 0.
    auto [field, isMissing] = fields.try_emplace(key.str(), 0);
    if (isMissing && usual.getAsBoolean())
      field->second = false;
    if (field->second == usual)
      fields.erase(field);
  }
  printer << '<';
  printer.printString(preset.name);
  for (NamedAttribute change : cast<DictionaryAttr>(
           toAttribute(std::move(fields), Builder(getContext())))) {
    printer << ", " << change.getName().getValue() << " = ";
    printer.printAttributeWithoutType(change.getValue());
  }
  printer << '>';
}
