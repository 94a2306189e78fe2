//===- Consumer.cpp - A user of the installed C++ interface ---------------===//

#include "gpuatomic/Compiler/Compiler.h"
#include "gpuatomic/Runtime/Runtime.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace gpuatomic;

int main(int argc, char **argv) {
  ExitOnError check("consumer: ");
  auto source = check(errorOrToExpected(MemoryBuffer::getFile(argv[argc - 1])));
  auto device = check(Device::open("level-zero"));
  std::string bytes = check(compile(*source, device->getTarget(), {}, errs()));
  auto program = check(device->load(check(Bundle::parse(bytes))));

  // The total, then the four values to add to it.
  double cells[] = {0, 1, 2, 3, 4};
  auto buffer = check(device->allocate(sizeof(cells)));
  check(buffer->write(0, cells, sizeof(cells)));
  LaunchOptions options;
  options.block = {64, 1, 1};
  check(program->launch("sum",
                        {Argument::view(*buffer, Scalar::F64, {1}),
                         Argument::view(*buffer, Scalar::F64, {4}, 8)},
                        options));
  check(buffer->read(0, cells, sizeof(cells)));
  outs() << static_cast<int>(cells[0]) << "\n";
}
