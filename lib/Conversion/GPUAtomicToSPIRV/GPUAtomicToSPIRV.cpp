//===- GPUAtomicToSPIRV.cpp - A gpu.module as a spirv.module --------------===//

#include "gpuatomic/Conversion/GPUAtomicToSPIRV.h"

#include "Conversion/GPUAtomicToSPIRV/LaunchedModule.h"
#include "Conversion/GPUAtomicToSPIRV/Lowering.h"
#include "Conversion/GPUAtomicToSPIRV/PushConstants.h"
#include "Conversion/GPUAtomicToSPIRV/ShaderAccesses.h"
#include "Conversion/GPUAtomicToSPIRV/ShaderVariables.h"
#include "Conversion/GPUAtomicToSPIRV/UpstreamWorkarounds.h"
#include "Transforms/Collectives/Collectives.h"
#include "Transforms/Divisions.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Analysis/Strategy.h"
#include "gpuatomic/Conversion/Passes.h"
#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/ComplexToSPIRV/ComplexToSPIRV.h"
#include "mlir/Conversion/FuncToSPIRV/FuncToSPIRV.h"
#include "mlir/Conversion/GPUToSPIRV/GPUToSPIRV.h"
#include "mlir/Conversion/IndexToSPIRV/IndexToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/SCFToSPIRV/SCFToSPIRV.h"
#include "mlir/Conversion/UBToSPIRV/UBToSPIRV.h"
#include "mlir/Conversion/VectorToSPIRV/VectorToSPIRV.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CONVERTGPUATOMICTOSPIRVPASS
#include "gpuatomic/Conversion/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

using spirv::Capability;
using spirv::StorageClass;

/// Allows all that the flavour could have, so that upstream emulates no type.
/// What the target really has is checked on the ops before, and on the binary.
static spirv::TargetEnvAttr getOpenEnvironment(MLIRContext *context,
                                               bool isShader) {
  using spirv::Extension;
  SmallVector<Capability> capabilities = {
      Capability::Int8,
      Capability::Int16,
      Capability::Int64,
      Capability::Int64Atomics,
      Capability::Float16,
      Capability::Float64,
      Capability::Linkage,
      Capability::AtomicFloat16AddEXT,
      Capability::AtomicFloat32AddEXT,
      Capability::AtomicFloat64AddEXT,
      Capability::GroupNonUniformArithmetic,
      Capability::GroupNonUniformBallot,
      Capability::GroupNonUniformClustered,
      Capability::GroupNonUniformShuffle,
      Capability::GroupNonUniformShuffleRelative,
      Capability::GroupNonUniformVote};
  if (isShader)
    capabilities.append({Capability::Shader, Capability::VulkanMemoryModel,
                         Capability::PhysicalStorageBufferAddresses});
  else
    capabilities.append({Capability::Kernel, Capability::GenericPointer,
                         Capability::Groups, Capability::Vector16,
                         Capability::BFloat16TypeKHR});
  const Extension extensions[] = {Extension::SPV_EXT_shader_atomic_float_add,
                                  Extension::SPV_KHR_bfloat16,
                                  Extension::SPV_KHR_physical_storage_buffer,
                                  Extension::SPV_KHR_vulkan_memory_model};
  return spirv::TargetEnvAttr::get(
      spirv::VerCapExtAttr::get(spirv::Version::V_1_5, capabilities, extensions,
                                context),
      spirv::getDefaultResourceLimits(context));
}

namespace {
class ModuleConverter {
public:
  ModuleConverter(gpu::GPUModuleOp source, const Target &target)
      : source(source), target(target), builder(source),
        isShader(target.api == Api::Vulkan) {}

  LogicalResult run(SPIRVOptions options);

private:
  void createModule();
  LogicalResult convertGlobal(LLVM::GlobalOp global, SPIRVOptions options);
  void moveKernel(gpu::GPUFuncOp kernel);
  void removeSource();
  LogicalResult convertBodies(SPIRVOptions options);

  gpu::GPUModuleOp source;
  const Target &target;
  OpBuilder builder;
  bool isShader;
  spirv::ModuleOp module;
  /// A size is null if the kernel asks for none.
  struct Entry {
    StringAttr name;
    IntegerAttr subgroupSize;
    DenseI32ArrayAttr workgroupSize;
  };
  SmallVector<Entry> kernels;
};
} // namespace

