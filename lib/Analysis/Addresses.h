//===- Addresses.h - The forms of addresses in MLIR -------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_ANALYSIS_ADDRESSES_H
#define GPUATOMIC_LIB_ANALYSIS_ADDRESSES_H

#include "Analysis/Uniformity.h"
#include "Planner/AddressForm.h"

namespace gpuatomic {

class Addresses : public AddressForms<mlir::Value> {
public:
  Addresses(Invariance &acrossThreads, StrideAnalysis &alongThreads)
      : acrossThreads(acrossThreads), alongThreads(alongThreads) {}

  /// Gives nothing if another lane could not reach the cell by its address or
  /// its indices.
  std::optional<AddressForm> getForm(ModifyOp op);

private:
  std::optional<Sum> expand(mlir::Value value) override;
  AddressInput describe(mlir::Value value) override;

  Invariance &acrossThreads;
  StrideAnalysis &alongThreads;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_ANALYSIS_ADDRESSES_H
