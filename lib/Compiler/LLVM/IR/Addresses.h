//===- Addresses.h - The forms of addresses in LLVM IR ----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_COMPILER_LLVM_IR_ADDRESSES_H
#define GPUATOMIC_LIB_COMPILER_LLVM_IR_ADDRESSES_H

#include "Compiler/LLVM/IR/Uniformity.h"
#include "Planner/AddressForm.h"

namespace gpuatomic {

class LLVMAddresses : public AddressForms<llvm::Value *> {
public:
  LLVMAddresses(const Uniformity &uniformity, const llvm::DataLayout &layout)
      : uniformity(uniformity), layout(layout) {}

private:
  std::optional<Sum> expand(llvm::Value *value) override;
  AddressInput describe(llvm::Value *value) override;

  const Uniformity &uniformity;
  const llvm::DataLayout &layout;
};

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_COMPILER_LLVM_IR_ADDRESSES_H
