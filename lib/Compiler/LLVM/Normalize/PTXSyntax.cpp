//===- PTXSyntax.cpp - The statements of inline PTX -----------------------===//

#include "Compiler/LLVM/Normalize/PTXSyntax.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace gpuatomic;

bool PTXStatement::take(StringRef modifier) {
  size_t before = modifiers.size();
  erase(modifiers, modifier);
  return modifiers.size() != before;
}

static StringRef takeWord(StringRef &text) {
  StringRef word = text.take_until(
      [](char c) { return isSpace(c) || StringRef("[{$,").contains(c); });
  text = text.drop_front(word.size()).ltrim();
  return word;
}

static bool parseOperands(StringRef text, PTXStatement &statement) {
  while (!text.empty()) {
    bool isList = text.consume_front("{");
    auto [operand, rest] = text.split(isList ? '}' : ',');
    auto &words = statement.operands.emplace_back();
    for (StringRef word : split(operand, ','))
      words.push_back(word.trim());
    text = rest.ltrim();
    if (isList && !text.empty() && !text.consume_front(","))
      return false;
    text = text.ltrim();
  }
  return true;
}

static bool parseStatement(StringRef text, PTXStatement &statement) {
  if (text.consume_front("@")) {
    statement.isGuardNegated = text.consume_front("!");
    statement.guard = text.take_until(isSpace);
    text = text.drop_front(statement.guard.size()).ltrim();
  }
  do
    takeWord(text).split(statement.modifiers, '.', -1, /*KeepEmpty=*/false);
  while (text.starts_with("."));
  if (statement.modifiers.empty())
    return false;
  statement.opcode = statement.modifiers.front();
  statement.modifiers.erase(statement.modifiers.begin());
  return parseOperands(text, statement);
}

std::optional<std::vector<PTXStatement>> gpuatomic::parsePTX(StringRef text) {
  std::vector<PTXStatement> statements;
  while (!(text = text.ltrim(" \t\r\n{};")).empty()) {
    if (text.starts_with("//")) {
      text = text.split('\n').second;
      continue;
    }
    auto [statement, rest] = text.split(';');
    if (!parseStatement(statement.rtrim(), statements.emplace_back()))
      return std::nullopt;
    text = rest;
  }
  return statements;
}
