//===- Strategy.cpp - How an op is lowered for a target -------------------===//

#include "gpuatomic/Analysis/Strategy.h"

#include "Analysis/Combining.h"
#include "Target/Backend.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace gpuatomic;

using Access = Request::Access;
using InstructionKind = Instruction::Operation;

Request Request::of(Operation *op) {
  Request request;
  if (auto fence = dyn_cast<FenceOp>(op)) {
    request.access = Access::Fence;
    request.scope = fence.getScope();
    request.order = fence.getOrder();
    return request;
  }

  auto access = cast<AccessOp>(op);
  request.type = access.getAccessType();
  request.spaces = getSpaces(access);
  request.scope = access.getScope();
  request.order = access.getOrder();
  request.aligned = access.getAligned();
  request.resultUsed = !op->use_empty() || op->hasAttr(resultUsedAttrName);
  TypeSwitch<Operation *>(op)
      .Case([&](ModifyOp modify) {
        request.kind = modify.getKind();
        request.noNaNs = modify.hasFastMath(arith::FastMathFlags::nnan);
        request.preserveSubnormals =
            modify.getSubnormals() == Subnormals::Preserve;
      })
      .Case([&](CompareExchangeOp exchange) {
        request.access = Access::CompareExchange;
        request.order = join(request.order, exchange.getFailureOrder());
      })
      .Case([&](LoadOp) { request.access = Access::Load; })
      .Case([&](StoreOp) { request.access = Access::Store; })
      .Case([&](UpdateOp) { request.access = Access::Update; });
  return request;
}

StringRef Request::getVerb() const {
  static constexpr StringLiteral names[] = {
      "modify", "compare_exchange", "load", "store", "update", "fence"};
  return access == Access::Modify
             ? stringifyEnum(kind)
             : StringRef(names[static_cast<unsigned>(access)]);
}

bool gpuatomic::keepsSubnormals(Type type, const Target &target) {
  // Emulated 16-bit floats compute in f32, where every f16 is normal.
  if (type.isF16() && !target.hasF16)
    return true;
  Scalar scalar = type.isBF16() ? Scalar::F32 : *getScalar(type);
  return target.keepsSubnormals.count(scalar);
}

namespace {
/// Decides for one request. Each `choose` handles one concern, and passes on to
/// the next what it leaves.
class Chooser {
public:
  Chooser(const Request &request, const Target &target)
      : request(request), target(target) {}

  Strategy choose() const;

private:
  Strategy chooseBySpace() const;
  Strategy chooseByShape() const;
  Strategy chooseForVector(VectorType vector) const;
  Strategy chooseForFloat() const;
  Strategy chooseForInteger() const;
  Strategy chooseForSubword() const;
  Strategy chooseLoop(const Twine &why) const;

  /// Takes one step, and ends as the changed request does.
  Strategy via(Expansion expansion,
               function_ref<void(Request &)> change) const {
    Request next = request;
    change(next);
    Strategy strategy = chooseStrategy(next, target);
    if (strategy.isSupported())
      strategy.expansion = expansion;
    return strategy;
  }

  Strategy retyped(Expansion expansion, Type type) const {
    return via(expansion, [&](Request &next) { next.type = type; });
  }

  bool isInWorkgroupMemory() const {
    return request.spaces == Space::Workgroup ||
           request.spaces == Space::Cluster;
  }
  Instruction getInstruction(InstructionKind kind, Scalar type,
                             unsigned lanes = 1) const {
    bool inWorkgroup = isInWorkgroupMemory();
    return {kind, type, inWorkgroup ? Memory::Workgroup : Memory::Global,
            lanes};
  }
  Instruction getInt128() const {
    return getInstruction(InstructionKind::Int128, Scalar::I64);
  }
  Instruction getInt64() const {
    return getInstruction(InstructionKind::Int64, Scalar::I64);
  }
  /// Tells whether the target has an add that keeps what the op promises.
  bool canAddWith(const Instruction &add) const;
  Strategy use(const Instruction &instruction) const;
  /// Grades a strategy that is made of integer atomics of the cell's width.
  Strategy onIntegers(Strategy strategy) const;

  unsigned getBits() const {
    return getStorageBits(request.type, request.indexBits);
  }
  bool is(Kind kind) const {
    return request.access == Access::Modify && request.kind == kind;
  }
  /// True for the ops that move bits and compute nothing.
  bool onlyMoves() const {
    return request.access == Access::Modify ? is(Kind::Assign)
                                            : request.access != Access::Update;
  }
  std::string lacks(const Twine &what) const {
    return (target.name + " has no " + what).str();
  }

