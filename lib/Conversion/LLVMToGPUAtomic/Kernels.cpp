//===- Kernels.cpp - Kernels in the llvm dialect --------------------------===//

#include "Conversion/LLVMToGPUAtomic/Kernels.h"

#include "Transforms/Emitter.h"
#include "Transforms/PassDetail.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gpuatomic;

/// The ops that another dialect has under another name. Their flags only
/// promise, and are dropped.
static constexpr std::pair<StringLiteral, StringLiteral> respellings[] = {
    {"add", "arith.addi"},
    {"sub", "arith.subi"},
    {"mul", "arith.muli"},
    {"sdiv", "arith.divsi"},
    {"udiv", "arith.divui"},
    {"srem", "arith.remsi"},
    {"urem", "arith.remui"},
    {"and", "arith.andi"},
    {"or", "arith.ori"},
    {"xor", "arith.xori"},
    {"shl", "arith.shli"},
    {"lshr", "arith.shrui"},
    {"ashr", "arith.shrsi"},
    {"fadd", "arith.addf"},
    {"fsub", "arith.subf"},
    {"fmul", "arith.mulf"},
    {"fdiv", "arith.divf"},
    {"frem", "arith.remf"},
    {"fneg", "arith.negf"},
    {"sext", "arith.extsi"},
    {"zext", "arith.extui"},
    {"trunc", "arith.trunci"},
    {"fpext", "arith.extf"},
    {"fptrunc", "arith.truncf"},
    {"sitofp", "arith.sitofp"},
    {"uitofp", "arith.uitofp"},
    {"fptosi", "arith.fptosi"},
    {"fptoui", "arith.fptoui"},
    {"select", "arith.select"},
    {"intr.smin", "arith.minsi"},
    {"intr.smax", "arith.maxsi"},
    {"intr.umin", "arith.minui"},
    {"intr.umax", "arith.maxui"},
    {"intr.minnum", "arith.minnumf"},
    {"intr.maxnum", "arith.maxnumf"},
    {"intr.fabs", "math.absf"},
    {"intr.sqrt", "math.sqrt"},
    {"intr.fma", "math.fma"},
    {"intr.floor", "math.floor"},
    {"intr.ceil", "math.ceil"},
    {"intr.ctpop", "math.ctpop"}};

static bool isNumber(Type type) {
  return getElementTypeOrSelf(type).isIntOrFloat();
}

/// Gives null unless `name` is that of a register with a thread's place.
static Value buildPlace(Emitter &emit, StringRef name) {
  auto [what, axis] = name.split('.');
  std::optional<gpu::Dimension> dimension = gpu::symbolizeDimension(axis);
  if (!dimension)
    return nullptr;
  if (what == "tid")
    return emit.create<gpu::ThreadIdOp>(*dimension);
  if (what == "ntid")
    return emit.create<gpu::BlockDimOp>(*dimension);
  if (what == "ctaid")
    return emit.create<gpu::BlockIdOp>(*dimension);
  return what == "nctaid" ? emit.create<gpu::GridDimOp>(*dimension) : Value();
}

static Operation *respellByName(Emitter &emit, Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "nvvm.barrier0" ||
      (name == "nvvm.barrier" && op->getNumOperands() == 0))
    return emit.create<gpu::BarrierOp>();
  if (Value place = name.consume_front("nvvm.read.ptx.sreg.")
                        ? buildPlace(emit, name)
                        : nullptr)
    return emit.create<arith::IndexCastOp>(op->getResult(0).getType(), place);
  const auto *found = llvm::find_if(respellings, [&](const auto &it) {
    return name == ("llvm." + it.first).str();
  });
  if (found == std::end(respellings) || !isNumber(op->getResult(0).getType()))
    return nullptr;
  return emit.builder.create(op->getLoc(),
                             emit.builder.getStringAttr(found->second),
                             op->getOperands(), op->getResultTypes());
}

