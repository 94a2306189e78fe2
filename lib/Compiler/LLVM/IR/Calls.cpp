//===- Calls.cpp - Reads the calls that are atomics -----------------------===//
//
// Four families: the sized `__atomic_*` library, SPIR-V's built-ins, OpenCL C's
// built-ins, and NVVM's intrinsics. A function that the module defines
// is its own, whatever its name.
//
//===----------------------------------------------------------------------===//

#include "Compiler/LLVM/IR/Site.h"

#include "Support/Error.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace gpuatomic;

using Access = Request::Access;
using Result = Site::Result;

/// The kinds under the names that C gives them.
static std::optional<Kind> readKind(StringRef verb, bool isFloat,
                                    bool isUnsigned) {
  return StringSwitch<std::optional<Kind>>(verb)
      .Case("add", isFloat ? Kind::AddF : Kind::AddI)
      .Case("sub", isFloat ? Kind::SubF : Kind::SubI)
      .Case("min", isFloat      ? Kind::MinNumF
                   : isUnsigned ? Kind::MinU
                                : Kind::MinS)
      .Case("max", isFloat      ? Kind::MaxNumF
                   : isUnsigned ? Kind::MaxU
                                : Kind::MaxS)
      .Case("umin", Kind::MinU)
      .Case("umax", Kind::MaxU)
      .Case("and", Kind::AndI)
      .Case("or", Kind::OrI)
      .Case("xor", Kind::XOrI)
      .Case("nand", Kind::NandI)
      .Cases({"exchange", "exch", "xchg"}, Kind::Assign)
      .Default(std::nullopt);
}

namespace {
/// Takes a call's arguments from left to right. Each `read` function is for one
/// family, and tells whether the name is one of its.
class CallReader {
public:
  explicit CallReader(CallInst &call) : call(call) {}

  bool readLibrary(StringRef name);
  bool readSPIRV(StringRef name);
  bool readOpenCL(StringRef name, bool isUnsigned);
  bool readOpenCLFence(Order order);
  bool readNVVM(StringRef name, Scope scope);
  bool readUpdate();

  /// Gives the site, if the call has the types that its name stands for.
  std::optional<Site> finish();

private:
  bool readOpenCL1(StringRef verb, bool isUnsigned);
  bool readC11(StringRef verb, bool isUnsigned);
  bool readSPIRVOperands(StringRef verb);

  bool hasMore() const { return next < call.arg_size(); }
  Value *take() {
    isShort |= !hasMore();
    return hasMore() ? call.getArgOperand(next++) : nullptr;
  }
  /// Gives nothing for a number that is only known at run time.
  std::optional<uint64_t> takeNumber() {
    if (auto *number = dyn_cast_if_present<ConstantInt>(take()))
      return number->getLimitedValue();
    return std::nullopt;
  }
  /// Looks the next argument up. The last choice is the strongest.
  template <typename T>
  T takeChoice(std::initializer_list<T> choices) {
    uint64_t last = choices.size() - 1;
    return choices.begin()[std::min(takeNumber().value_or(last), last)];
  }
  Order takeCOrder() {
    return takeChoice({Order::Relaxed, Order::Acquire, Order::Acquire,
                       Order::Release, Order::AcqRel, Order::SeqCst});
  }
  Scope takeOpenCLScope() {
    return takeChoice({Scope::Subgroup, Scope::Workgroup, Scope::Device,
                       Scope::System, Scope::Subgroup, Scope::System});
  }
  Scope takeSPIRVScope() {
    return takeChoice({Scope::System, Scope::Device, Scope::Workgroup,
                       Scope::Subgroup, Scope::Subgroup, Scope::System});
  }
  Order takeSemantics();

  bool takeModify(std::optional<Kind> kind) {
    site.kind = kind.value_or(Kind::Assign);
    site.operand = take();
    return kind.has_value();
  }
  bool takeModify(StringRef verb, bool isUnsigned) {
    return takeModify(
        readKind(verb, call.getType()->isFloatingPointTy(), isUnsigned));
  }
  void takeCompareExchange() {
    site.access = Access::CompareExchange;
    site.expected = take();
    site.operand = take();
  }
  void beStep(bool isUp) {
    site.kind = isUp ? Kind::AddI : Kind::SubI;
    if (call.getType()->isIntegerTy())
      site.operand = ConstantInt::get(call.getType(), 1);
  }
  /// A flag is an i32 that is set to 1 and cleared to 0.
  void beFlag(bool sets) {
    site.access = sets ? Access::Modify : Access::Store;
    site.result = Result::WasSet;
    site.operand = ConstantInt::get(Type::getInt32Ty(call.getContext()), sets);
  }

