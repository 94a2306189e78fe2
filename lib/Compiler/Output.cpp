//===- Output.cpp - The last step of both paths ---------------------------===//

#include "Compiler/Output.h"

#include "gpuatomic/SPIRV/Binary.h"

using namespace mlir;
using namespace gpuatomic;

static FailureOr<std::string> finish(Session &session, const Bundle &bundle) {
  if (session.options.emit != OutputKind::Bundle)
    return bundle.code;
  if (failed(session.report(bundle.verify())))
    return failure();
  return bundle.serialize();
}

FailureOr<std::string> gpuatomic::finishSPIRV(Session &session, Bundle bundle,
                                              ArrayRef<uint32_t> words) {
  llvm::Expected<std::vector<uint32_t>> final =
      finalizeSPIRV(words, session.target);
  if (failed(session.report(final.takeError())) ||
      failed(session.report(validateSPIRV(*final, session.target))))
    return failure();
  bundle.target = getRequiredTarget(*final, session.target);
  bundle.code.assign(reinterpret_cast<const char *>(final->data()),
                     4 * final->size());
  return finish(session, bundle);
}

FailureOr<std::string> gpuatomic::finishPTX(Session &session, Bundle bundle,
                                            std::string ptx) {
  bundle.target = session.target;
  bundle.code = std::move(ptx);
  return finish(session, bundle);
}
