//===- CheckOps.cpp - Refuses what is not on the allow-list ---------------===//

#include "Support/Text.h"
#include "Target/Backend.h"
#include "Transforms/Ordinary/Ordinary.h"
#include "Transforms/PassDetail.h"
#include "gpuatomic/Transforms/Passes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace gpuatomic {
#define GEN_PASS_DEF_CHECKOPSPASS
#include "gpuatomic/Transforms/Passes.h.inc"
} // namespace gpuatomic

using namespace mlir;
using namespace gpuatomic;

/// Each element of a vector becomes an op of its own.
constexpr int64_t maxVectorElements = 4096;

namespace {
enum class Apis : uint8_t { All, NotVulkan, PTX };

struct AllowedOp {
  Apis apis;
  StringRef attributes;
};

struct AllowList {
  AllowList();

  llvm::StringMap<AllowedOp> ops;
  llvm::StringMap<Apis> types;
  llvm::StringSet<> dialects;
};
} // namespace

AllowList::AllowList() {
  auto allow = [&](Apis apis, StringRef dialect, StringRef names,
                   StringRef attributes) {
    dialects.insert(dialect);
    for (StringRef name : llvm::split(names, ' '))
      ops[(dialect + "." + name).str()] = {apis, attributes};
  };
  auto allowTypes = [&](Apis apis, StringRef names) {
    for (StringRef name : llvm::split(names, ' '))
      types[name] = apis;
  };
#define ALLOW(APIS, DIALECT, OPS, ATTRIBUTES)                                  \
  allow(Apis::APIS, DIALECT, OPS, ATTRIBUTES);
#define ALLOW_TYPES(APIS, TYPES) allowTypes(Apis::APIS, TYPES);
#include "Transforms/Ordinary/AllowList.def"
}

/// Tells whether no lowering reads the attribute, and none has to: it says how
/// an op is stored, or promises what may be forgotten. An order has been
/// raised.
static bool isIgnored(StringRef attribute) {
  return llvm::is_contained({"operandSegmentSizes", "ordering", "fastmathFlags",
                             "access_groups", "alias_scopes", "noalias_scopes",
                             "tbaa", "arg_attrs", "res_attrs"},
                            attribute);
}

namespace {
class Checker {
public:
  Checker(const Target &target, bool allowsOtherDialects)
      : target(target), allowsOtherDialects(allowsOtherDialects) {}

  LogicalResult check(Operation *op);

private:
  bool holds(Apis apis) const {
    return apis == Apis::All || (apis == Apis::PTX ? target.api == Api::CUDA
                                                   : target.api != Api::Vulkan);
  }
  /// The back end's own dialects go to LLVM as they are, through no pattern.
  bool isOwn(StringRef dialect) const {
    return llvm::is_contained(getBackend(target).ownDialects, dialect);
  }
  bool isScalar(Type type);
  bool isInMemory(Type type);
  bool isAllowed(Type type, Operation *op);
  InFlightDiagnostic refuse(Operation *op);

  const Target &target;
  bool allowsOtherDialects;
  DenseMap<Type, bool> scalars;
};
} // namespace

static const AllowList &getAllowList() {
  static const AllowList list;
  return list;
}

bool Checker::isScalar(Type type) {
  auto [known, isNew] = scalars.try_emplace(type);
  if (isNew) {
    std::string name;
    llvm::raw_string_ostream(name) << type;
    auto entry = getAllowList().types.find(name);
    known->second = entry != getAllowList().types.end() && holds(entry->second);
  }
  return known->second;
}

static bool isInKnownSpace(Type type, const Target &target) {
  std::optional<Space> space = getDeclaredSpace(type);
  return space && (space != Space::Cluster ||
                   getMemoryModel(target).reachesOtherWorkgroups);
}

bool Checker::isInMemory(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return isNativeVector(vector, target) && isScalar(vector.getElementType());
  // A later pass has better words for a memref of memrefs.
  return isScalar(type) || isBaseType(type);
}

