//===- Verify.cpp - The rules that a bundle keeps -------------------------===//
//
// The runtime indexes arguments and dimensions by what expressions say, with no
// checks of its own at launch. These rules make that safe.
//
//===----------------------------------------------------------------------===//

#include "Support/Error.h"
#include "Support/Text.h"
#include "gpuatomic/Bundle/Bundle.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace gpuatomic;
using Op = Expr::Op;
using Kind = Parameter::Kind;

namespace {
/// Keeps the first broken rule of one kernel.
class KernelVerifier {
public:
  explicit KernelVerifier(const Kernel &kernel) : kernel(kernel) {}
  Error verify();

private:
  void require(bool holds, const Twine &message) {
    if (!holds && fault.empty())
      fault = message.str();
  }
  bool isKnown(Op op, uint64_t index, uint64_t dimension) const;
  void check(const Expr &expr);
  void check(const Parameter &parameter);
  void check(const Step &step);

  const Kernel &kernel;
  /// The scratch buffers whose sizes are settled at this point of a launch.
  size_t sizedScratch = 0;
  /// Whether scratch has its addresses, and a pass is under way.
  bool inPass = false;
  std::string fault;
};
} // namespace

bool KernelVerifier::isKnown(Op op, uint64_t index, uint64_t dimension) const {
  if (op == Op::Units || op == Op::ScratchLimit || op == Op::SharedBytes)
    return true;
  if (op == Op::Pass)
    return inPass;
  if (op == Op::Grid || op == Op::Block)
    return index < 3;
  if (index >= kernel.parameters.size())
    return index - kernel.parameters.size() < sizedScratch && op != Op::Value &&
           dimension == 0 && (op != Op::Address || inPass);
  const Parameter &parameter = kernel.parameters[index];
  if (op == Op::Size && parameter.kind == Kind::Pointer)
    return dimension == 0;
  if (op == Op::Size || op == Op::Stride)
    return dimension < parameter.sizes.size();
  return (op == Op::Value) ==
         (parameter.kind == Kind::Scalar || parameter.kind == Kind::Local);
}

void KernelVerifier::check(const Expr &expr) {
  // Evaluation visits every fact, since no operation skips an operand.
  expr.evaluate([&](Op op, uint64_t index, uint64_t dimension) -> uint64_t {
    if (fault.empty() && !isKnown(op, index, dimension))
      fault = quote(expr.str()) +
              " asks for something that the launch does not have";
    return 0;
  });
}

void KernelVerifier::check(const Parameter &parameter) {
  require(parameter.kind == Kind::MemRef || parameter.sizes.empty(),
          "only a memref has sizes");
  require(parameter.strides.empty() ||
              parameter.strides.size() == parameter.sizes.size(),
          "a memref needs one stride for each size, or none");
  for (int64_t extent :
       concat<const int64_t>(parameter.sizes, parameter.strides))
    require(extent >= Parameter::dynamic, "a size or a stride is negative");
  require(parameter.kind != Kind::Scalar || getByteSize(parameter.type) <= 8,
          "a scalar parameter is wider than 64 bits");
}

void KernelVerifier::check(const Step &step) {
  require(!step.entry.empty() && !StringRef(step.entry).contains('\0'),
          "a step names no entry point");
  for (const Expr &extent : concat<const Expr>(step.grid, step.block))
    check(extent);
  check(step.sharedBytes);
  for (const EntryArgument &argument : step.arguments) {
    require(argument.isPointer || argument.isLocal
                ? argument.bytes == 8
                : is_contained({1U, 2U, 4U, 8U}, argument.bytes),
            "an entry argument cannot have " + Twine(argument.bytes) +
                " bytes");
    check(argument.value);
  }
}

Error KernelVerifier::verify() {
  require(!kernel.name.empty(), "it has no name");
  for (const Parameter &parameter : kernel.parameters)
    check(parameter);
  for (const Scratch &scratch : kernel.scratch) {
    check(scratch.cells);
    ++sizedScratch;
  }
  for (const Requirement &requirement : kernel.requirements)
    check(requirement.condition);
  check(kernel.passes);
  require(kernel.assertions.empty() || !kernel.scratch.empty(),
          "its assertions need a scratch buffer");

  inPass = true;
  require(!kernel.variants.empty() && kernel.variants.back().conditions.empty(),
          "it needs a last variant with no conditions");
  for (const Variant &variant : kernel.variants) {
    for (const Expr &condition : variant.conditions)
      check(condition);
    check(variant.step);
  }
  for (const Step &step : kernel.after)
    check(step);
  if (fault.empty())
    return Error::success();
  return makeError("kernel " + quote(kernel.name) + ": " + fault);
}

static Error verifyCode(StringRef code, Api api) {
  constexpr uint32_t spirvMagic = 0x07230203;
  constexpr size_t spirvHeaderBytes = 20;
  bool isSPIRV = code.size() >= spirvHeaderBytes && code.size() % 4 == 0 &&
                 support::endian::read32le(code.data()) == spirvMagic;
  if (api != Api::CUDA && !isSPIRV)
    return makeError("its code is not SPIR-V");
  if (api == Api::CUDA && (isSPIRV || !code.contains(".version")))
    return makeError("its code is not PTX");
  return Error::success();
}

static Error verifyBundle(const Bundle &bundle) {
  StringSet<> names;
  for (const Kernel &kernel : bundle.kernels) {
    if (!names.insert(kernel.name).second)
      return makeError("two kernels are named " + quote(kernel.name));
    if (Error error = KernelVerifier(kernel).verify())
      return error;
  }
  return verifyCode(bundle.code, bundle.target.api);
}

Error Bundle::verify() const {
  return addContext("malformed bundle", verifyBundle(*this));
}