  const Request &request;
  const Target &target;
};
} // namespace

static Strategy refuse(const Twine &feature, const Twine &advice) {
  return {Method::Unsupported, Expansion::None, feature.str(), advice.str()};
}

static Strategy native() {
  return {Method::Native, Expansion::None, "every target has this instruction",
          ""};
}

static bool needsF64(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  return getElementTypeOrSelf(type).isF64();
}

Strategy Chooser::choose() const {
  if (request.type && needsF64(request.type) && !target.hasF64)
    return refuse("f64 arithmetic",
                  "the device has no fp64: accumulate in f32; with "
                  "--reproducible the sum is exact before it is rounded");
  if (request.spaces == Space::Private)
    return {Method::Plain, Expansion::Plain,
            "no other thread can see private memory", ""};
  if (request.scope == Scope::System && !target.hasSystemScope)
    return refuse("system scope",
                  "use scope(device), and let the host wait for the kernel");
  if (request.spaces.contains(Space::Cluster) &&
      !getMemoryModel(target).reachesOtherWorkgroups)
    return refuse("clusters",
                  "use global memory to share with other workgroups");
  if (request.access == Access::Fence)
    return native();

  Strategy strategy = chooseBySpace();
  bool lacksOrder = !target.hasOrderedAtomics ||
                    (request.order == Order::SeqCst && !target.hasSeqCst);
  if (strategy.isLegal() && request.order != Order::Relaxed && lacksOrder)
    strategy.expansion = Expansion::Fences;
  return strategy;
}

Strategy Chooser::chooseBySpace() const {
  if (request.spaces.summarize() != Space::Generic)
    return chooseByShape();
  if (!target.hasGenericPointers && request.spaces == SpaceSet::all())
    return refuse("generic pointers",
                  "give the pointer's type a space, so that it is known when "
                  "the kernel is compiled");

  auto in = [&](Space space) {
    Request named = request;
    named.spaces = space;
    return Chooser(named, target).chooseByShape();
  };
  Strategy global = in(Space::Global), workgroup = in(Space::Workgroup);
  if (!request.spaces.contains(Space::Workgroup))
    workgroup = global;
  if (!request.spaces.contains(Space::Global))
    global = workgroup;

  bool mustTest =
      !target.hasGenericPointers || (request.spaces.contains(Space::Private) &&
                                     !getMemoryModel(target).hasPrivateAtomics);
  bool differ = global.expansion != workgroup.expansion;
  Strategy worse = global.method >= workgroup.method ? global : workgroup;
  if (worse.isSupported() && (mustTest || differ))
    worse.expansion = Expansion::TestSpace;
  return worse;
}

Strategy Chooser::chooseByShape() const {
  Type type = request.type;
  if (is(Kind::SubF) || is(Kind::SubI))
    return via(Expansion::Negate, [&](Request &next) {
      next.kind = is(Kind::SubF) ? Kind::AddF : Kind::AddI;
    });
  if (auto vector = dyn_cast<VectorType>(type))
    return chooseForVector(vector);
  if (getScalar(type) == Scalar::ComplexF64 && is(Kind::AddF) &&
      !request.resultUsed)
    return retyped(Expansion::SplitComplex,
                   cast<ComplexType>(type).getElementType());
  if (type.isInteger(1))
    return via(Expansion::AsByte, [&](Request &next) {
      next.type = IntegerType::get(type.getContext(), 8);
      if (std::optional<Kind> kind = getKindOnByte(next.kind))
        next.kind = *kind;
      else
        next.access = Access::Update;
    });
  if (type.isInteger() || isPointerType(type))
    return chooseForInteger();
  if (onlyMoves() || (type.isIndex() && request.access == Access::Modify))
    return retyped(Expansion::AsInteger,
                   IntegerType::get(type.getContext(), getBits()));
  if (request.access == Access::Update)
    return chooseLoop("the region is not an instruction");
  if (isa<ComplexType>(type))
    return chooseLoop("both parts change at once");
  return chooseForFloat();
}

bool Chooser::canAddWith(const Instruction &add) const {
  if (!target.has(add))
    return false;
  return !request.preserveSubnormals ||
         (!target.flushingAtomics.count(add) &&
          keepsSubnormals(getElementTypeOrSelf(request.type), target));
}

