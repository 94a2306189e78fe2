//===- Bundle.h - Compiled code with its launch plans -----------*- C++ -*-===//

#ifndef GPUATOMIC_BUNDLE_BUNDLE_H
#define GPUATOMIC_BUNDLE_BUNDLE_H

#include "gpuatomic/Bundle/Expr.h"
#include "gpuatomic/Target/Target.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace gpuatomic {

/// What a kernel takes from its user at one position.
struct Parameter {
  enum class Kind : uint8_t {
    Scalar,
    /// A buffer with an element type and a shape.
    MemRef,
    /// A buffer of any type and shape.
    Pointer,
    /// Workgroup memory, whose size in bytes is the argument's value.
    Local,
  };
  /// Stands for a size or a stride that is chosen at launch.
  static constexpr int64_t dynamic = -1;

  Kind kind = Kind::Scalar;
  /// Unused for a pointer. An `index` is an i64.
  Scalar type = Scalar::I64;
  std::vector<int64_t> sizes;
  /// In elements. Empty if the buffer must be dense and row-major.
  std::vector<int64_t> strides;
  /// The kernel may access the whole aligned 32-bit word around an element.
  bool needsWholeWords = false;
};

/// One argument of an entry point in the code.
struct EntryArgument {
  bool isPointer = false;
  /// 1, 2, 4 or 8: how many low bytes of the value the entry point takes.
  unsigned bytes = 8;
  Expr value;
  /// It points to new workgroup memory of `value` bytes.
  bool isLocal = false;
};

/// One dispatch of an entry point. A grid with a 0 in it is skipped.
struct Step {
  std::string entry;
  std::array<Expr, 3> grid;
  std::array<Expr, 3> block;
  std::vector<EntryArgument> arguments;
  /// The workgroup memory beside what the code declares and what arguments get.
  Expr sharedBytes = 0;
};

/// One way to run a kernel, open when none of its conditions is 0.
struct Variant {
  std::vector<Expr> conditions;
  Step step;
};

/// A launch is refused with `message` if `condition` is 0.
struct Requirement {
  Expr condition;
  std::string message;
};

/// A dense one-dimensional buffer that the runtime owns. It is all zero bytes
/// at the start of each pass.
struct Scratch {
  Scalar type = Scalar::I64;
  Expr cells;
  /// Each pass leaves it zero again, unless an assertion fails.
  bool isLeftZero = false;
};

/// A kernel and its launch plan. Each pass runs the first open variant, then
/// the steps in `after`, each seeing the writes of those before it.
struct Kernel {
  std::string name;
  std::vector<Parameter> parameters;
  std::vector<Requirement> requirements;
  std::vector<Scratch> scratch;
  Expr passes = 1;
  /// The last one has no conditions.
  std::vector<Variant> variants;
  std::vector<Step> after;
  /// If there are any, the first scratch buffer is an i32 that gets the
  /// position of a message here, counted from 1, when that assertion fails.
  std::vector<std::string> assertions;
};

/// What the compiler did with one atomic op of the source.
struct Explanation {
  /// The kernel or helper that holds the op.
  std::string function;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  /// Such as `addf f64, global`.
  std::string operation;
  /// Such as `native add`, `compare-exchange loop` or `masked word loop`.
  std::string strategy;
  /// The whole remark, as `--explain` prints it.
  std::string message;
};

/// The contents of a `.gab` file.
struct Bundle {
  /// The version of the format that `serialize` writes.
  static constexpr uint32_t formatVersion = 1;

  /// The target compiled for, cut down to what the code relies on, so that a
  /// device can run the bundle if it has everything listed here.
  Target target;
  /// A SPIR-V binary or PTX text.
  std::string code;
  std::vector<Kernel> kernels;
  std::vector<Explanation> explanations;

  /// Finds a kernel by name. An empty name stands for the only kernel.
  llvm::Expected<const Kernel *> findKernel(llvm::StringRef name) const;

  /// Checks the rules above, and that each expression names only what exists.
  llvm::Error verify() const;

  std::string serialize() const;
  /// Refuses bytes that are cut, altered, malformed or of a newer format.
  static llvm::Expected<Bundle> parse(llvm::StringRef bytes);
  /// Tells whether the bytes start as a bundle does.
  static bool hasMagic(llvm::StringRef bytes);
};

} // namespace gpuatomic

#endif // GPUATOMIC_BUNDLE_BUNDLE_H
