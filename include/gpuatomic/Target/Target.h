//===- Target.h - What a device can do, as data -----------------*- C++ -*-===//

#ifndef GPUATOMIC_TARGET_TARGET_H
#define GPUATOMIC_TARGET_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>

namespace gpuatomic {

/// The interface through which a device runs code. It fixes the code's form:
/// Kernel SPIR-V, Shader SPIR-V or PTX.
enum class Api : uint8_t { LevelZero, Vulkan, CUDA };

/// The element types that kernels and the host exchange.
enum class Scalar : uint8_t {
  I1,
  I8,
  I16,
  I32,
  I64,
  F16,
  BF16,
  F32,
  F64,
  ComplexF32,
  ComplexF64,
};

/// The memories for which a device reports atomics apart.
enum class Memory : uint8_t { Global, Workgroup };

/// How a device provides an instruction.
enum class Support : uint8_t {
  Absent,
  /// Accepted, but the driver expands it to a compare-exchange loop.
  DriverLoop,
  Native,
  /// Accepted, but the driver takes one lock for the whole workgroup.
  DriverLock,
};

llvm::StringRef getName(Api api);
llvm::StringRef getName(Scalar type);
llvm::StringRef getName(Memory memory);
std::optional<Scalar> parseScalar(llvm::StringRef name);
/// The bytes that one element takes in memory. An i1 takes one.
unsigned getByteSize(Scalar type);

/// An optional atomic instruction. Every device has the 32-bit integer ones.
struct Instruction {
  enum class Operation : uint8_t {
    /// `int64.MEMORY`: all the integer atomics, at 64 bits.
    Int64,
    /// `add.TYPE[xLANES].MEMORY`: a float add.
    Add,
    /// `minmax.TYPE[xLANES].MEMORY`: a float minimum and maximum that ignore
    /// NaN.
    MinMax,
    /// `cas.i16.MEMORY`: a compare-exchange narrower than a word.
    CompareExchange,
    /// `wrap.i32.MEMORY`: an increment and a decrement that wrap at a bound.
    Wrap,
    /// `int128.MEMORY`: a load, a store, an exchange and a compare-exchange of
    /// 128 bits.
    Int128,
  };

  Operation operation;
  Scalar type;
  Memory memory;
  unsigned lanes = 1;

  /// The spelling that `--atomics` and target files use.
  std::string getName() const;

  friend bool operator<(const Instruction &a, const Instruction &b) {
    return std::tie(a.operation, a.type, a.lanes, a.memory) <
           std::tie(b.operation, b.type, b.lanes, b.memory);
  }
};

/// The subgroup operations that work among whichever threads are active.
struct SubgroupFeatures {
  /// The largest subgroup that a kernel can get, or 0 if that is not known.
  unsigned maxSize = 0;
  bool vote = false;
  bool ballot = false;
  bool shuffle = false;
  bool arithmetic = false;
  /// One instruction finds the threads that hold the same value.
  bool match = false;
  /// A Vulkan shader can ask that lanes meet again after a branch.
  bool maximalReconvergence = false;
  /// The smallest subgroup that a kernel can ask for, or 0 if that is not
  /// known. In a bundle, the fewest lanes that its code needs.
  unsigned minSize = 0;
};

/// Everything the compiler knows of a device. No decision looks at `name`.
struct Target {
  std::string name;
  Api api = Api::LevelZero;
  /// The newest code accepted: 14 for SPIR-V 1.4, 90 for sm_90.
  unsigned version = 12;
  /// The device runs a workgroup on one CPU thread.
  bool isCPU = false;

  bool hasF16 = false;
  bool hasF64 = false;
  /// The float types whose ordinary arithmetic can keep subnormals.
  std::set<Scalar> keepsSubnormals;
  /// The float types whose arithmetic can keep NaN, infinities and -0.
  std::set<Scalar> keepsSpecialValues;

  /// The optional instructions. One that is not listed is absent.
  std::map<Instruction, Support> atomics;
  /// The float adds among them that may flush subnormals to zero.
  std::set<Instruction> flushingAtomics;

  bool hasSystemScope = true;
  bool hasSeqCst = true;
  /// Instructions carry an order. If not, fences around them give it.
  bool hasOrderedAtomics = true;
  bool hasGenericPointers = true;

  SubgroupFeatures subgroup;

  /// The workgroup memory that a kernel can declare.
  unsigned workgroupMemoryBytes = 16384;
  unsigned maxWorkgroupSize = 128;
  /// The room for a kernel's arguments: on Vulkan, for push constants.
  unsigned argumentBytes = 1024;

  /// The float types that a Vulkan shader can have rounded to nearest even. The
  /// other APIs always round so.
  std::set<Scalar> roundsToNearest;

  /// The code may use what only chips of this very version have, as `sm_90a`.
  bool isChipSpecific = false;
  /// The workgroup memory that a launch can ask for, if that is more than a
  /// kernel can declare.
  unsigned launchMemoryBytes = 0;
  /// The last cache before global memory, or 0 if its size is not known. It
  /// decides speed alone.
  unsigned cacheBytes = 0;
  /// The driver takes system scope, but fences no further than the device.
  bool fencesOnlyDevice = false;

  Support getSupport(const Instruction &instruction) const;
  bool has(const Instruction &instruction) const {
    return getSupport(instruction) != Support::Absent;
  }

  /// Drops what a driver reports but cannot do: the atomics on a float type
  /// whose arithmetic the device lacks.
  void sanitize();

  /// Replaces the optional instructions by a list as `--atomics` takes it.
  llvm::Error replaceAtomics(llvm::StringRef list);

  /// The form that `--print-target` writes.
  std::string toJSON() const;
  static llvm::Expected<Target> fromJSON(llvm::StringRef text);
};

llvm::ArrayRef<llvm::StringRef> getPresetNames();
/// Case and punctuation do not matter: `SM90` is `sm_90`.
llvm::Expected<Target> getPreset(llvm::StringRef name);
/// An NVIDIA GPU of compute capability `sm`, which is at least 60. One that has
/// no preset counts as the newest preset before it.
Target getCUDATarget(unsigned sm);

/// Reads a preset's name, the path of a JSON file, or JSON text.
llvm::Expected<Target> loadTarget(llvm::StringRef description);

} // namespace gpuatomic

#endif // GPUATOMIC_TARGET_TARGET_H