Strategy Chooser::use(const Instruction &instruction) const {
  if (target.getSupport(instruction) == Support::Native)
    return {Method::Native, Expansion::None,
            target.name + " has " + instruction.getName(), ""};
  bool isLock = target.getSupport(instruction) == Support::DriverLock;
  return {isLock ? Method::DriverLock : Method::DriverLoop, Expansion::None,
          "the driver of " + target.name +
              (isLock ? " takes one lock for the whole workgroup for "
                      : " expands ") +
              instruction.getName(),
          ""};
}

Strategy Chooser::onIntegers(Strategy strategy) const {
  if (getBits() == 64 && target.getSupport(getInt64()) == Support::DriverLock) {
    strategy.method = Method::DriverLock;
    strategy.reason += ", and " + use(getInt64()).reason;
  }
  return strategy;
}

Strategy Chooser::chooseForVector(VectorType vector) const {
  Type element = vector.getElementType();
  unsigned lanes = vector.getNumElements();
  Instruction add =
      getInstruction(InstructionKind::Add, *getScalar(element), lanes);
  Instruction minMax = getInstruction(InstructionKind::MinMax, add.type, lanes);
  bool ignoresNaN = is(Kind::MinNumF) || is(Kind::MaxNumF);
  if (lanes > 1 &&
      (ignoresNaN ? target.has(minMax) : is(Kind::AddF) && canAddWith(add))) {
    Strategy strategy = use(ignoresNaN ? minMax : add);
    if (!request.aligned)
      strategy.expansion = Expansion::TestAlignment;
    return strategy;
  }
  if (lanes <= 2)
    return retyped(Expansion::SplitVector, element);
  return retyped(Expansion::SplitVector,
                 VectorType::get(llvm::bit_floor(lanes - 1), element));
}

Strategy Chooser::chooseForFloat() const {
  Scalar type = *getScalar(request.type);
  if (is(Kind::AddF)) {
    Instruction add = getInstruction(InstructionKind::Add, type);
    if (canAddWith(add))
      return use(add);
    if (!target.has(add))
      return chooseLoop(lacks(add.getName()));
    return chooseLoop(add.getName() + " flushes subnormals" +
                      (getBits() >= 32 ? ", so it takes only the operands that "
                                         "are too large for that to matter"
                                       : ""));
  }
  if (is(Kind::MulF))
    return chooseLoop(lacks("atomic multiply"));

  // The instruction ignores NaN and takes the two zeros as equal.
  bool ignoresNaN = is(Kind::MinNumF) || is(Kind::MaxNumF);
  Instruction minMax = getInstruction(InstructionKind::MinMax, type);
  if (ignoresNaN && target.has(minMax) && keepsSubnormals(request.type, target))
    return use(minMax);

  std::string why = "no instruction passes a NaN on";
  if (ignoresNaN)
    why = target.has(minMax) ? minMax.getName() + " may flush subnormals"
                             : lacks(minMax.getName());
  bool hasInteger =
      getBits() == 32 || (getBits() == 64 && target.has(getInt64()));
  if (hasInteger && (ignoresNaN || request.noNaNs))
    return onIntegers(
        {Method::IntegerMinMax, Expansion::IntegerMinMax, why, ""});
  return chooseLoop(why);
}

Strategy Chooser::chooseForInteger() const {
  if (request.access == Access::Store && isInWorkgroupMemory() &&
      target.version < getMemoryModel(target).atomicWorkgroupStoresSince)
    return via(Expansion::StoreByExchange, [](Request &next) {
      next.access = Access::Modify;
      next.kind = Kind::Assign;
    });
  if (getBits() < 32)
    return chooseForSubword();
  if (getBits() == 64 && !target.has(getInt64()))
    return chooseLoop("");
  if (request.access == Access::Update)
    return chooseLoop("the region is not an instruction");
  if (getBits() == 128)
    return onlyMoves() && target.has(getInt128())
               ? use(getInt128())
               : chooseLoop(lacks("128-bit atomic " + request.getVerb()));

  if (is(Kind::IncWrap) || is(Kind::DecWrap)) {
    Instruction wrap =
        getInstruction(InstructionKind::Wrap, *getScalar(request.type));
    return target.has(wrap) ? use(wrap) : chooseLoop(lacks(wrap.getName()));
  }
  if (is(Kind::MulI) || is(Kind::NandI) || is(Kind::SubUCond) ||
      is(Kind::SubUSat))
    return chooseLoop(lacks("atomic " + request.getVerb()));
  if (getBits() == 32)
    return native();

  Strategy strategy = use(getInt64());
  bool needsNoLoop = request.access == Access::CompareExchange ||
                     (onlyMoves() && !getMemoryModel(target).loopsOnMoves);
  if (strategy.method == Method::DriverLoop && needsNoLoop)
    strategy.method = Method::Native;
  return strategy;
}

