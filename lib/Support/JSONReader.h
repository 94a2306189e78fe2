//===- JSONReader.h - Strict reading of JSON documents ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_SUPPORT_JSONREADER_H
#define GPUATOMIC_LIB_SUPPORT_JSONREADER_H

#include "llvm/Support/JSON.h"

#include <limits>

namespace gpuatomic {

/// A place in a JSON document. The first fault is recorded with its path, and
/// reads after it give empty values, so that a parser needs no early returns.
class JSONReader {
public:
  /// Parses `text`, calls `read` on its root, and returns the first fault.
  static llvm::Error read(llvm::StringRef text,
                          llvm::function_ref<void(const JSONReader &)> read);

  /// The member of an object. Reading one that is missing is a fault.
  JSONReader operator[](llvm::StringRef key) const;
  bool exists() const { return value != nullptr; }
  /// Refuses an object that has any other key.
  void allowKeys(llvm::ArrayRef<llvm::StringRef> keys) const;

  std::vector<llvm::StringRef> getKeys() const;
  std::vector<JSONReader>
  getElements(size_t maxCount = std::numeric_limits<size_t>::max()) const;
  bool getBool() const;
  llvm::StringRef getString() const;
  int64_t getInteger(int64_t min, int64_t max) const;
  /// Reads a string, and returns its position in `names`.
  size_t getChoice(llvm::ArrayRef<llvm::StringRef> names) const;

  void fail(const llvm::Twine &message) const;
  void fail(llvm::Error error) const;

private:
  JSONReader(const llvm::json::Value *value, std::string path,
             std::string *fault)
      : value(value), path(std::move(path)), fault(fault) {}
  void expected(const llvm::Twine &what) const;
  const llvm::json::Object *getObject() const;

  const llvm::json::Value *value;
  std::string path;
  std::string *fault;
};

/// Makes a JSON string of any bytes, such as a file's name.
llvm::json::Value toJSONString(llvm::StringRef text);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_SUPPORT_JSONREADER_H
