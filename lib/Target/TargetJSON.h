//===- TargetJSON.h - A target inside a JSON document -----------*- C++ -*-===//

#ifndef GPUATOMIC_LIB_TARGET_TARGETJSON_H
#define GPUATOMIC_LIB_TARGET_TARGETJSON_H

#include "Support/JSONReader.h"
#include "gpuatomic/Target/Target.h"

namespace gpuatomic::detail {

void writeTarget(llvm::json::OStream &json, const Target &target);
Target readTarget(const JSONReader &json);

} // namespace gpuatomic::detail

#endif // GPUATOMIC_LIB_TARGET_TARGETJSON_H