void ModuleConverter::createModule() {
  MLIRContext *context = source.getContext();
  Location loc = source.getLoc();
  module = spirv::ModuleOp::create(
      builder, loc,
      isShader ? spirv::AddressingModel::PhysicalStorageBuffer64
               : spirv::AddressingModel::Physical64,
      isShader ? spirv::MemoryModel::Vulkan : spirv::MemoryModel::OpenCL,
      spirv::VerCapExtAttr::get(spirv::Version::V_1_5,
                                isShader ? Capability::Shader
                                         : Capability::Kernel,
                                ArrayRef<spirv::Extension>(), context),
      source.getName());
  module->setAttr(spirv::getTargetEnvAttrName(),
                  getOpenEnvironment(context, isShader));
  builder.setInsertionPointToEnd(module.getBody());
  for (unsigned i = 0; isShader && i < 3; ++i)
    spirv::SpecConstantOp::create(builder, loc, getBlockSizeName(i),
                                  builder.getI32IntegerAttr(1))
        ->setAttr("spec_id", builder.getI32IntegerAttr(i));
}

LogicalResult ModuleConverter::convertGlobal(LLVM::GlobalOp global,
                                             SPIRVOptions options) {
  Location loc = global.getLoc();
  auto array = dyn_cast<LLVM::LLVMArrayType>(global.getGlobalType());
  if (!array || !array.getElementType().isIntOrFloat())
    return emitError(loc, "declare this global as a memref.global");
  Type type =
      spirv::ArrayType::get(array.getElementType(), array.getNumElements());

  // The dialect takes only a specialisation constant as an initial value.
  FlatSymbolRefAttr initializer;
  if (auto value =
          dyn_cast_or_null<DenseElementsAttr>(global.getValueOrNull())) {
    constexpr int64_t maxOperands = 65532;
    if (value.size() > maxOperands)
      return emitError(loc) << "SPIR-V cannot hold this many initial values; "
                               "pass the buffer as an argument";
    SmallVector<Attribute> parts;
    for (Attribute part : value.getValues<Attribute>())
      parts.push_back(FlatSymbolRefAttr::get(spirv::SpecConstantOp::create(
          builder, loc, (global.getSymName() + "." + Twine(parts.size())).str(),
          cast<TypedAttr>(part))));
    initializer = FlatSymbolRefAttr::get(spirv::SpecConstantCompositeOp::create(
        builder, loc, type, (global.getSymName() + ".value").str(),
        builder.getArrayAttr(parts)));
  }

  StorageClass storage =
      isShader ? StorageClass::Private : StorageClass::CrossWorkgroup;
  if (global.getAddrSpace() == getAddressSpace(Space::Workgroup))
    storage = StorageClass::Workgroup;
  auto variable = spirv::GlobalVariableOp::create(
      builder, loc, TypeAttr::get(spirv::PointerType::get(type, storage)),
      global.getSymNameAttr(), initializer);
  if (!isShader && options.placeholders)
    setAlignment(variable, global.getAlignment());
  return success();
}

/// Upstream converts a func.func with no ABI attributes, unlike a gpu.func.
void ModuleConverter::moveKernel(gpu::GPUFuncOp kernel) {
  auto function = func::FuncOp::create(
      builder, kernel.getLoc(), kernel.getName(), kernel.getFunctionType());
  function.getBody().takeBody(kernel.getBody());
  IRRewriter rewriter(kernel.getContext());
  for (auto exit : collect<gpu::ReturnOp>(function)) {
    rewriter.setInsertionPoint(exit);
    rewriter.replaceOpWithNewOp<func::ReturnOp>(exit);
  }
  kernels.push_back({function.getSymNameAttr(),
                     kernel->getAttrOfType<IntegerAttr>(subgroupSizeAttrName),
                     kernel.getKnownBlockSizeAttr()});
}

void ModuleConverter::removeSource() {
  if (getLaunches(source).empty())
    return source.erase();
  module.setName(("__spv__" + source.getName()).str());
  keepForLaunches(source, module);
}

LogicalResult ModuleConverter::convertBodies(SPIRVOptions options) {
  auto environment = spirv::lookupTargetEnv(module);
  SPIRVConversionOptions conversionOptions;
  conversionOptions.use64bitIndex = true;
  SPIRVTypeConverter converter(environment, conversionOptions);
  converter.addConversion([&](LLVM::LLVMPointerType type) -> Type {
    if (isShader)
      return builder.getI64Type();
    return spirv::PointerType::get(builder.getI8Type(),
                                   getKernelStorage(*getDeclaredSpace(type)));
  });

  bool synchronizes =
      module
          .walk([](Operation *op) {
            bool orders =
                isa<gpu::BarrierOp, FenceOp>(op) ||
                (isa<AccessOp>(op) && Request::of(op).order != Order::Relaxed);
            return orders ? WalkResult::interrupt() : WalkResult::advance();
          })
          .wasInterrupted();

  ScfToSPIRVContext loops;
  RewritePatternSet patterns(module.getContext());
  populateGPUAtomicToSPIRVPatterns(converter, patterns, target, options);
  populatePointerPatterns(converter, patterns, synchronizes, options);
  populateKernelPatterns(converter, patterns, options);
  populateGPUToSPIRVPatterns(converter, patterns);
  populateSCFToSPIRVPatterns(converter, loops, patterns);
  populateBuiltinFuncToSPIRVPatterns(converter, patterns);
  populateFuncToSPIRVPatterns(converter, patterns);
  arith::populateArithToSPIRVPatterns(converter, patterns);
  populateMathToSPIRVPatterns(converter, patterns);
  populateVectorToSPIRVPatterns(converter, patterns);
  populateComplexToSPIRVPatterns(converter, patterns);
  index::populateIndexToSPIRVPatterns(converter, patterns);
  ub::populateUBToSPIRVConversionPatterns(converter, patterns);

  SmallVector<Operation *> functions;
  llvm::append_range(functions, module.getOps<func::FuncOp>());
  return applyFullConversion(
      functions, *SPIRVConversionTarget::get(environment), std::move(patterns));
}

