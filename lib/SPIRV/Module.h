//===- Module.h - A SPIR-V binary, split into instructions ------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SPIRV_MODULE_H
#define GPUATOMIC_LIB_SPIRV_MODULE_H

#include "gpuatomic/Target/Target.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <vector>

namespace gpuatomic::binary {

/// The capabilities that Debian's headers are too old for:
/// `AtomicFloat16VectorNV`, `BFloat16TypeKHR`, and those of
/// SPV_INTEL_16bit_atomics.
inline constexpr auto halfVectorAtomics = spv::Capability(5404);
inline constexpr auto bfloat16Type = spv::Capability(5116);
inline constexpr auto bfloat16Add = spv::Capability(6255);
inline constexpr auto bfloat16MinMax = spv::Capability(6256);
inline constexpr auto int16Exchange = spv::Capability(6260);
inline constexpr auto int16Atomics = spv::Capability(6261);

/// Names a result. No result has the id 0.
using Id = uint32_t;

/// One word of an instruction's operands.
struct Operand {
  enum class Kind : uint8_t { Literal, Value, Scope, Semantics };

  static Operand id(Id id) { return {id, Kind::Value}; }
  template <typename T>
  static Operand literal(T value) {
    return {static_cast<uint32_t>(value), Kind::Literal};
  }
  bool isId() const { return kind != Kind::Literal; }

  uint32_t word;
  Kind kind;
};

struct Inst {
  /// An operand past the end reads as 0, since modules are inspected before
  /// they are known to be valid.
  template <typename T = uint32_t>
  T get(size_t index) const {
    return static_cast<T>(index < operands.size() ? operands[index].word : 0);
  }
  /// Reads the string that starts at an operand.
  std::string getString(size_t index) const;
  void appendString(llvm::StringRef text);

  /// Tells whether the opcode is in a run of the specification's numbering.
  bool isBetween(spv::Op first, spv::Op last) const {
    return first <= opcode && opcode <= last;
  }
  /// The first operand of an atomic instruction is its pointer.
  bool isAtomic() const;
  bool isDecoration(spv::Decoration decoration) const {
    return opcode == spv::Op::OpDecorate &&
           get<spv::Decoration>(1) == decoration;
  }

  /// Visits the ids that the instruction uses, its type among them.
  void forEachUse(llvm::function_ref<void(Id)> visit) const;

  spv::Op opcode = spv::Op::OpNop;
  Id type = 0;
  Id result = 0;
  llvm::SmallVector<Operand, 4> operands;
};

struct Function {
  Id getId() const { return body.front().result; }
  bool isDeclaration() const;

  /// From OpFunction to OpFunctionEnd.
  std::vector<Inst> body;
};

/// What a LinkageAttributes decoration says.
struct Linkage {
  static std::optional<Linkage> match(const Inst &inst);

  Id id;
  std::string name;
  bool isImport;
};

/// The sections of a module, in the order of the binary.
struct Module {
  static llvm::Expected<Module> parse(llvm::ArrayRef<uint32_t> words);
  std::vector<uint32_t> serialize() const;

  /// Visits every instruction, in order.
  void forEach(llvm::function_ref<void(const Inst &)> visit) const;
  void forEach(llvm::function_ref<void(Inst &)> visit);

  Id createId() { return bound++; }
  bool isKernel() const {
    return memoryModel.get<spv::MemoryModel>(1) == spv::MemoryModel::OpenCL;
  }

  /// 14 for SPIR-V 1.4.
  unsigned version = 10;
  uint32_t generator = 0;
  Id bound = 1;
  std::vector<Inst> capabilities;
  std::vector<Inst> extensions;
  std::vector<Inst> instructionSets;
  Inst memoryModel;
  std::vector<Inst> entryPoints;
  std::vector<Inst> executionModes;
  std::vector<Inst> debug;
  std::vector<Inst> annotations;
  /// Types, constants and variables.
  std::vector<Inst> globals;
  std::vector<Function> functions;
};

/// Finds the instruction behind an id, while the module stays as it is.
class Definitions {
public:
  explicit Definitions(const Module &module);

  /// Gives an OpNop for an id that nothing defines.
  const Inst &operator[](Id id) const;
  const Inst &getTypeOf(Id value) const { return (*this)[(*this)[value].type]; }
  /// The value of an integer constant.
  std::optional<uint64_t> getConstant(Id id) const;

private:
  llvm::DenseMap<Id, const Inst *> definitions;
};

/// From SPV_KHR_maximal_reconvergence, which older headers lack.
inline constexpr auto maximallyReconverges = spv::ExecutionMode(6023);

/// The IEEE type of a width: 16, 32 or 64.
Scalar getFloatType(unsigned width);
/// The type that an OpTypeFloat declares.
Scalar getFloatType(const Inst &type);

/// Spells 14 as `SPIR-V 1.4`.
std::string describeVersion(unsigned version);

} // namespace gpuatomic::binary

#endif // GPUATOMIC_LIB_SPIRV_MODULE_H
