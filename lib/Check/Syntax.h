//===- Syntax.h - Spelling a kernel's steps in one language -----*- C++ -*-===//
//
// The kernels are laid out once, in Source.cpp. A syntax only spells their
// steps. Every integer that is not an op's value has 64 bits.
//
//===----------------------------------------------------------------------===//

#ifndef GPUATOMIC_LIB_CHECK_SYNTAX_H
#define GPUATOMIC_LIB_CHECK_SYNTAX_H

#include "Check/Case.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <memory>

namespace gpuatomic::check {

/// The text by which later steps refer to a value.
using Value = std::string;

/// A kernel's argument if it is global, or else memory that the kernel owns.
struct Array {
  std::string name;
  const ValueType *type;
  Space space;
  /// Unused for an argument.
  unsigned size = 0;
  /// Its address is cast to the generic space.
  bool escapes = false;
};

/// One element of memory, in terms that the syntax chooses.
struct Place {
  Value base;
  std::string baseType;
  Value index;
  std::string elementType;
};

struct AtomicStep {
  Operation operation;
  const ValueType *type;
  Order order;
  Scope scope;
  Place place;
  Value operand;
  Value expected;
};

struct AtomicResult {
  /// The line of the source at which the op stands.
  unsigned line;
  Value old;
  Value succeeded;
};

struct ThreadNumbers {
  Value global;
  Value local;
};

class Syntax {
public:
  virtual ~Syntax() = default;

  virtual ThreadNumbers beginKernel(llvm::StringRef name, unsigned recordSize,
                                    llvm::ArrayRef<Array> arrays) = 0;
  virtual void endKernel() = 0;
  /// Ends the module and returns its text.
  virtual std::string finish() = 0;

  virtual Value constant(int64_t number) = 0;
  /// `name` is `add`, `sub` or `and`.
  virtual Value compute(llvm::StringRef name, const Value &left,
                        const Value &right) = 0;
  virtual Value differ(const Value &left, const Value &right) = 0;
  /// Turns a condition into 0 or 1.
  virtual Value widen(const Value &condition) = 0;
  /// Makes a value from a word for each lane, or takes it apart.
  virtual Value fromWords(const ValueType &type,
                          llvm::ArrayRef<Value> words) = 0;
  virtual llvm::SmallVector<Value> toWords(const ValueType &type,
                                           const Value &value) = 0;

  virtual Place getWord(const Value &thread, unsigned word) = 0;
  virtual Place getElement(const Array &array, const Value &index) = 0;
  /// An element of `array` through a generic pointer.
  virtual Place getGenericElement(const Array &array, const Value &index) = 0;
  virtual Place select(const Value &condition, const Place &ifTrue,
                       const Place &ifFalse) = 0;
  virtual Value load(const Place &place) = 0;
  virtual void store(const Value &value, const Place &place) = 0;

  virtual void beginIf(const Value &condition) = 0;
  virtual void endIf() = 0;
  virtual void barrier() = 0;
  /// Returns the fence's line.
  virtual unsigned fence(Order order, Scope scope) = 0;
  virtual AtomicResult atomic(const AtomicStep &step) = 0;

  virtual void comment(llvm::StringRef words) = 0;

protected:
  /// Writes a line, at the present indentation.
  template <typename... Ts>
  void write(const char *format, const Ts &...parts) {
    text.append(2 * depth, ' ');
    text += llvm::formatv(format, parts...).str();
    text += '\n';
    ++lineCount;
  }

  Value makeName() { return "%v" + std::to_string(nameCount++); }

  /// Writes a line that gives a name to an expression.
  template <typename... Ts>
  Value define(const char *format, const Ts &...parts) {
    Value name = makeName();
    write("{0} = {1}", name, llvm::formatv(format, parts...).str());
    return name;
  }

  std::string text;
  size_t depth = 0;
  unsigned lineCount = 0;

private:
  unsigned nameCount = 0;
};

std::unique_ptr<Syntax> createMLIRSyntax();
/// Writes for nvptx64 if `api` is CUDA, and otherwise for spirv64.
std::unique_ptr<Syntax> createLLVMSyntax(Api api);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_SYNTAX_H
