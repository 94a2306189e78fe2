//===- Source.cpp - The kernels that run the cases ------------------------===//
//
// A kernel has three phases, with barriers between them if it has workgroup
// memory: it copies cells into that memory, runs each case, and copies them
// back. The host sees every case as one on global memory.
//
//===----------------------------------------------------------------------===//

#include "Check/Source.h"

#include "Check/Syntax.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace gpuatomic::check {

namespace {

/// Writes what a kernel does for one case.
class CaseWriter {
public:
  CaseWriter(Syntax &syntax, const ThreadNumbers &thread, const Case &c,
             size_t position, unsigned firstWord);

  void listArrays(std::vector<Array> &arrays) const;
  void writeCopyIn();
  void writeBody();
  void writeCopyOut() { copyWorkgroupCell(/*isInward=*/false); }
  ArrayRef<unsigned> getAtomicLines() const { return atomicLines; }

private:
  void writeOp();
  void writeSend();
  void writeReceive(unsigned round);
  void copyWorkgroupCell(bool isInward);
  void copyPrivateQuad(const Value &index, bool isInward);
  void copy(const Place &global, const Place &own, bool isInward) {
    syntax.store(syntax.load(isInward ? global : own), isInward ? own : global);
  }

  Place getWord(unsigned word) {
    return syntax.getWord(thread.global, firstWord + word);
  }
  Value loadValue(unsigned word);
  Value mask(const Value &value, int64_t bits) {
    return syntax.compute("and", value, syntax.constant(bits));
  }
  /// The place in its workgroup of one of this workgroup's elements.
  Value toLocal(const Value &index) {
    return syntax.compute("sub", index,
                          syntax.compute("sub", thread.global, thread.local));
  }
  /// A generic case keeps every other quad in workgroup memory, so that the
  /// threads of a subgroup differ on the space.
  Value isInWorkgroup(const Value &local) {
    Value bit = mask(local, quadSize);
    return syntax.differ(bit, syntax.constant(0));
  }
  Place getCell(const Value &index);
  Place getMailbox(const Value &owner);
  AtomicResult writeAtomic(Operation operation, Order order, const Value &index,
                           const Value &operand, const Value &expected);

  Syntax &syntax;
  const ThreadNumbers &thread;
  const Case &c;
  unsigned firstWord;
  Array cells;
  /// Stands in for `cells` in the case's own space.
  Array shadow;
  Array mailboxes;
  SmallVector<unsigned> atomicLines;
};

} // namespace

static bool hasWorkgroupCells(const Case &c) {
  return c.space == Space::Workgroup || c.space == Space::Generic;
}

unsigned getWorkgroupBytes(const Case &c) {
  unsigned bytes = hasWorkgroupCells(c) ? getByteSize(c.type->element) : 0;
  if (c.payloadSpace == Space::Workgroup)
    bytes += sizeof(uint64_t);
  return bytes * groupSize;
}

CaseWriter::CaseWriter(Syntax &syntax, const ThreadNumbers &thread,
                       const Case &c, size_t position, unsigned firstWord)
    : syntax(syntax), thread(thread), c(c), firstWord(firstWord) {
  std::string suffix = std::to_string(position);
  bool escapes = c.space == Space::Generic;
  cells = {"cells" + suffix, c.type, Space::Global, 0, escapes};
  shadow = c.space == Space::Private
               ? Array{"shadow" + suffix, c.type, Space::Private, quadSize}
               : Array{"shadow" + suffix, c.type, Space::Workgroup, groupSize,
                       escapes};
  mailboxes = {"mailboxes" + suffix, &getValueType("i64"), Space::Workgroup,
               groupSize};
}

void CaseWriter::listArrays(std::vector<Array> &arrays) const {
  arrays.push_back(cells);
  if (c.space != Space::Global)
    arrays.push_back(shadow);
  if (c.payloadSpace == Space::Workgroup)
    arrays.push_back(mailboxes);
}

void CaseWriter::copyWorkgroupCell(bool isInward) {
  if (!hasWorkgroupCells(c))
    return;
  if (c.space == Space::Generic)
    syntax.beginIf(isInWorkgroup(thread.local));
  Place global = syntax.getElement(cells, thread.global);
  copy(global, syntax.getElement(shadow, thread.local), isInward);
  if (c.space == Space::Generic)
    syntax.endIf();
}

void CaseWriter::copyPrivateQuad(const Value &index, bool isInward) {
  if (c.space != Space::Private)
    return;
  Value first = mask(index, -int64_t(quadSize));
  for (unsigned element : seq(quadSize)) {
    Value offset = syntax.constant(element);
    Place global =
        syntax.getElement(cells, syntax.compute("add", first, offset));
    copy(global, syntax.getElement(shadow, offset), isInward);
  }
}

void CaseWriter::writeCopyIn() {
  copyWorkgroupCell(/*isInward=*/true);
  if (c.payloadSpace == Space::Workgroup) {
    Value empty = syntax.constant(0);
    syntax.store(empty, getMailbox(thread.global));
  }
}

Value CaseWriter::loadValue(unsigned word) {
  SmallVector<Value> words;
  for (unsigned lane : seq(c.type->lanes))
    words.push_back(syntax.load(getWord(word + lane)));
  return syntax.fromWords(*c.type, words);
}

