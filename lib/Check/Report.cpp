//===- Report.cpp - The table at the end of a run -------------------------===//

#include "Check/Report.h"

#include "Support/Text.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <vector>

using namespace llvm;

namespace gpuatomic::check {

namespace {

/// How many cases have each status.
class Tally {
public:
  void add(Status status) { ++counts[status]; }
  size_t operator[](Status status) const {
    auto found = counts.find(status);
    return found == counts.end() ? 0 : found->second;
  }

  /// An entry of the table.
  std::string summarize() const {
    if (counts.empty())
      return "-";
    for (Status status : {Status::Wrong, Status::Failed})
      if ((*this)[status])
        return getName(status).upper();
    size_t good = (*this)[Status::Right] + (*this)[Status::Pending];
    size_t refused = (*this)[Status::Refused];
    return refused ? formatv("{0}/{1}", good, good + refused).str()
                   : utostr(good);
  }

private:
  std::map<Status, size_t> counts;
};

} // namespace

/// Prints the part of the table for the integer types, or for the others.
static void printTable(ArrayRef<Outcome> outcomes, bool forIntegers,
                       raw_ostream &out) {
  using Row = std::tuple<bool, Kind, std::string>;
  std::map<Row, std::map<const ValueType *, Tally>> rows;
  // The types lie in one array, so their addresses keep its order.
  std::map<const ValueType *, size_t> widths;
  for (const Outcome &outcome : outcomes)
    if (const Case &c = outcome.subject; isInteger(c.type->cell) == forIntegers)
      rows[{c.operation.passesMessage(), c.operation.kind,
            c.operation.getName()}][c.type]
          .add(outcome.status);
  if (rows.empty())
    return;

  size_t nameWidth = 0;
  for (const auto &[row, tallies] : rows) {
    nameWidth = std::max(nameWidth, std::get<std::string>(row).size());
    for (const auto &[type, tally] : tallies)
      widths[type] =
          std::max({widths[type], type->name.size(), tally.summarize().size()});
  }
  out.indent(nameWidth);
  for (auto [type, width] : widths)
    out << right_justify(type->name, width + 2);
  out << "\n";
  for (auto &[row, tallies] : rows) {
    out << left_justify(std::get<std::string>(row), nameWidth);
    for (auto [type, width] : widths)
      out << right_justify(tallies[type].summarize(), width + 2);
    out << "\n";
  }
  out << "\n";
}

/// What cases with the same fate have in common.
static StringRef getReason(const Outcome &outcome) {
  StringRef detail = outcome.detail;
  if (outcome.status != Status::Refused)
    return detail;
  // A refusal starts with the op and its type, which the table has shown.
  size_t cause = detail.find(" needs ");
  return cause == StringRef::npos ? detail : detail.substr(cause + 1);
}

/// Prints a text under its first line. Of a driver's log, the end is kept.
static void printIndented(StringRef text, unsigned indent, raw_ostream &out) {
  constexpr size_t tailLines = 3;
  SmallVector<StringRef> lines;
  text.rtrim().split(lines, '\n');
  if (lines.size() > tailLines + 2) {
    lines.erase(lines.begin() + 2, lines.end() - tailLines);
    lines[1] = "...";
  }
  out << join(lines, "\n" + std::string(indent, ' ')) << "\n";
}

/// Prints each text that `getText` gives, with how many cases share it.
static void printGroups(StringRef title, ArrayRef<Outcome> outcomes,
                        function_ref<std::string(const Outcome &)> getText,
                        bool withExample, raw_ostream &out) {
  constexpr unsigned indent = 9;
  std::map<std::string, std::vector<const Case *>> groups;
  for (const Outcome &outcome : outcomes)
    if (std::string text = getText(outcome); !text.empty())
      groups[text].push_back(&outcome.subject);
  if (groups.empty())
    return;
  out << title << ":\n";
  for (const auto &[text, cases] : groups) {
    out << right_justify(utostr(cases.size()) + "  ", indent);
    printIndented(text, indent, out);
    if (withExample)
      out.indent(indent) << (cases.size() == 1 ? "in " : "as in ")
                         << cases.front()->getName() << "\n";
  }
  out << "\n";
}

static std::string listVariants(const Outcome &outcome) {
  return join(outcome.variants, ", ");
}

void printReport(ArrayRef<Outcome> outcomes, raw_ostream &out) {
  printTable(outcomes, /*forIntegers=*/true, out);
  printTable(outcomes, /*forIntegers=*/false, out);
  printGroups(
      "Strategies", outcomes,
      [](const Outcome &outcome) { return outcome.strategy; },
      /*withExample=*/false, out);
  printGroups("Tuned variants that ran", outcomes, listVariants,
              /*withExample=*/false, out);
  for (auto [status, title] :
       {std::pair(Status::Refused, "Refused"),
        std::pair(Status::Failed, "Failed"), std::pair(Status::Wrong, "Wrong")})
    printGroups(
        title, outcomes,
        [status = status](const Outcome &outcome) {
          return outcome.status == status ? getReason(outcome).str() : "";
        },
        /*withExample=*/true, out);

  Tally tally;
  for (const Outcome &outcome : outcomes)
    tally.add(outcome.status);
  out << countOf(outcomes.size(), "case") << ": ";
  ListSeparator separator;
  Status good = tally[Status::Pending] ? Status::Pending : Status::Right;
  for (Status status : {good, Status::Refused, Status::Failed, Status::Wrong})
    out << separator << tally[status] << " " << getName(status);
  out << "\n";
}

void printCases(ArrayRef<Outcome> outcomes, raw_ostream &out) {
  for (const Outcome &outcome : outcomes) {
    StringRef text = outcome.detail.empty() ? outcome.strategy : outcome.detail;
    out << outcome.subject.getName() << "\t" << getName(outcome.status) << "\t"
        << text.split('\n').first << "\t" << listVariants(outcome) << "\n";
  }
}

} // namespace gpuatomic::check
