//===- BundleTest.cpp - Tests of expressions and bundle files -------------===//

#include "../Support/Matchers.h"
#include "SampleBundle.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::test;

static uint64_t evaluate(StringRef text) {
  return expr(text).evaluate(
      [](Expr::Op, uint64_t a, uint64_t b) { return 10 * a + b; });
}

TEST(Expr, ComputesWithFacts) {
  EXPECT_EQ(evaluate("(add (size 2 3) (mul 4 (grid 1)))"), 63U);
  EXPECT_EQ(evaluate("(ceil_div 7 2)"), 4U);
  EXPECT_EQ(evaluate("(eq (mod 7 4) (min 3 (max 1 5)))"), 1U);
  EXPECT_EQ(evaluate("(le 3 2)"), 0U);
}

TEST(Expr, NeverWrapsOrTraps) {
  EXPECT_EQ(evaluate("(add 18446744073709551615 1)"), UINT64_MAX);
  EXPECT_EQ(evaluate("(mul 4294967296 4294967296)"), UINT64_MAX);
  EXPECT_EQ(evaluate("(ceil_div 18446744073709551615 2)"), uint64_t(1) << 63);
  for (StringRef text :
       {"(sub 1 2)", "(div 1 0)", "(ceil_div 1 0)", "(mod 1 0)"})
    EXPECT_EQ(evaluate(text), 0U);
}

TEST(Expr, RefusesMalformedText) {
  for (StringRef text : {"", "()", "(add 1)", "(add 1 2 3)", "(pow 1 2)", "-1",
                         "1 2", "(grid (pass))", "18446744073709551616"})
    EXPECT_NE(errorOf(Expr::parse(text)), "") << text.str();
  std::string deep;
  for (int i = 0; i < 100000; ++i)
    deep += "(add 1 ";
  EXPECT_REFUSED(Expr::parse(deep), "nested deeper");
}

TEST(BundleFile, ComesBackWhole) {
  std::string bytes = makeSampleBundle().serialize();
  Bundle bundle = valueOf(Bundle::parse(bytes));
  EXPECT_EQ(bundle.serialize(), bytes);
  EXPECT_EQ(bundle.code, ".version 8.0");
  EXPECT_EQ(bundle.kernels.at(0).passes.str(),
            "(ceil_div (cells 0) (cells 2))");
  EXPECT_EQ(bundle.explanations.at(0).file, "сумма.mlir");
}

TEST(BundleFile, EveryCutAndEveryAlteredByteIsRefused) {
  std::string bytes = makeSampleBundle().serialize();
  for (size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_REFUSED(Bundle::parse(StringRef(bytes).take_front(i)),
                   i < 4 ? "not a bundle" : "cut short");
    std::string altered = bytes;
    altered[i] ^= 1 << (i % 8);
    EXPECT_REFUSED(Bundle::parse(altered), "bundle");
  }
  EXPECT_REFUSED(Bundle::parse(bytes + "\n"), "damaged");
}

TEST(BundleFile, ANewerFormatSaysSo) {
  std::string bytes = makeSampleBundle().serialize();
  bytes[8] = Bundle::formatVersion + 1;
  EXPECT_REFUSED(Bundle::parse(bytes), "newer than this release");
}

static Expected<Bundle> reload(function_ref<void(Kernel &)> change) {
  Bundle bundle = makeSampleBundle();
  change(bundle.kernels.front());
  return Bundle::parse(bundle.serialize());
}

TEST(BundleRules, ExpressionsNameOnlyWhatExists) {
  for (StringRef text : {"(grid 3)", "(address 1)", "(address 3)", "(value 0)",
                         "(value 2)", "(size 0 1)", "(stride 2 1)", "(cells 1)",
                         "(add 1 (alone 18446744073709551615))"})
    EXPECT_REFUSED(reload([&](Kernel &k) { k.after[0].grid[2] = expr(text); }),
                   "that the launch does not have");
}

TEST(BundleRules, ExpressionsNameOnlyWhatIsSettled) {
  EXPECT_REFUSED(
      reload([](Kernel &k) { k.scratch[0].cells = expr("(cells 2)"); }),
      "(cells 2)");
  EXPECT_REFUSED(reload([](Kernel &k) { k.passes = expr("(pass)"); }),
                 "(pass)");
  EXPECT_REFUSED(reload([](Kernel &k) {
                   k.requirements[0].condition = expr("(address 2)");
                 }),
                 "(address 2)");
}

TEST(BundleRules, APlanIsComplete) {
  EXPECT_REFUSED(reload([](Kernel &k) { k.variants.pop_back(); }),
                 "last variant");
  EXPECT_REFUSED(reload([](Kernel &k) { k.after[0].arguments[0].bytes = 4; }),
                 "4 bytes");
  EXPECT_REFUSED(reload([](Kernel &k) { k.parameters[0].strides = {1, 1}; }),
                 "one stride for each size");
  Bundle bundle = makeSampleBundle();
  bundle.target.api = Api::Vulkan;
  EXPECT_REFUSED(bundle.verify(), "not SPIR-V");
}

TEST(Bundle, FindsKernelsOrSuggestsOne) {
  Bundle bundle = makeSampleBundle();
  EXPECT_EQ(valueOf(bundle.findKernel(""))->name, "k");
  bundle.kernels.emplace_back().name = "histogram";
  EXPECT_REFUSED(bundle.findKernel(""), "the choices are k, histogram");
  EXPECT_REFUSED(bundle.findKernel("histgoram"), "did you mean 'histogram'?");
}
