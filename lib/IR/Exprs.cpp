//===- Exprs.cpp - A plan's expressions as attributes ---------------------===//

#include "IR/Exprs.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace gpuatomic;

ExprAttr gpuatomic::toAttribute(MLIRContext *context, const Expr &expr) {
  return ExprAttr::get(context, StringRef(expr.str()));
}

Expr gpuatomic::toExpr(ExprAttr attr) {
  return llvm::cantFail(Expr::parse(attr.getText()));
}

FailureOr<Expr> gpuatomic::readExpr(Location loc, Attribute attr) {
  if (auto expr = dyn_cast_or_null<ExprAttr>(attr))
    return toExpr(expr);
  auto string = dyn_cast_or_null<StringAttr>(attr);
  llvm::Expected<Expr> expr = Expr::parse(string ? string.getValue() : "");
  if (!expr)
    return emitError(loc) << "the launch plan is malformed: "
                          << llvm::toString(expr.takeError());
  return std::move(*expr);
}

LogicalResult ExprAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               StringRef text) {
  if (llvm::Error error = Expr::parse(text).takeError())
    return emitError() << llvm::toString(std::move(error));
  return success();
}

/// Reads `op(a, b)`, and appends it as a bundle spells it: `(op a b)`.
static ParseResult parseCall(AsmParser &parser, std::string &text) {
  StringRef name;
  if (failed(parser.parseOptionalKeyword(&name))) {
    uint64_t number = 0;
    ParseResult result = parser.parseInteger(number);
    text += std::to_string(number);
    return result;
  }
  text += "(" + name.str();
  ParseResult result =
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
        return parseCall(parser, text += " ");
      });
  text += ")";
  return result;
}

static void printCall(AsmPrinter &printer, const Expr &expr) {
  if (expr.getOp() == Expr::Op::Constant) {
    printer << expr.getConstant();
    return;
  }
  std::string text = expr.str();
  printer << StringRef(text).slice(1, text.find_first_of(" )")) << '(';
  llvm::interleaveComma(expr.getOperands(), printer, [&](const Expr &operand) {
    printCall(printer, operand);
  });
  printer << ')';
}

ParseResult gpuatomic::parseExpr(AsmParser &parser, ExprAttr &attr) {
  SMLoc place = parser.getCurrentLocation();
  std::string text;
  if (parseCall(parser, text))
    return failure();
  llvm::Expected<Expr> expr = Expr::parse(text);
  if (!expr)
    return parser.emitError(place, llvm::toString(expr.takeError()));
  attr = toAttribute(parser.getContext(), *expr);
  return success();
}

void gpuatomic::printExpr(AsmPrinter &printer, Operation *, ExprAttr attr) {
  printCall(printer, toExpr(attr));
}

ParseResult gpuatomic::parseExprs(AsmParser &parser, ArrayAttr &list) {
  SmallVector<Attribute> exprs;
  ParseResult result =
      parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        ExprAttr expr;
        ParseResult parsed = parseExpr(parser, expr);
        if (expr)
          exprs.push_back(expr);
        return parsed;
      });
  list = parser.getBuilder().getArrayAttr(exprs);
  return result;
}

void gpuatomic::printExprs(AsmPrinter &printer, Operation *op, ArrayAttr list) {
  printer << '[';
  llvm::interleaveComma(list.getAsRange<ExprAttr>(), printer,
                        [&](ExprAttr expr) { printExpr(printer, op, expr); });
  printer << ']';
}

Attribute ExprAttr::parse(AsmParser &parser, Type) {
  ExprAttr attr;
  return parser.parseLess() || parseExpr(parser, attr) || parser.parseGreater()
             ? nullptr
             : attr;
}

void ExprAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printExpr(printer, nullptr, *this);
  printer << '>';
}
