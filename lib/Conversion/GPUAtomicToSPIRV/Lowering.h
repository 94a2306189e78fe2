//===- Lowering.h - What the SPIR-V patterns share --------------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_LOWERING_H
#define GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_LOWERING_H

#include "gpuatomic/Conversion/GPUAtomicToSPIRV.h"
#include "gpuatomic/IR/Ops.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"

namespace gpuatomic {

namespace spirv = mlir::spirv;

/// Builds the `spirv` ops that replace one op, in the flavour of its module.
///
/// A converted `!llvm.ptr` is a pointer to bytes in the Kernel flavour, and an
/// i64 in the Shader flavour, which cannot cast pointers.
class Lowering {
public:
  using Value = mlir::Value;
  using Type = mlir::Type;

  Lowering(mlir::Operation *op, llvm::ArrayRef<Value> operands,
           const mlir::SPIRVTypeConverter &converter,
           mlir::ConversionPatternRewriter &rewriter);

  template <typename OpT, typename... Args>
  OpT create(Args &&...args) {
    return OpT::create(rewriter, op->getLoc(), std::forward<Args>(args)...);
  }
  Type getInt(unsigned bits) { return rewriter.getIntegerType(bits); }
  Value constant(Type type, int64_t number);
  /// Keeps the bits, or for integers of two widths, the low ones.
  Value cast(Value value, Type type);
  /// Replaces the op by `value`, cast to the type that its result converts to.
  mlir::LogicalResult replace(Value value);
  /// Moves a Kernel pointer into or out of generic memory.
  Value castToStorage(Value pointer, spirv::StorageClass storage);

  /// Points at the location whose base is operand `base`. The pointee has the
  /// size of `type`, but may be a float for an integer where a Shader variable
  /// is declared so. Reports an error if there is no such pointer.
  mlir::FailureOr<Value> getPointer(unsigned base, Type type,
                                    View view = View::Element,
                                    std::optional<Space> space = std::nullopt);
  /// See `gpuatomic.address`. Null if the memref's layout is dynamic.
  Value getAddress(unsigned base);

  /// Calls what `finalizeSPIRV` replaces by an instruction. `name` follows
  /// `spirvPlaceholderPrefix`.
  Value callPlaceholder(const llvm::Twine &name, mlir::TypeRange results,
                        mlir::ValueRange arguments);

  spirv::Scope getScope(Scope scope);
  spirv::MemorySemantics getSemantics(Order order);
  spirv::ModuleOp getModule() { return op->getParentOfType<spirv::ModuleOp>(); }

  mlir::Operation *op;
  llvm::ArrayRef<Value> operands;
  const mlir::SPIRVTypeConverter &converter;
  mlir::ConversionPatternRewriter &rewriter;
  bool isShader;

private:
  Value getKernelPointer(unsigned base);
  Value getShaderOffset(unsigned base);
  mlir::FailureOr<Value> getShaderPointer(unsigned base, Type type, View view);
  mlir::FailureOr<Value> getBufferPointer(unsigned base, Type type, View view);
  Value getAlias(Value buffer, Type element);
};

spirv::StorageClass getKernelStorage(Space space);

/// A pattern that hands a `Lowering` for each `OpT` to a function.
template <typename OpT>
class LowerWith : public mlir::OpConversionPattern<OpT> {
public:
  using Function = std::function<mlir::LogicalResult(Lowering &, OpT)>;

  /// It outranks upstream's pattern for the same op, but not the expansions.
  LowerWith(const mlir::SPIRVTypeConverter &converter,
            mlir::MLIRContext *context, Function function)
      : mlir::OpConversionPattern<OpT>(converter, context, /*benefit=*/2),
        function(std::move(function)) {}

  mlir::LogicalResult
  matchAndRewrite(OpT op, typename OpT::Adaptor adaptor,
                  mlir::ConversionPatternRewriter &rewriter) const override {
    auto operands = llvm::to_vector(adaptor.getOperands());
    Lowering lowering(
        op, operands,
        *this->template getTypeConverter<mlir::SPIRVTypeConverter>(), rewriter);
    return function(lowering, op);
  }

private:
  Function function;
};

/// Adds `function` as the pattern for each of `OpTs`.
template <typename... OpTs, typename Function>
void addLowering(const mlir::SPIRVTypeConverter &converter,
                 mlir::RewritePatternSet &patterns, Function function) {
  patterns.add<LowerWith<OpTs>...>(converter, patterns.getContext(), function);
}

/// Adds the patterns for pointers and plain accesses. `synchronizes` says that
/// the module has barriers or ordered atomics.
void populatePointerPatterns(const mlir::SPIRVTypeConverter &converter,
                             mlir::RewritePatternSet &patterns,
                             bool synchronizes, SPIRVOptions options);

/// Aligns a Kernel variable. MLIR's serialiser lacks that decoration, so a
/// `Location` stands for it until `finalizeSPIRV`.
void setAlignment(mlir::Operation *variable, std::optional<uint64_t> bytes);

/// Adds the patterns for the other ops of a kernel that upstream lacks.
void populateKernelPatterns(const mlir::SPIRVTypeConverter &converter,
                            mlir::RewritePatternSet &patterns,
                            SPIRVOptions options);

/// The specialisation constant that holds a Shader's workgroup size.
std::string getBlockSizeName(unsigned dimension);

} // namespace gpuatomic

#endif // GPUATOMIC_LIB_CONVERSION_GPUATOMICTOSPIRV_LOWERING_H
