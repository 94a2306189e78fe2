//===- Case.h - One point of the conformance sweep --------------*- C++ -*-===//
//
// The check has its own names for kinds, orders and scopes, so that it shares
// no code with the compiler that it judges.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_CHECK_CASE_H
#define GPUATOMIC_LIB_CHECK_CASE_H

#include "gpuatomic/Target/Target.h"

namespace gpuatomic::check {

/// The language in which the kernels are written.
enum class Language : uint8_t { MLIR, LLVM };

enum class Kind : uint8_t {
  AddI,
  SubI,
  MulI,
  AndI,
  OrI,
  XorI,
  NandI,
  MinS,
  MinU,
  MaxS,
  MaxU,
  IncWrap,
  DecWrap,
  SubUCond,
  SubUSat,
  AddF,
  SubF,
  MulF,
  MinimumF,
  MaximumF,
  MinNumF,
  MaxNumF,
  Assign,
  Load,
  Store,
  CompareExchange,
  /// A region that does not commute: `current * 5 + operand` on integers, and
  /// `operand - current` on floats.
  Update,
  /// A relaxed store and load, ordered by fences. Only passes messages.
  Fence,
};

enum class Space : uint8_t { Global, Workgroup, Generic, Private };
enum class Order : uint8_t { Relaxed, Acquire, Release, AcqRel, SeqCst };
enum class Scope : uint8_t { Subgroup, Workgroup, Device, System };

llvm::StringRef getName(Language language);
llvm::StringRef getName(Kind kind);
llvm::StringRef getName(Space space);
llvm::StringRef getName(Order order);
llvm::StringRef getName(Scope scope);

/// The type of an op's value.
struct ValueType {
  enum class Form : uint8_t { Plain, Index, Pointer, Vector, Complex };

  llvm::StringRef name;
  Form form;
  /// The element type of the buffer that the op addresses.
  Scalar element;
  /// The type of a cell: a piece of memory that changes atomically.
  Scalar cell;
  /// How many consecutive cells one op reaches.
  unsigned lanes = 1;

  unsigned getCellsPerElement() const {
    return getByteSize(element) / getByteSize(cell);
  }
};

llvm::ArrayRef<ValueType> getValueTypes();
const ValueType &getValueType(llvm::StringRef name);
bool isInteger(Scalar type);

struct Operation {
  enum class Flavor : uint8_t {
    Plain,
    /// With `subnormals(preserve)`.
    Preserve,
    /// With `fastmath<reassoc>`.
    Reassoc,
    /// The op releases and acquires a flag that guards plain memory.
    Message,
  };

  Kind kind;
  Flavor flavor = Flavor::Plain;

  bool passesMessage() const { return flavor == Flavor::Message; }
  /// Such as `addf`, `addf-preserve` or `message-addf`.
  std::string getName() const;
};

struct Case {
  Operation operation;
  const ValueType *type;
  Space space = Space::Global;
  /// For a message, `Acquire` stands for a release that meets an acquire.
  Order order = Order::Relaxed;
  Scope scope = Scope::Device;
  /// Compiled with `--atomics none`.
  bool asLoop = false;
  bool usesResult = true;
  bool optimized = false;
  /// Where a message's payload lies.
  Space payloadSpace = Space::Global;

  /// Such as `addf.f16.global.relaxed.device.native.used.O2`.
  std::string getName() const;
};

enum class Status : uint8_t {
  /// Compiled, and not yet run.
  Pending,
  Right,
  /// The compiler gave an error at the op's line.
  Refused,
  /// Any other error of the compiler, the driver or the launch.
  Failed,
  Wrong,
};

llvm::StringRef getName(Status status);

/// What has become of a case.
struct Outcome {
  Case subject;
  Status status = Status::Pending;
  /// How the compiler lowered the op.
  std::string strategy = {};
  /// Why the case is refused, failed or wrong.
  std::string detail = {};
  /// The variants of the launch plan that ran, other than the plain one.
  std::set<std::string> variants = {};
};

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_CASE_H