Strategy Chooser::chooseForSubword() const {
  bool isLoad = request.access == Access::Load;
  if (getMemoryModel(target).hasSubwordMoves &&
      (isLoad || request.access == Access::Store))
    return native();
  Instruction exchange =
      getInstruction(InstructionKind::CompareExchange, Scalar::I16);
  bool isExchange = getMemoryModel(target).hasMovesWithSubwordExchange
                        ? onlyMoves()
                        : request.access == Access::CompareExchange;
  if (isExchange && getBits() == 16 && target.has(exchange))
    return use(exchange);

  std::string why =
      lacks(Twine(getBits()) + "-bit atomic " + request.getVerb());
  if (isLoad || is(Kind::AndI) || is(Kind::OrI) || is(Kind::XOrI))
    return {Method::MaskedWord, Expansion::MaskedWord, why, ""};
  return chooseLoop(why);
}

Strategy Chooser::chooseLoop(const Twine &why) const {
  if (getBits() == 64 && !target.has(getInt64()))
    return refuse("64-bit atomics in " + getName(getInt64().memory) + " memory",
                  "use a 32-bit type; if the device has them, name a target "
                  "that does, or list int64 in --atomics");
  if (getBits() == 128 && !target.has(getInt128()))
    return refuse("128-bit atomics",
                  "NVIDIA's GPUs have them from sm_90; elsewhere, update the "
                  "two halves apart");
  bool hasExchange =
      getBits() >= 32 ||
      (getBits() == 16 && target.has(getInstruction(
                              InstructionKind::CompareExchange, Scalar::I16)));
  if (hasExchange)
    return onIntegers({Method::Loop, Expansion::Loop, why.str(), ""});
  return {Method::MaskedLoop, Expansion::MaskedLoop, why.str(), ""};
}

Strategy gpuatomic::chooseStrategy(const Request &request,
                                   const Target &target) {
  return Chooser(request, target).choose();
}

unsigned gpuatomic::getWidestAdd(Request request, const Target &target) {
  Type element = request.type;
  if (!isa<FloatType>(element))
    return 1;
  request.aligned = true;
  for (unsigned lanes : {8, 4, 2}) {
    request.type = VectorType::get(lanes, element);
    Strategy strategy = chooseStrategy(request, target);
    if (strategy.isLegal() && strategy.method == Method::Native)
      return lanes;
  }
  return 1;
}

std::string gpuatomic::getMethodName(const Request &request, Method method) {
  StringRef verb = request.getVerb();
  if (request.access == Access::Modify &&
      llvm::is_contained({Kind::AddF, Kind::AddI, Kind::SubF, Kind::SubI},
                         request.kind))
    verb = "add";
  switch (method) {
  case Method::Plain:
    return "plain access";
  case Method::Native:
    return ("native " + verb).str();
  case Method::MaskedWord:
    return "masked word";
  case Method::IntegerMinMax:
    return "integer atomic on the bits";
  case Method::DriverLoop:
    return ("native " + verb + ", a loop in the driver").str();
  case Method::Loop:
    return "compare-exchange loop";
  case Method::MaskedLoop:
    return "masked word loop";
  case Method::DriverLock:
    return (verb + " under a lock in the driver").str();
  case Method::Unsupported:
    return "unsupported";
  }
  llvm_unreachable("unknown method");
}

LogicalResult gpuatomic::emitRefusal(Operation *op, const Request &request,
                                     const Strategy &strategy,
                                     const Target &target) {
  std::string subject = request.getVerb().str();
  if (request.type)
    llvm::raw_string_ostream(subject) << " on " << request.type;
  InFlightDiagnostic error = emitError(op->getLoc())
                             << subject << " needs " << strategy.reason
                             << ", which " << target.name << " lacks";
  error.attachNote() << strategy.advice;
  return error;
}
