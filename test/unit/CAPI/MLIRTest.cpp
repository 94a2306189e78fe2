//===- MLIRTest.cpp - The dialect and passes through MLIR's C API ---------===//

#include "gpuatomic-c/MLIR.h"
#include "mlir-c/Pass.h"

#include <gtest/gtest.h>

TEST(MLIRInterface, RegistersTheDialectAndThePasses) {
  MlirContext context = mlirContextCreate();
  MlirStringRef op = mlirStringRefCreateFromCString("gpuatomic.modify");
  EXPECT_FALSE(mlirContextIsRegisteredOperation(context, op));
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__gpuatomic__(), context);
  EXPECT_TRUE(mlirContextIsRegisteredOperation(context, op));

  MlirPassManager manager = mlirPassManagerCreate(context);
  auto canParse = [&] {
    return mlirLogicalResultIsSuccess(mlirOpPassManagerAddPipeline(
        mlirPassManagerGetAsOpPassManager(manager),
        mlirStringRefCreateFromCString("gpuatomic-legalize"),
        [](MlirStringRef, void *) {}, nullptr));
  };
  EXPECT_FALSE(canParse());
  mlirRegisterGPUAtomicPasses();
  EXPECT_TRUE(canParse());
  mlirPassManagerDestroy(manager);
  mlirContextDestroy(context);
}
