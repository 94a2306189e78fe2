set(LLVM_TARGET_DEFINITIONS Ops.td)
mlir_tablegen(Dialect.h.inc -gen-dialect-decls -dialect=gpuatomic)
mlir_tablegen(Dialect.cpp.inc -gen-dialect-defs -dialect=gpuatomic)
mlir_tablegen(Ops.h.inc -gen-op-decls)
mlir_tablegen(Ops.cpp.inc -gen-op-defs)
mlir_tablegen(Reference.md -gen-dialect-doc -dialect=gpuatomic)

set(LLVM_TARGET_DEFINITIONS Attributes.td)
mlir_tablegen(Enums.h.inc -gen-enum-decls)
mlir_tablegen(Enums.cpp.inc -gen-enum-defs)
mlir_tablegen(Attributes.h.inc -gen-attrdef-decls)
mlir_tablegen(Attributes.cpp.inc -gen-attrdef-defs)

set(LLVM_TARGET_DEFINITIONS Interfaces.td)
mlir_tablegen(Interfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(Interfaces.cpp.inc -gen-op-interface-defs)

add_public_tablegen_target(GPUAtomicIRIncGen)
add_dependencies(GPUAtomicIncGen GPUAtomicIRIncGen)