  CallInst &call;
  Site site;
  unsigned next = 0;
  bool isShort = false;
};
} // namespace

Order CallReader::takeSemantics() {
  constexpr uint64_t acquire = 0x2, release = 0x4, both = 0x8, seqCst = 0x10;
  uint64_t bits = takeNumber().value_or(seqCst);
  if (bits & seqCst)
    return Order::SeqCst;
  return join(bits & (acquire | both) ? Order::Acquire : Order::Relaxed,
              bits & (release | both) ? Order::Release : Order::Relaxed);
}

/// Reads from the pointer to the orders. The library and OpenCL C 2.0 both
/// follow C11 in these. With no orders, the access is seq_cst.
bool CallReader::readC11(StringRef verb, bool isUnsigned) {
  site.pointer = take();
  if (verb == "load") {
    site.access = Access::Load;
  } else if (verb == "store") {
    site.access = Access::Store;
    site.operand = take();
  } else if (verb.starts_with("compare_exchange")) {
    takeCompareExchange();
    site.result = Result::Succeeded;
  } else if (verb == "flag_test_and_set" || verb == "flag_clear") {
    beFlag(verb != "flag_clear");
  } else {
    if (verb.consume_back("_fetch"))
      site.result = Result::New;
    verb.consume_front("fetch_");
    if (!takeModify(verb, isUnsigned))
      return false;
  }
  if (hasMore())
    site.order = takeCOrder();
  if (hasMore() && site.access == Access::CompareExchange)
    site.failure = takeCOrder();
  return true;
}

bool CallReader::readLibrary(StringRef name) {
  auto [verb, size] = name.rsplit('_');
  if (!is_contained({"1", "2", "4", "8", "16"}, size))
    return false;
  return readC11(verb, /*isUnsigned=*/false);
}

/// The functions of OpenCL C 1.2 order nothing.
bool CallReader::readOpenCL1(StringRef verb, bool isUnsigned) {
  site.order = site.failure = Order::Relaxed;
  site.pointer = take();
  if (verb == "cmpxchg") {
    takeCompareExchange();
  } else if (verb == "inc" || verb == "dec") {
    beStep(verb == "inc");
  } else if (verb == "init") {
    site.access = Access::Store;
    site.operand = take();
  } else {
    return takeModify(verb, isUnsigned);
  }
  return true;
}

/// Reads the flags of a fence. The dialect's fence does not cover images.
bool CallReader::readOpenCLFence(Order order) {
  site.access = Access::Fence;
  site.scope = Scope::Workgroup;
  site.order = order;
  constexpr uint64_t imageFence = 4;
  return !(takeNumber().value_or(0) & imageFence);
}

bool CallReader::readOpenCL(StringRef name, bool isUnsigned) {
  site.scope = Scope::Device;
  if (name == "work_item_fence") {
    if (!readOpenCLFence(Order::SeqCst))
      return false;
    site.order = takeCOrder();
    site.scope = takeOpenCLScope();
    return true;
  }
  name.consume_back("_explicit");
  if (!name.contains('_') && !is_contained({"load", "store", "exchange"}, name))
    return readOpenCL1(name, isUnsigned);
  bool isKnown = readC11(name, isUnsigned);
  if (hasMore())
    site.scope = takeOpenCLScope();
  return isKnown;
}

