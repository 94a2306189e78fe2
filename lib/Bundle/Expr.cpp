//===- Expr.cpp - Values that are computed at launch ----------------------===//

#include "gpuatomic/Bundle/Expr.h"

#include "Support/Error.h"
#include "Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace gpuatomic;
using Op = Expr::Op;

namespace {
struct Syntax {
  StringLiteral name;
  unsigned operands;
};
} // namespace

/// In the order of `Expr::Op`.
static constexpr Syntax syntaxes[] = {{"", 0},
                                      {"grid", 1},
                                      {"block", 1},
                                      {"address", 1},
                                      {"value", 1},
                                      {"size", 2},
                                      {"stride", 2},
                                      {"cells", 1},
                                      {"alone", 1},
                                      {"units", 0},
                                      {"scratch_limit", 0},
                                      {"pass", 0},
                                      {"shared_bytes", 0},
                                      {"add", 2},
                                      {"sub", 2},
                                      {"mul", 2},
                                      {"div", 2},
                                      {"ceil_div", 2},
                                      {"mod", 2},
                                      {"min", 2},
                                      {"max", 2},
                                      {"le", 2},
                                      {"eq", 2}};
static_assert(std::size(syntaxes) == size_t(Op::Eq) + 1);

static bool isFact(Op op) { return op != Op::Constant && op < Op::Add; }

Expr Expr::get(Op op, std::vector<Expr> operands) {
  assert(operands.size() == syntaxes[size_t(op)].operands &&
         "wrong number of operands");
  Expr expr;
  expr.op = op;
  expr.operands = std::move(operands);
  return expr;
}

/// Reads one expression from the front of `text`.
static Expected<Expr> consumeExpr(StringRef &text, unsigned depth) {
  constexpr unsigned maxDepth = 256;
  text = text.ltrim();
  if (!text.consume_front("(")) {
    uint64_t constant;
    if (text.consumeInteger(10, constant))
      return makeError("expected '(' or a 64-bit number at " + quote(text));
    return Expr(constant);
  }
  if (depth == maxDepth)
    return makeError("an expression is nested deeper than the limit of " +
                     Twine(maxDepth));

  StringRef name =
      text.take_while([](char c) { return isLower(c) || c == '_'; });
  const Syntax *syntax =
      find_if(syntaxes, [&](const Syntax &s) { return s.name == name; });
  if (name.empty() || syntax == std::end(syntaxes))
    return makeError("unknown operation at " + quote(text));
  text = text.drop_front(name.size());

  auto op = Op(syntax - syntaxes);
  std::vector<Expr> operands(syntax->operands);
  for (Expr &operand : operands) {
    if (Error error = consumeExpr(text, depth + 1).moveInto(operand))
      return error;
    if (isFact(op) && operand.getOp() != Op::Constant)
      return makeError("the operands of " + quote(name) + " must be numbers");
  }
  text = text.ltrim();
  if (!text.consume_front(")"))
    return makeError("expected ')' after the " +
                     countOf(syntax->operands, "operand") + " of " +
                     quote(name));
  return Expr::get(op, std::move(operands));
}

Expected<Expr> Expr::parse(StringRef text) {
  Expected<Expr> expr = consumeExpr(text, 0);
  if (expr && !text.trim().empty())
    return makeError("unexpected " + quote(text) + " after an expression");
  return expr;
}

std::string Expr::str() const {
  if (op == Op::Constant)
    return std::to_string(constant);
  std::string text = "(" + syntaxes[size_t(op)].name.str();
  for (const Expr &operand : operands)
    text += " " + operand.str();
  return text + ")";
}

static uint64_t apply(Op op, uint64_t a, uint64_t b) {
  switch (op) {
  case Op::Add:
    return SaturatingAdd(a, b);
  case Op::Sub:
    return a > b ? a - b : 0;
  case Op::Mul:
    return SaturatingMultiply(a, b);
  case Op::Div:
    return b ? a / b : 0;
  case Op::CeilDiv:
    return b ? divideCeil(a, b) : 0;
  case Op::Mod:
    return b ? a % b : 0;
  case Op::Min:
    return std::min(a, b);
  case Op::Max:
    return std::max(a, b);
  case Op::Le:
    return a <= b;
  case Op::Eq:
    return a == b;
  default:
    llvm_unreachable("not an arithmetic operation");
  }
}

uint64_t Expr::evaluate(Facts facts) const {
  if (op == Op::Constant)
    return constant;
  if (isFact(op))
    return facts(op, operands.empty() ? 0 : operands[0].constant,
                 operands.size() < 2 ? 0 : operands[1].constant);
  return apply(op, operands[0].evaluate(facts), operands[1].evaluate(facts));
}