Place CaseWriter::getCell(const Value &index) {
  switch (c.space) {
  case Space::Global:
    return syntax.getElement(cells, index);
  case Space::Workgroup:
    return syntax.getElement(shadow, toLocal(index));
  case Space::Private:
    return syntax.getElement(shadow, mask(index, quadSize - 1));
  case Space::Generic: {
    Value local = toLocal(index);
    Place near = syntax.getGenericElement(shadow, local);
    Place far = syntax.getGenericElement(cells, index);
    return syntax.select(isInWorkgroup(local), near, far);
  }
  }
  llvm_unreachable("unknown space");
}

Place CaseWriter::getMailbox(const Value &owner) {
  if (c.payloadSpace == Space::Workgroup)
    return syntax.getElement(mailboxes, toLocal(owner));
  return syntax.getWord(owner, firstWord + MessageRecord::mailbox);
}

AtomicResult CaseWriter::writeAtomic(Operation operation, Order order,
                                     const Value &index, const Value &operand,
                                     const Value &expected) {
  AtomicResult result = syntax.atomic(
      {operation, c.type, order, c.scope, getCell(index), operand, expected});
  atomicLines.push_back(result.line);
  return result;
}

void CaseWriter::writeOp() {
  OpRecord record(c);
  bool compares = c.operation.kind == Kind::CompareExchange;
  Value index = syntax.load(getWord(OpRecord::index));
  syntax.beginIf(syntax.differ(
      index, syntax.constant(static_cast<int64_t>(OpRecord::idle))));
  copyPrivateQuad(index, /*isInward=*/true);
  Value operand = loadValue(OpRecord::operand);
  Value expected = compares ? loadValue(record.expected) : "";
  AtomicResult result =
      writeAtomic(c.operation, c.order, index, operand, expected);
  if (c.usesResult) {
    for (auto [lane, word] : enumerate(syntax.toWords(*c.type, result.old)))
      syntax.store(word, getWord(record.old + lane));
    if (compares) {
      Value succeeded = syntax.widen(result.succeeded);
      syntax.store(succeeded, getWord(record.succeeded));
    }
  }
  copyPrivateQuad(index, /*isInward=*/false);
  syntax.endIf();
}

void CaseWriter::writeSend() {
  Value payload = syntax.load(getWord(MessageRecord::payload));
  syntax.store(payload, getMailbox(thread.global));

  Kind kind = c.operation.kind;
  Order order = c.order == Order::Acquire ? Order::Release : c.order;
  if (kind == Kind::Fence) {
    atomicLines.push_back(syntax.fence(order, c.scope));
    kind = Kind::Store;
    order = Order::Relaxed;
  }
  Value set = loadValue(MessageRecord::flag);
  Value clear = syntax.fromWords(*c.type, syntax.constant(0));
  writeAtomic({kind}, order, thread.global, set, clear);
}

void CaseWriter::writeReceive(unsigned round) {
  Kind kind = c.operation.kind;
  bool isFenced = kind == Kind::Fence;
  if (isFenced || kind == Kind::Store)
    kind = Kind::Load;

  // No poll changes the flag. On one that is set, a compare-exchange fails in
  // some rounds and succeeds in others, and has to acquire either way.
  Value sender = syntax.load(getWord(MessageRecord::sender + round));
  Value operand = kind == Kind::CompareExchange && round % 2
                      ? loadValue(MessageRecord::flag)
                      : syntax.fromWords(*c.type, syntax.constant(0));
  AtomicResult result = writeAtomic({kind}, isFenced ? Order::Relaxed : c.order,
                                    sender, operand, operand);
  Value flag = syntax.toWords(*c.type, result.old).front();
  syntax.beginIf(syntax.differ(flag, syntax.constant(0)));
  if (isFenced)
    atomicLines.push_back(syntax.fence(c.order, c.scope));
  Value payload = syntax.load(getMailbox(sender));
  syntax.store(payload, getWord(MessageRecord::received + round));
  syntax.endIf();
}

void CaseWriter::writeBody() {
  syntax.comment(c.getName());
  if (!c.operation.passesMessage()) {
    writeOp();
    return;
  }
  writeSend();
  for (unsigned round : seq(MessageRecord::rounds))
    writeReceive(round);
}

static void writeKernel(Syntax &syntax, const KernelCases &cases, size_t kernel,
                        Source &source) {
  ThreadNumbers thread;
  std::vector<CaseWriter> writers;
  std::vector<Array> arrays;
  unsigned recordSize = 0, workgroupBytes = 0;
  for (const auto &[position, outcome] : enumerate(cases)) {
    writers.emplace_back(syntax, thread, outcome.subject, position, recordSize)
        .listArrays(arrays);
    recordSize += getRecordSize(outcome.subject);
    workgroupBytes += getWorkgroupBytes(outcome.subject);
  }

  thread = syntax.beginKernel(getKernelName(kernel), recordSize, arrays);
  for (CaseWriter &writer : writers)
    writer.writeCopyIn();
  if (workgroupBytes)
    syntax.barrier();
  for (CaseWriter &writer : writers)
    writer.writeBody();
  if (workgroupBytes)
    syntax.barrier();
  for (CaseWriter &writer : writers)
    writer.writeCopyOut();
  syntax.endKernel();

  for (auto [position, writer] : enumerate(writers))
    for (unsigned line : writer.getAtomicLines())
      source.owners[line] = {kernel, position};
}

Source writeSource(ArrayRef<KernelCases> kernels, Language language, Api api) {
  std::unique_ptr<Syntax> syntax =
      language == Language::MLIR ? createMLIRSyntax() : createLLVMSyntax(api);
  Source source;
  for (auto [kernel, cases] : enumerate(kernels))
    writeKernel(*syntax, cases, kernel, source);
  source.text = syntax->finish();
  return source;
}

} // namespace gpuatomic::check
