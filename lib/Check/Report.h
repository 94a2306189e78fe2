//===- Report.h - The table at the end of a run -----------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CHECK_REPORT_H
#define GPUATOMIC_LIB_CHECK_REPORT_H

#include "Check/Case.h"

namespace gpuatomic::check {

/// Prints a table of operations by types, the strategies, the reason for each
/// case that is not right, and a line of totals.
void printReport(llvm::ArrayRef<Outcome> outcomes, llvm::raw_ostream &out);

/// Prints a line for each case: its name, its status, its strategy or what
/// is the matter, and its tuned variants, with tabs between them.
void printCases(llvm::ArrayRef<Outcome> outcomes, llvm::raw_ostream &out);

} // namespace gpuatomic::check

#endif // GPUATOMIC_LIB_CHECK_REPORT_H
