//===- Options.cpp - The command line of atomic-run -----------------------===//

#include "Options.h"

#include "Support/Error.h"
#include "Support/Text.h"

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::run;

Options::Options()
    : running("Options for running"),
      compiling("Options for compiling a source file"),
      file(cl::Positional, cl::cat(running),
           cl::desc("<source or bundle, or - for standard input>")),
      device("device", cl::value_desc("id"), cl::cat(running),
             cl::desc("level-zero, vulkan or cuda, with an optional :N "
                      "(default: the first GPU, else the CPU device)")),
      kernel("kernel", cl::value_desc("name"), cl::cat(running),
             cl::desc("The kernel to run, if there are several")),
      grid("grid", cl::value_desc("x[,y,z]"), cl::cat(running),
           cl::desc("The number of workgroups")),
      block("block", cl::value_desc("x[,y,z]"), cl::cat(running),
            cl::desc("The threads in each workgroup")),
      sharedBytes("shared-bytes", cl::value_desc("n"), cl::cat(running),
                  cl::desc("The size of the kernel's dynamic shared memory")),
      arguments(
          "arg", cl::value_desc("value"), cl::cat(running),
          cl::desc("The next argument: 3x4xf32=0, 4xi32=1,2,3,4, i32=5, "
                   "@file.npy, local=1024, or a view such as %0+1:8xf16")),
      prints("print", cl::value_desc("k"), cl::CommaSeparated, cl::cat(running),
             cl::desc("Print argument k after the run, counting from 0")),
      saves("save", cl::value_desc("k=path.npy"), cl::cat(running),
            cl::desc("Save argument k after the run")),
      repeat(
          "repeat", cl::value_desc("n"), cl::cat(running),
          cl::desc("Time n runs from the same inputs, and print the median")),
      placement(
          "placement", cl::cat(running), cl::init(Placement::Device),
          cl::desc("Where the buffers live"),
          cl::values(clEnumValN(Placement::Device, "device",
                                "Device memory (default)"),
                     clEnumValN(Placement::Shared, "shared",
                                "Memory that moves between host and device"),
                     clEnumValN(Placement::Host, "host",
                                "Host memory that the device can reach"))),
      verbose("verbose", cl::cat(running),
              cl::desc("Name the device and the variant that ran")),
      listDevices("list-devices", cl::cat(running),
                  cl::desc("List the devices")),
      printTarget("print-target", cl::cat(running),
                  cl::desc("Print the device's capabilities as JSON")),
      compileFlags(compiling) {}

/// LLVM's parser takes a word that starts with `@` for a file of more flags, so
/// each is joined to the flag before it.
static Expected<std::vector<std::string>>
protectAtSigns(ArrayRef<char *> argv) {
  std::vector<std::string> words;
  for (StringRef word : argv) {
    StringRef flag = words.empty() ? "" : StringRef(words.back());
    if (!word.starts_with("@") || words.empty())
      words.push_back(word.str());
    else if (flag.starts_with("-") && flag.size() > 2 && !flag.contains('='))
      words.back() += "=" + word.str();
    else
      return makeError("unexpected " + quote(word) +
                       "; each argument needs its own --arg");
  }
  return words;
}

Error Options::parse(int argc, char **argv) {
  Expected<std::vector<std::string>> words =
      protectAtSigns(ArrayRef(argv, argc));
  if (!words)
    return words.takeError();
  std::vector<const char *> pointers;
  for (const std::string &word : *words)
    pointers.push_back(word.c_str());
  cl::HideUnrelatedOptions({&running, &compiling});
  cl::SetVersionPrinter([](raw_ostream &stream) {
    stream << "atomic-run " GPUATOMIC_VERSION "\n";
  });
  cl::ParseCommandLineOptions(pointers.size(), pointers.data(),
                              "Runs a kernel on a device\n");
  // In MLIR a kernel is written `@name`.
  kernel = StringRef(kernel).ltrim('@').str();
  return Error::success();
}
