//===- EntryPoints.cpp - Interfaces and execution modes -------------------===//

#include "SPIRV/CallGraph.h"
#include "SPIRV/Rewrites.h"
#include "Support/Error.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <array>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::binary;
using spv::Decoration;
using spv::ExecutionMode;
using spv::Op;

/// Builds an OpExecutionMode or an OpDecorate, which have one form.
template <typename Kind>
static Inst annotate(Op opcode, Id id, Kind kind, ArrayRef<uint32_t> values) {
  Inst inst{opcode, 0, 0, {Operand::id(id), Operand::literal(kind)}};
  for (uint32_t value : values)
    inst.operands.push_back(Operand::literal(value));
  return inst;
}

/// Gives a mode to every entry point that lacks it. The modes with one value
/// are those of a float width, and count apart for each width.
static void addMode(Module &module, ExecutionMode mode,
                    ArrayRef<uint32_t> values = {}) {
  DenseSet<Id> done;
  for (const Inst &inst : module.executionModes)
    if (inst.get<ExecutionMode>(1) == mode &&
        (values.size() != 1 || inst.get(2) == values[0]))
      done.insert(inst.get(0));
  for (const Inst &entry : module.entryPoints)
    if (done.insert(entry.get(1)).second)
      module.executionModes.push_back(
          annotate(Op::OpExecutionMode, entry.get(1), mode, values));
}

static bool hasMode(const Module &module, ExecutionMode mode) {
  return any_of(module.executionModes, [&](const Inst &inst) {
    return inst.get<ExecutionMode>(1) == mode;
  });
}

Error binary::specializeWorkgroupSize(Module &module) {
  constexpr auto builtIn = static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize);
  std::array<Id, 3> sizes = {};
  for (const Inst &inst : module.annotations) {
    if (inst.isDecoration(Decoration::BuiltIn) && inst.get(2) == builtIn)
      return Error::success();
    if (inst.isDecoration(Decoration::SpecId) && inst.get(2) < sizes.size())
      sizes[inst.get(2)] = inst.get(0);
  }
  if (is_contained(sizes, 0)) {
    // Upstream's kernel ABI fixes the size of each entry point.
    size_t numFixed = count_if(module.executionModes, [](const Inst &inst) {
      return inst.get<ExecutionMode>(1) == ExecutionMode::LocalSize;
    });
    if (numFixed == module.entryPoints.size())
      return Error::success();
    return makeError("a module for Vulkan needs LocalSize, or the "
                     "specialisation constants 0, 1 and 2, for its workgroup "
                     "size");
  }

  Definitions definitions(module);
  Id sizeType = definitions[sizes[0]].type;
  SmallVector<uint32_t, 3> defaults = map_to_vector<3>(
      sizes, [&](Id id) { return std::max(definitions[id].get(0), 1u); });
  // The built-in overrides the mode, but some drivers look for the mode first.
  addMode(module, ExecutionMode::LocalSize, defaults);

  Id vectorType = module.createId(), vector = module.createId();
  module.globals.push_back({Op::OpTypeVector,
                            0,
                            vectorType,
                            {Operand::id(sizeType), Operand::literal(3)}});
  module.globals.push_back({Op::OpSpecConstantComposite, vectorType, vector,
                            map_to_vector<4>(sizes, Operand::id)});
  module.annotations.push_back(
      annotate(Op::OpDecorate, vector, Decoration::BuiltIn, builtIn));
  return Error::success();
}

/// A shader has no mode against fusing, only a decoration for each result. It
/// also keeps Mesa from dropping a conversion to a narrower type and back.
static void forbidContraction(Module &module) {
  DenseSet<Id> done;
  for (const Inst &inst : module.annotations)
    if (inst.isDecoration(Decoration::NoContraction))
      done.insert(inst.get(0));
  for (const Function &function : module.functions)
    for (const Inst &inst : function.body)
      if (is_contained({Op::OpFAdd, Op::OpFSub, Op::OpFMul, Op::OpFConvert},
                       inst.opcode) &&
          !done.contains(inst.result))
        module.annotations.push_back(annotate(Op::OpDecorate, inst.result,
                                              Decoration::NoContraction, {}));
}

void binary::requestStrictFloats(Module &module, const Target &target) {
  if (module.isKernel())
    return addMode(module, ExecutionMode::ContractionOff);

  forbidContraction(module);
  for (const Inst &inst : module.globals) {
    if (inst.opcode != Op::OpTypeFloat)
      continue;
    uint32_t width = inst.get(0);
    if (target.keepsSpecialValues.count(getFloatType(width)))
      addMode(module, ExecutionMode::SignedZeroInfNanPreserve, width);
    if (target.keepsSubnormals.count(getFloatType(width)))
      addMode(module, ExecutionMode::DenormPreserve, width);
    if (target.roundsToNearest.count(getFloatType(width)) &&
        !hasMode(module, ExecutionMode::RoundingModeRTZ))
      addMode(module, ExecutionMode::RoundingModeRTE, width);
  }
}

void binary::requestReconvergence(Module &module, const Target &target) {
  bool hasBallots = false;
  module.forEach([&](Inst &inst) {
    hasBallots |= inst.opcode == Op::OpGroupNonUniformBallot;
  });
  if (hasBallots && target.subgroup.maximalReconvergence)
    addMode(module, maximallyReconverges);
}

void binary::rebuildInterfaces(Module &module) {
  CallGraph graph(module);
  for (Inst &entry : module.entryPoints) {
    // The model and the function come first, then the name, then the list.
    std::string name = entry.getString(2);
    entry.operands.truncate(2);
    entry.appendString(name);
    for (const Inst *variable : graph.getVariables(entry.get(1)))
      if (module.version >= 14 ||
          is_contained({spv::StorageClass::Input, spv::StorageClass::Output},
                       variable->get<spv::StorageClass>(0)))
        entry.operands.push_back(Operand::id(variable->result));
  }
}