bool CallReader::readSPIRVOperands(StringRef verb) {
  if (verb == "Load") {
    site.access = Access::Load;
  } else if (verb == "Store") {
    site.access = Access::Store;
    site.operand = take();
  } else if (verb.starts_with("CompareExchange")) {
    site.failure = takeSemantics();
    takeCompareExchange();
    std::swap(site.expected, site.operand);
  } else if (verb == "IIncrement" || verb == "IDecrement") {
    beStep(verb == "IIncrement");
  } else if (verb == "FlagTestAndSet" || verb == "FlagClear") {
    beFlag(verb != "FlagClear");
  } else {
    return takeModify(StringSwitch<std::optional<Kind>>(verb)
                          .Case("Exchange", Kind::Assign)
                          .Case("IAdd", Kind::AddI)
                          .Case("ISub", Kind::SubI)
                          .Case("SMin", Kind::MinS)
                          .Case("UMin", Kind::MinU)
                          .Case("SMax", Kind::MaxS)
                          .Case("UMax", Kind::MaxU)
                          .Case("And", Kind::AndI)
                          .Case("Or", Kind::OrI)
                          .Case("Xor", Kind::XOrI)
                          .Case("FAddEXT", Kind::AddF)
                          .Case("FMinEXT", Kind::MinNumF)
                          .Case("FMaxEXT", Kind::MaxNumF)
                          .Default(std::nullopt));
  }
  return true;
}

bool CallReader::readSPIRV(StringRef name) {
  bool isFence = name == "MemoryBarrier";
  if (isFence)
    site.access = Access::Fence;
  else if (name.consume_front("Atomic"))
    site.pointer = take();
  else
    return false;
  site.scope = takeSPIRVScope();
  constexpr uint64_t imageMemory = 0x800;
  if (isFence && hasMore())
    if (auto *bits = dyn_cast<ConstantInt>(call.getArgOperand(next));
        bits && (bits->getLimitedValue() & imageMemory))
      return false;
  site.order = takeSemantics();
  // A compiler that mangles no names tells overloads apart by a suffix.
  return isFence || readSPIRVOperands(name.take_while(isAlpha));
}

/// On a call. It outlasts inlining, which loses the names that it comes from.
static constexpr StringLiteral signAttrName = "gpuatomic-sign";

/// Tells from the name of a function around a minimum or a maximum whether that
/// is unsigned.
static std::optional<bool> readSign(StringRef symbol) {
  static const Regex builtIn("^__(u|ull|i|ill|ll)Atomic(Min|Max)_");
  static const Regex overload(R"(^atomic(Min|Max)_[a-z]+\((unsigned)?)");
  std::string name = demangle(symbol);
  SmallVector<StringRef, 3> parts;
  if (builtIn.match(name, &parts))
    return parts[1].starts_with("u");
  if (overload.match(name, &parts))
    return !parts[2].empty();
  return std::nullopt;
}

bool gpuatomic::recoverSign(CallInst &call) {
  StringRef name = call.getCalledOperand()->getName();
  if (!name.starts_with("llvm.nvvm.atomic.min.gen.i") &&
      !name.starts_with("llvm.nvvm.atomic.max.gen.i"))
    return true;
  if (call.hasFnAttr(signAttrName))
    return true;
  std::optional<bool> isUnsigned = readSign(call.getFunction()->getName());
  for (const DILocation *frame = call.getDebugLoc(); frame && !isUnsigned;
       frame = frame->getInlinedAt())
    isUnsigned = readSign(frame->getSubprogramLinkageName());
  if (isUnsigned)
    call.addFnAttr(Attribute::get(call.getContext(), signAttrName,
                                  *isUnsigned ? "unsigned" : "signed"));
  return isUnsigned.has_value();
}

/// `name` starts with the verb.
bool CallReader::readNVVM(StringRef name, Scope scope) {
  StringRef verb = name.split('.').first;
  site.scope = scope;
  site.order = site.failure = Order::Relaxed;
  site.pointer = take();
  if (verb == "cas") {
    takeCompareExchange();
    return true;
  }
  if (verb == "inc" || verb == "dec")
    return takeModify(verb == "inc" ? Kind::IncWrap : Kind::DecWrap);
  return takeModify(verb, call.getFnAttr(signAttrName).getValueAsString() ==
                              "unsigned");
}

bool CallReader::readUpdate() {
  site.access = Access::Update;
  site.pointer = take();
  site.scope = symbolizeScope(takeNumber().value_or(-1)).value_or(site.scope);
  site.order = symbolizeOrder(takeNumber().value_or(-1)).value_or(site.order);
  site.step = dyn_cast_if_present<Function>(take());
  if (!site.step || site.step->isDeclaration() || site.step->arg_empty())
    return false;
  for (Argument &capture : drop_begin(site.step->args()))
    if (Value *value = take(); !value || value->getType() != capture.getType())
      return false;
  return true;
}

