//===- Launches.cpp - Launches with flat arguments ------------------------===//

#include "Conversion/MemRefToPointers/Launches.h"

#include "Conversion/MemRefToPointers/KernelABI.h"
#include "IR/HostCode.h"
#include "Transforms/Launch.h"
#include "Transforms/Ordinary/DynamicMemory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace gpuatomic;

/// A layout's static numbers need no op, which some pipelines could not lower.
static Value getLayoutNumber(Emitter &emit, Value memref,
                             std::optional<unsigned> dimension) {
  auto [strides, offset] =
      cast<MemRefType>(memref.getType()).getStridesAndOffset();
  if (int64_t number = dimension ? strides[*dimension] : offset;
      ShapedType::isStatic(number))
    return emit.index(number);
  auto metadata = emit.create<memref::ExtractStridedMetadataOp>(memref);
  return dimension ? metadata.getStrides()[*dimension]
                   : Value(metadata.getOffset());
}

Value gpuatomic::buildAddress(Emitter &emit, Value memref, ValueRange indices) {
  Value position = getLayoutNumber(emit, memref, std::nullopt);
  for (auto [i, index] : llvm::enumerate(indices))
    position =
        emit.add(position, emit.mul(index, getLayoutNumber(emit, memref, i)));
  int64_t bytes =
      getStorageBits(cast<MemRefType>(memref.getType()).getElementType()) / 8;
  Value base = emit.create<memref::ExtractAlignedPointerAsIndexOp>(memref);
  return emit.resize(emit.add(base, emit.mul(position, bytes)),
                     emit.getInt(64));
}

static Value buildArgument(Emitter &emit, Value operand,
                           const EntryArgument &argument) {
  auto global = LLVM::LLVMPointerType::get(operand.getContext(),
                                           getAddressSpace(Space::Global));
  Type bits = emit.getInt(8 * argument.bytes);
  Expr::Op fact = argument.value.getOp();
  if (fact == Expr::Op::Value)
    return operand.getType().isF32() ? operand
                                     : emit.resize(emit.toBits(operand), bits);
  if (fact == Expr::Op::Address)
    return isa<MemRefType>(operand.getType())
               ? emit.fold<LLVM::IntToPtrOp>(global,
                                             buildAddress(emit, operand))
               : emit.fold<LLVM::AddrSpaceCastOp>(global, operand);
  unsigned dimension = argument.value.getOperands()[1].getConstant();
  return emit.resize(fact == Expr::Op::Size
                         ? emit.fold<memref::DimOp>(operand, dimension)
                         : getLayoutNumber(emit, operand, dimension),
                     bits);
}

static LogicalResult flatten(gpu::LaunchFuncOp launch, gpu::GPUFuncOp kernel) {
  if (followsPlan(kernel))
    return refuseLaunch(launch, "is an exact sum");
  if (kernel->hasAttr(sharedArgumentAttrName))
    return refuseLaunch(launch,
                        "takes its dynamic shared memory as an argument");
  OpBuilder builder(launch);
  Emitter emit(builder, launch.getLoc());
  SmallVector<Value> operands;
  for (auto [i, operand] : llvm::enumerate(launch.getKernelOperands())) {
    FailureOr<Parameter> parameter = describeParameter(kernel.getArgument(i));
    if (failed(parameter))
      return failure();
    if (parameter->kind == Parameter::Kind::Pointer &&
        !isa<LLVM::LLVMPointerType>(operand.getType()))
      return emitError(launch.getLoc())
             << "pass argument " << i << " as an !llvm.ptr or a memref";
    for (const EntryArgument &argument : getEntryArguments(*parameter, i))
      operands.push_back(buildArgument(emit, operand, argument));
  }
  launch.getKernelOperandsMutable().assign(operands);
  return success();
}

LogicalResult gpuatomic::flattenLaunches(gpu::GPUModuleOp module) {
  SymbolTable symbols(module);
  for (gpu::LaunchFuncOp launch : getLaunches(module))
    if (auto kernel = symbols.lookup<gpu::GPUFuncOp>(launch.getKernelName());
        kernel && failed(flatten(launch, kernel)))
      return failure();
  return success();
}