/// MLIR's serialiser writes wrong phis for a construct in a loop's header, so
/// the header's ops move to a block of their own.
static void emptyLoopHeaders(spirv::ModuleOp module) {
  for (auto loop : collect<spirv::LoopOp>(module)) {
    Block *header = loop.getHeaderBlock();
    if (llvm::none_of(*header,
                      llvm::IsaPred<spirv::LoopOp, spirv::SelectionOp>))
      continue;
    Block *rest = header->splitBlock(header->begin());
    OpBuilder builder = OpBuilder::atBlockEnd(header);
    spirv::BranchOp::create(builder, loop.getLoc(), rest);
  }
}

LogicalResult ModuleConverter::run(SPIRVOptions options) {
  if (target.api == Api::CUDA)
    return emitError(source.getLoc()) << target.name << " does not run SPIR-V";
  for (auto global : source.getOps<LLVM::GlobalOp>()) {
    Attribute value = global.getValueOrNull();
    if (global.getInitializerBlock() ||
        (value && !isa<DenseElementsAttr>(value)))
      return emitError(global.getLoc(),
                       "SPIR-V takes only a dense initial value; "
                       "declare this global as a memref.global");
  }
  if (failed(applyWorkarounds(source, target, options)))
    return failure();
  if (!target.isCPU || isShader)
    bypassSlowDivisions(source, /*hidesDivisors=*/isShader);
  if (isShader)
    splitUnalignedAccesses(source);
  if (isShader && target.isCPU)
    hideUniformAddresses(source);
  if (isShader && failed(resolveShaderVariables(source, target)))
    return failure();

  createModule();
  for (auto global : source.getOps<LLVM::GlobalOp>())
    if (failed(convertGlobal(global, options)))
      return failure();
  for (auto helper :
       llvm::make_early_inc_range(source.getOps<func::FuncOp>())) {
    helper->moveBefore(module.getBody(), module.getBody()->end());
    helper.removeNoInlineAttr();
  }
  for (auto kernel : source.getOps<gpu::GPUFuncOp>())
    moveKernel(kernel);
  removeSource();
  if (failed(convertBodies(options)))
    return failure();
  emptyLoopHeaders(module);
  module->removeAttr(spirv::getTargetEnvAttrName());

  SymbolTable symbols(module);
  for (auto [name, lanes, block] : kernels) {
    auto entry = symbols.lookup<spirv::FuncOp>(name);
    if (isShader)
      readArgumentsFromPushConstants(entry, target);
    spirv::EntryPointOp::create(builder, entry.getLoc(),
                                isShader ? spirv::ExecutionModel::GLCompute
                                         : spirv::ExecutionModel::Kernel,
                                entry, {});
    // A shader's subgroups have the one size that its target names.
    if (lanes && !isShader)
      spirv::ExecutionModeOp::create(builder, entry.getLoc(), entry,
                                     spirv::ExecutionMode::SubgroupSize,
                                     ArrayRef<int32_t>(lanes.getInt()));
    if (block && !isShader)
      spirv::ExecutionModeOp::create(builder, entry.getLoc(), entry,
                                     spirv::ExecutionMode::LocalSize,
                                     block.asArrayRef());
  }
  return success();
}

namespace {
struct ConvertGPUAtomicToSPIRV
    : TargetPass<gpuatomic::impl::ConvertGPUAtomicToSPIRVPassBase<
          ConvertGPUAtomicToSPIRV>> {
  using TargetPass::TargetPass;

  LogicalResult run(const TargetLookup &targets) override {
    return forEach<gpu::GPUModuleOp>(
        targets, [&](gpu::GPUModuleOp module, const Target &target) {
          return ModuleConverter(module, target).run({placeholders});
        });
  }
};
} // namespace