std::optional<Site> CallReader::finish() {
  Type *returned = call.getType();
  if (isShort || hasMore())
    return std::nullopt;
  if (site.access == Access::Fence)
    return returned->isVoidTy() ? std::optional(site) : std::nullopt;
  if (!site.pointer->getType()->isPointerTy() ||
      (!site.operand && !site.step && site.access != Access::Load))
    return std::nullopt;

  site.type = site.operand ? site.operand->getType() : returned;
  bool givesTruth =
      site.result == Result::WasSet || site.result == Result::Succeeded;
  bool returnsRight = site.access == Access::Store ? returned->isVoidTy()
                      : givesTruth                 ? returned->isIntegerTy()
                                                   : returned == site.type;
  bool expectsRight =
      !site.expected || (givesTruth ? site.expected->getType()->isPointerTy()
                                    : site.expected->getType() == site.type);
  bool isValue = site.type->isIntOrPtrTy() || site.type->isFloatingPointTy() ||
                 isa<FixedVectorType>(site.type);
  if (!returnsRight || !expectsRight || !isValue)
    return std::nullopt;

  // An order that the access cannot have becomes one that it can.
  if (site.access == Access::Load && releases(site.order))
    site.order = site.order == Order::AcqRel ? Order::Acquire : Order::SeqCst;
  if (site.access == Access::Store && acquires(site.order))
    site.order = site.order == Order::AcqRel ? Order::Release : Order::SeqCst;
  if (site.failure == Order::Release || site.failure == Order::AcqRel)
    site.failure = acquires(site.failure) ? Order::Acquire : Order::Relaxed;
  return site;
}

/// The name in the source of a function at file scope.
static StringRef getSourceName(StringRef symbol) {
  size_t length = 0;
  StringRef rest = symbol;
  if (!rest.consume_front("_Z") || rest.consumeInteger(10, length))
    return symbol;
  return rest.take_front(length);
}

Expected<std::optional<Site>> gpuatomic::matchCall(CallInst &call) {
  auto *callee = dyn_cast<Function>(call.getCalledOperand());
  if (!callee || !callee->isDeclaration())
    return std::nullopt;
  StringRef symbol = callee->getName(), name = getSourceName(symbol);
  // These prefixes are reserved. A program may use the others for itself.
  bool mustBeAtomic =
      name.starts_with("__atomic_") || name.starts_with("__spirv_Atomic");

  CallReader reader(call);
  bool isKnown = false;
  if (name.consume_front("__atomic_"))
    isKnown = reader.readLibrary(name);
  else if (name.consume_front("__spirv_"))
    isKnown = reader.readSPIRV(name);
  else if (name.consume_front("llvm.nvvm.atomic."))
    isKnown = reader.readNVVM(name, name.contains(".cta") ? Scope::Workgroup
                                                          : Scope::System);
  else if (name.consume_front(hiddenPrefix))
    isKnown = reader.readNVVM(name, Scope::Device);
  else if (name.starts_with(updatePrefix))
    isKnown = reader.readUpdate();
  else if (symbol == "_Z9mem_fencej")
    isKnown = reader.readOpenCLFence(Order::AcqRel);
  else if (symbol == "_Z14read_mem_fencej")
    isKnown = reader.readOpenCLFence(Order::Acquire);
  else if (symbol == "_Z15write_mem_fencej")
    isKnown = reader.readOpenCLFence(Order::Release);
  else if (name != symbol &&
           (name.consume_front("atomic_") || name.consume_front("atom_")))
    isKnown = reader.readOpenCL(
        name, StringRef(demangle(symbol)).contains("unsigned"));

  std::optional<Site> site = isKnown ? reader.finish() : std::nullopt;
  if (site || !mustBeAtomic)
    return site;
  return makeError("'" + demangle(symbol) + "' " +
                   (isKnown ? "is called with other types than it takes"
                            : "is an atomic function that cannot be compiled; "
                              "use one on 1, 2, 4, 8 or 16 bytes"));
}
