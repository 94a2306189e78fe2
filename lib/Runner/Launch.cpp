//===- Launch.cpp - A launch in upstream's convention ---------------------===//

#include "Runner/Launch.h"

#include "Runtime/Arguments.h"
#include "Support/Error.h"
#include "Support/Text.h"

#include <cstring>

using namespace llvm;
using namespace gpuatomic;
using namespace gpuatomic::runner;
using Kind = Parameter::Kind;

template <typename T>
static T take(ArrayRef<void *> &words, size_t bytes = sizeof(T)) {
  T value = {};
  std::memcpy(&value, words.consume_front(), bytes);
  return value;
}

/// A view's address is the program's own so far.
static Argument takeArgument(const Parameter &parameter, bool isBare,
                             ArrayRef<void *> &words) {
  if (parameter.kind == Kind::Scalar)
    return Argument::scalar(parameter.type,
                            take<uint64_t>(words, getByteSize(parameter.type)));
  Argument view;
  view.isBuffer = true;
  view.type = parameter.kind == Kind::MemRef ? parameter.type : Scalar::I8;
  view.bits = take<uint64_t>(words);
  if (parameter.kind != Kind::MemRef)
    return view;
  if (isBare) {
    view.sizes.assign(ArrayRef(parameter.sizes));
    view.strides = parameter.strides.empty()
                       ? gpuatomic::detail::getDenseStrides(view.sizes)
                       : to_vector<4>(parameter.strides);
    return view;
  }
  view.bits = take<uint64_t>(words);
  view.bits += take<int64_t>(words) * getByteSize(view.type);
  for (SmallVectorImpl<int64_t> *numbers : {&view.sizes, &view.strides})
    while (numbers->size() < parameter.sizes.size())
      numbers->push_back(take<int64_t>(words));
  return view;
}

static Expected<SmallVector<Argument>> readArguments(const Kernel &kernel,
                                                     ArrayRef<void *> words) {
  size_t count = 0;
  bool isStatic = true;
  for (const Parameter &parameter : kernel.parameters) {
    count +=
        parameter.kind == Kind::MemRef ? 3 + 2 * parameter.sizes.size() : 1;
    isStatic &=
        !is_contained(concat<const int64_t>(parameter.sizes, parameter.strides),
                      Parameter::dynamic);
  }
  bool isBare = isStatic && words.size() == kernel.parameters.size();
  if (!isBare && words.size() != count)
    return makeError("the launch passes " + countOf(words.size(), "value") +
                     ", and the kernel takes " + Twine(count));
  SmallVector<Argument> arguments;
  for (const Parameter &parameter : kernel.parameters)
    arguments.push_back(takeArgument(parameter, isBare, words));
  return arguments;
}

namespace {
/// Host memory that is on the device for one launch.
struct Staged {
  uint64_t begin, end;
  std::unique_ptr<Buffer> buffer = nullptr;

  char *getHost() const { return reinterpret_cast<char *>(begin); }
  /// The copy is aligned as the original is.
  uint64_t getPadding() const { return begin % 16; }
};
} // namespace

static void moveView(Argument &view, const Buffer &buffer, uint64_t offset) {
  view.allocationBegin = buffer.getAddress();
  view.allocationEnd = view.allocationBegin + buffer.getSize();
  view.bits = view.allocationBegin + offset;
}

/// Points `view` at the device if it is there. Otherwise lists what must be
/// copied.
static Error place(const Allocations &memory, const Parameter &parameter,
                   Argument &view,
                   std::vector<std::pair<Staged, Argument *>> &onHost) {
  auto *pointer = reinterpret_cast<char *>(view.bits);
  const Region *region = memory.find(pointer);
  bool isPointer = parameter.kind == Kind::Pointer;
  if (isPointer) {
    view.sizes = {0};
    view.strides = {1};
  }
  if (region && region->buffer) {
    moveView(view, *region->buffer, region->getOffset(pointer));
  } else if (isPointer && region) {
    auto begin = reinterpret_cast<uint64_t>(region->begin);
    onHost.emplace_back(Staged{begin, begin + region->size}, &view);
  } else if (isPointer && pointer) {
    return makeError("the pointer is to host memory of unknown size; register "
                     "the memory with gpu.host_register, or pass a memref");
  } else if (std::optional<gpuatomic::detail::Range> span =
                 gpuatomic::detail::getSpan(view);
             span && span->begin != span->end) {
    onHost.emplace_back(Staged{span->begin, span->end}, &view);
  }
  return Error::success();
}

/// Views that overlap share one copy, and so still overlap.
static Expected<std::vector<Staged>>
stage(Device &device, std::vector<std::pair<Staged, Argument *>> views) {
  llvm::sort(views, [](const auto &a, const auto &b) {
    return a.first.begin < b.first.begin;
  });
  std::vector<Staged> copies;
  for (size_t first = 0, last; first < views.size(); first = last) {
    Staged &copy = copies.emplace_back(std::move(views[first].first));
    for (last = first + 1;
         last < views.size() && views[last].first.begin < copy.end; ++last)
      copy.end = std::max(copy.end, views[last].first.end);
    uint64_t bytes = copy.end - copy.begin;
    if (Error error =
            device.allocate(copy.getPadding() + bytes).moveInto(copy.buffer))
      return error;
    if (Error error =
            copy.buffer->write(copy.getPadding(), copy.getHost(), bytes))
      return error;
    for (Argument *view :
         make_second_range(ArrayRef(views).slice(first, last - first)))
      moveView(*view, *copy.buffer,
               copy.getPadding() + view->bits - copy.begin);
  }
  return copies;
}

/// Writes only the bytes that differ, since an input may be in read-only
/// memory.
static Error copyBack(const Staged &copy) {
  std::vector<char> bytes(copy.end - copy.begin);
  if (Error error =
          copy.buffer->read(copy.getPadding(), bytes.data(), bytes.size()))
    return error;
  for (auto [from, to] :
       zip(bytes, MutableArrayRef(copy.getHost(), bytes.size())))
    if (to != from)
      to = from;
  return Error::success();
}

Expected<LaunchResult> runner::launch(Allocations &memory, Program &program,
                                      const Kernel &kernel,
                                      ArrayRef<void *> words,
                                      const LaunchOptions &options) {
  std::string name = "kernel " + quote(kernel.name);
  Expected<SmallVector<Argument>> arguments = readArguments(kernel, words);
  if (!arguments)
    return addContext(name, arguments.takeError());
  std::vector<std::pair<Staged, Argument *>> onHost;
  for (auto [index, parameter, argument] :
       enumerate(kernel.parameters, *arguments))
    if (Error error = argument.isBuffer
                          ? place(memory, parameter, argument, onHost)
                          : Error::success())
      return addContext(name + ": argument " + Twine(index), std::move(error));
  Expected<std::vector<Staged>> copies =
      stage(memory.device, std::move(onHost));
  if (!copies)
    return addContext(name, copies.takeError());

  Expected<LaunchResult> result =
      program.launch(kernel.name, *arguments, options);
  if (result)
    for (const Staged &copy : *copies)
      if (Error error = copyBack(copy))
        return addContext(name, std::move(error));
  return result;
}
