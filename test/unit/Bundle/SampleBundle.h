//===- SampleBundle.h - A bundle with a full launch plan --------*- C++ -*-===//

#ifndef GPUATOMIC_TEST_UNIT_BUNDLE_SAMPLEBUNDLE_H
#define GPUATOMIC_TEST_UNIT_BUNDLE_SAMPLEBUNDLE_H

#include "gpuatomic/Bundle/Bundle.h"

namespace gpuatomic::test {

inline Expr expr(llvm::StringRef text) {
  return llvm::cantFail(Expr::parse(text));
}

/// A step over the user's grid that takes the values as 64-bit arguments.
inline Step makeStep(std::string entry,
                     llvm::ArrayRef<llvm::StringRef> values) {
  Step step{std::move(entry),
            {expr("(grid 0)"), expr("(grid 1)"), expr("(grid 2)")},
            {expr("(block 0)"), expr("(block 1)"), expr("(block 2)")},
            {}};
  for (llvm::StringRef value : values)
    step.arguments.push_back({value.starts_with("(address"), 8, expr(value)});
  return step;
}

/// One kernel `k` that runs its only entry point over the user's grid.
inline Bundle makeBundle(std::vector<Parameter> parameters,
                         llvm::ArrayRef<llvm::StringRef> values = {}) {
  Bundle bundle;
  bundle.target = getCUDATarget(90);
  bundle.code = ".version 8.0";
  Kernel &kernel = bundle.kernels.emplace_back();
  kernel.name = "k";
  kernel.parameters = std::move(parameters);
  kernel.variants.push_back({{}, makeStep("k", values)});
  return bundle;
}

inline Parameter memref(Scalar type, std::vector<int64_t> sizes,
                        std::vector<int64_t> strides = {}) {
  return {Parameter::Kind::MemRef, type, std::move(sizes), std::move(strides)};
}

inline Parameter scalar(Scalar type) {
  return {Parameter::Kind::Scalar, type, {}, {}};
}

/// `k(memref<?xf32>, i16)`, which needs 8 bytes of scratch for each cell, and
/// takes as many passes as the scratch limit makes necessary.
inline Bundle makeSampleBundle() {
  Bundle bundle = makeBundle(
      {memref(Scalar::F32, {Parameter::dynamic}), scalar(Scalar::I16)},
      {"(address 2)", "(pass)"});
  Kernel &kernel = bundle.kernels.front();
  kernel.requirements = {
      {expr("(le (value 1) 100)"), "the scalar is over 100"}};
  kernel.scratch = {
      {Scalar::I64, expr("(min (cells 0) (max 1 (div (scratch_limit) 8)))")}};
  kernel.passes = expr("(ceil_div (cells 0) (cells 2))");
  Step small = makeStep("k_small", {"(address 0)"});
  small.grid = {expr("(min (grid 0) (units))"), 1, 1};
  kernel.variants.insert(
      kernel.variants.begin(),
      {{expr("(le (size 0 0) 4)"), expr("(alone 0)")}, small});
  kernel.after = {makeStep("k_round", {"(address 0)", "(address 2)"})};
  bundle.explanations = {
      {"k", "сумма.mlir", 9, 14, "addf f32, global", "native", "a \"remark\""}};
  return bundle;
}

} // namespace gpuatomic::test

#endif // GPUATOMIC_TEST_UNIT_BUNDLE_SAMPLEBUNDLE_H