/// Tells whether `op` only computes in registers, so that it can be widened.
static bool takesOddIntegers(Operation *op) {
  return llvm::is_contained({"arith", "cf", "func", "scf", "ub", "vector"},
                            op->getName().getDialectNamespace());
}

bool Checker::isAllowed(Type type, Operation *op) {
  StringRef dialect = type.getDialect().getNamespace();
  if (isOwn(dialect))
    return true;
  if (auto memref = dyn_cast<MemRefType>(type))
    return isInMemory(memref.getElementType()) && isInKnownSpace(type, target);
  if (isPointerType(type))
    return isInKnownSpace(type, target);
  // LLVM would call a library for these.
  if (type.isInteger(128) &&
      isa<arith::SIToFPOp, arith::UIToFPOp, arith::FPToSIOp, arith::FPToUIOp>(
          op))
    return false;
  Type element = type;
  if (auto vector = dyn_cast<VectorType>(type)) {
    element = vector.getElementType();
    if (vector.isScalable() || vector.getNumElements() > maxVectorElements ||
        !element.isIntOrIndexOrFloat() || getStorageBits(element) > 64)
      return false;
  }
  return isScalar(element) || (isOddInteger(element) && takesOddIntegers(op)) ||
         (allowsOtherDialects && dialect != "builtin");
}

InFlightDiagnostic Checker::refuse(Operation *op) {
  InFlightDiagnostic error = emitError(op->getLoc())
                             << quote(op->getName().getStringRef())
                             << " cannot be compiled for " << target.name;
  error.attachNote()
      << "docs/reference/ordinary-ops.md lists what a kernel may use";
  return error;
}

LogicalResult Checker::check(Operation *op) {
  const AllowList &list = getAllowList();
  StringRef dialect = op->getName().getDialectNamespace();
  if (dialect == GPUAtomicDialect::getDialectNamespace() || isOwn(dialect) ||
      (allowsOtherDialects && !list.dialects.contains(dialect)))
    return success();
  auto entry = list.ops.find(op->getName().getStringRef());
  if (entry == list.ops.end() || !holds(entry->second.apis))
    return refuse(op);

  for (StringAttr name : op->getName().getAttributeNames())
    if (op->getInherentAttr(name).value_or(Attribute()) && !isIgnored(name) &&
        !llvm::is_contained(llvm::split(entry->second.attributes, ' '),
                            name.getValue()))
      return refuse(op) << " with the attribute " << quote(name.getValue());
  for (TypeRange types :
       {TypeRange(op->getResults()), TypeRange(op->getOperands())})
    for (Type type : types)
      if (!isAllowed(type, op))
        return refuse(op) << " with the type " << type;
  return success();
}

namespace {
struct CheckOps : TargetPass<gpuatomic::impl::CheckOpsPassBase<CheckOps>> {
  using TargetPass::TargetPass;

  /// Reports the first fault of each function that a kernel can reach.
  LogicalResult check(gpu::GPUModuleOp module, const Target &target) {
    Checker checker(target, allowOtherDialects);
    SymbolTableCollection symbols;
    llvm::SmallSetVector<Operation *, 8> functions;
    for (auto function : module.getOps<FunctionOpInterface>())
      if (isa<gpu::GPUFuncOp, LLVM::LLVMFuncOp>(*function))
        functions.insert(function);
    bool isValid = true;
    for (size_t next = 0; next < functions.size(); ++next) {
      auto visit = [&](Operation *op) -> WalkResult {
        auto call = dyn_cast<CallOpInterface>(op);
        Operation *callee =
            call ? call.resolveCallableInTable(&symbols) : nullptr;
        if (isa_and_nonnull<FunctionOpInterface>(callee))
          functions.insert(callee);
        return checker.check(op);
      };
      isValid &= !functions[next]
                      ->getRegion(0)
                      .walk<WalkOrder::PreOrder>(visit)
                      .wasInterrupted();
    }
    return success(isValid);
  }

  LogicalResult run(const TargetLookup &targets) override {
    markAllAnalysesPreserved();
    return forEach<gpu::GPUModuleOp>(
        targets, [&](gpu::GPUModuleOp module, const Target &target) {
          return check(module, target);
        });
  }
};
} // namespace