/// Builds the op that stands for `op`, or gives null if it stays.
static Operation *respell(Emitter &emit, Operation *op, SymbolTable &symbols) {
  return TypeSwitch<Operation *, Operation *>(op)
      .Case([&](LLVM::ConstantOp it) -> Operation * {
        auto value = dyn_cast<TypedAttr>(it.getValue());
        if (auto integer = dyn_cast<IntegerAttr>(it.getValue());
            integer && it.getType().isInteger())
          value = IntegerAttr::get(it.getType(),
                                   integer.getValue().sextOrTrunc(
                                       it.getType().getIntOrFloatBitWidth()));
        return value && value.getType() == it.getType()
                   ? emit.create<arith::ConstantOp>(value)
                   : nullptr;
      })
      .Case<LLVM::UndefOp, LLVM::PoisonOp>([&](auto it) -> Operation * {
        return isNumber(it.getType()) ? emit.create<ub::PoisonOp>(it.getType())
                                      : nullptr;
      })
      .Case([&](LLVM::BitcastOp it) -> Operation * {
        return it.getType().isIntOrFloat() &&
                       it.getArg().getType().isIntOrFloat()
                   ? emit.create<arith::BitcastOp>(it.getType(), it.getArg())
                   : nullptr;
      })
      .Case([&](LLVM::ICmpOp it) -> Operation * {
        return isNumber(it.getLhs().getType())
                   ? emit.create<arith::CmpIOp>(
                         *arith::symbolizeCmpIPredicate(
                             stringifyEnum(it.getPredicate())),
                         it.getLhs(), it.getRhs())
                   : nullptr;
      })
      .Case([&](LLVM::FCmpOp it) {
        return emit.create<arith::CmpFOp>(
            *arith::symbolizeCmpFPredicate(
                stringifyEnum(it.getPredicate()).ltrim('_')),
            it.getLhs(), it.getRhs());
      })
      .Case([&](LLVM::BrOp it) {
        return emit.create<cf::BranchOp>(it.getDest(), it.getDestOperands());
      })
      .Case([&](LLVM::CondBrOp it) {
        return emit.create<cf::CondBranchOp>(
            it.getCondition(), it.getTrueDest(), it.getTrueDestOperands(),
            it.getFalseDest(), it.getFalseDestOperands());
      })
      .Case([&](LLVM::SwitchOp it) {
        SmallVector<ValueRange> operands(it.getCaseOperands().begin(),
                                         it.getCaseOperands().end());
        return emit.create<cf::SwitchOp>(
            it.getValue(), it.getDefaultDestination(), it.getDefaultOperands(),
            it.getCaseValuesAttr(), it.getCaseDestinations(), operands);
      })
      .Case([&](LLVM::ReturnOp it) -> Operation * {
        if (isa<gpu::GPUFuncOp>(it->getParentOp()))
          return emit.create<gpu::ReturnOp>();
        return emit.create<func::ReturnOp>(it->getOperands());
      })
      .Case([&](LLVM::CallOp it) -> Operation * {
        auto callee = it.getCallee()
                          ? symbols.lookup<func::FuncOp>(*it.getCallee())
                          : nullptr;
        return callee ? emit.create<func::CallOp>(callee, it.getArgOperands())
                      : nullptr;
      })
      .Default([&](Operation *) { return respellByName(emit, op); });
}

static bool isKernel(LLVM::LLVMFuncOp function) {
  return !function.isExternal() &&
         (function->hasAttr("gpu.kernel") || function->hasAttr("nvvm.kernel") ||
          llvm::is_contained(
              {LLVM::CConv::SPIR_KERNEL, LLVM::CConv::PTX_Kernel},
              function.getCConv()));
}

static LogicalResult replaceFunction(LLVM::LLVMFuncOp from) {
  for (unsigned i = 0; i < from.getNumArguments(); ++i)
    if (from.getArgAttr(i, LLVM::LLVMDialect::getByValAttrName()) ||
        from.getArgAttr(i, "llvm.workgroup_attribution"))
      return emitError(from.getLoc())
             << "argument " << i
             << " is not a plain value or pointer; translate the module, and "
                "compile the LLVM IR";
  OpBuilder builder(from);
  FunctionType type =
      builder.getFunctionType(from.getArgumentTypes(), from.getResultTypes());
  FunctionOpInterface to;
  if (isKernel(from)) {
    to = gpu::GPUFuncOp::create(builder, from.getLoc(), from.getName(), type);
    for (StringRef name :
         {"gpu.known_block_size", "gpu.known_grid_size", "nvvm.maxntid"})
      if (Attribute sizes = from->getAttr(name))
        to->setAttr(name, sizes);
    to->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                builder.getUnitAttr());
  } else {
    to = func::FuncOp::create(builder, from.getLoc(), from.getName(), type);
  }
  for (unsigned i = 0; i < from.getNumArguments(); ++i)
    if (Attribute noAlias =
            from.getArgAttr(i, LLVM::LLVMDialect::getNoAliasAttrName()))
      to.setArgAttr(i, LLVM::LLVMDialect::getNoAliasAttrName(), noAlias);
  to.getFunctionBody().takeBody(from.getBody());
  from.erase();
  return success();
}

LogicalResult gpuatomic::raiseLLVMKernels(gpu::GPUModuleOp module) {
  auto functions = llvm::to_vector(module.getOps<LLVM::LLVMFuncOp>());
  if (llvm::none_of(functions, isKernel))
    return success();
  MLIRContext *context = module.getContext();
  context->loadDialect<arith::ArithDialect, cf::ControlFlowDialect,
                       func::FuncDialect, math::MathDialect, ub::UBDialect>();
  // Folding takes apart the descriptors that the function has just put
  // together.
  if (failed(applyPatternsGreedily(module, RewritePatternSet(context))))
    return failure();
  for (LLVM::LLVMFuncOp function : functions)
    if (!function.isExternal() && failed(replaceFunction(function)))
      return failure();

  SymbolTable symbols(module);
  IRRewriter rewriter(context);
  for (Operation *op : collect<Operation *>(module)) {
    if (op->getParentOfType<LLVM::GlobalOp>())
      continue;
    rewriter.setInsertionPoint(op);
    Emitter emit(rewriter, op->getLoc());
    if (Operation *replacement = respell(emit, op, symbols))
      rewriter.replaceOp(op, replacement);
  }
  return success();
}
