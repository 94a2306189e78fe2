//===- Sweep.cpp - Which cases a run covers -------------------------------===//

#include "Check/Sweep.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace gpuatomic::check {

using Flavor = Operation::Flavor;
using Form = ValueType::Form;

static std::vector<Operation> listOperations() {
  std::vector<Operation> operations;
  for (Kind kind : enum_seq_inclusive(Kind::AddI, Kind::Update,
                                      force_iteration_on_noniterable_enum)) {
    operations.push_back({kind});
    if (kind == Kind::AddF || kind == Kind::SubF)
      operations.push_back({kind, Flavor::Preserve});
    if (kind == Kind::AddF || kind == Kind::SubF || kind == Kind::MulF)
      operations.push_back({kind, Flavor::Reassoc});
  }
  // One kind for each family of lowerings.
  for (Kind kind : {Kind::Store, Kind::AddI, Kind::OrI, Kind::MaxU, Kind::AddF,
                    Kind::MaximumF, Kind::CompareExchange, Kind::Fence})
    operations.push_back({kind, Flavor::Message});
  return operations;
}

/// Tells whether the dialect defines the operation on the type.
static bool isDefined(Operation operation, const ValueType &type) {
  Kind kind = operation.kind;
  if (operation.passesMessage() &&
      !is_contained({"i8", "i32", "i64", "f16", "f32"}, type.name))
    return false;
  if (kind <= Kind::SubUSat)
    return isInteger(type.cell) && type.form != Form::Pointer;
  if (kind == Kind::AddF || kind == Kind::SubF)
    return !isInteger(type.cell);
  if (type.element == Scalar::ComplexF64)
    return false;
  if (kind <= Kind::MaxNumF)
    return !isInteger(type.cell) &&
           (kind == Kind::MulF || type.form != Form::Complex);
  if (kind == Kind::CompareExchange)
    return type.form != Form::Vector;
  if (kind == Kind::Update)
    return type.form != Form::Vector && type.form != Form::Pointer;
  return kind != Kind::Fence || type.cell == Scalar::I32;
}

/// Tells whether an instruction of LLVM IR spells the operation on the type.
static bool existsInLLVM(Operation operation, const ValueType &type) {
  Kind kind = operation.kind;
  if (is_contained({Kind::MulI, Kind::MulF, Kind::Update}, kind) ||
      is_contained({Flavor::Preserve, Flavor::Reassoc}, operation.flavor) ||
      is_contained({Form::Index, Form::Complex}, type.form))
    return false;
  if (type.form == Form::Vector)
    return kind >= Kind::AddF && kind <= Kind::MaxNumF &&
           type.lanes * getByteSize(type.cell) <= 8;
  return kind != Kind::CompareExchange || isInteger(type.cell);
}

static SmallVector<Order> listOrders(Operation operation) {
  if (operation.passesMessage() && operation.kind == Kind::Store)
    return {Order::Acquire, Order::SeqCst};
  if (operation.passesMessage())
    return {Order::Acquire, Order::AcqRel, Order::SeqCst};
  if (operation.kind == Kind::Load)
    return {Order::Relaxed, Order::Acquire, Order::SeqCst};
  if (operation.kind == Kind::Store)
    return {Order::Relaxed, Order::Release, Order::SeqCst};
  return {Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel,
          Order::SeqCst};
}

/// Sets the three switches of a case from the bits of `mode`. For a message,
/// the last one moves the payload.
static Case withMode(Case c, unsigned mode) {
  c.asLoop = mode & 1;
  c.optimized = mode & 2;
  bool last = mode & 4;
  if (c.operation.passesMessage())
    c.payloadSpace = last ? Space::Workgroup : Space::Global;
  else if (c.operation.kind == Kind::Store ||
           c.type->element == Scalar::ComplexF64)
    c.usesResult = false;
  else
    c.usesResult = last || c.operation.kind == Kind::Load;
  return c;
}

namespace {

class Sweeper {
public:
  Sweeper(Language language, Api api) : language(language), api(api) {}

  void addFull(const Case &base);
  void addDefault(const Case &base);
  void addQuick(const Case &base);
  std::vector<Case> takeCases() { return std::move(cases); }

private:
  static constexpr unsigned modeCount = 8;

  SmallVector<Space> listSpaces(const Case &base) const;
  /// The base case at every order and scope.
  std::vector<Case> listOrderings(const Case &base) const;
  void add(Case c, Space space, unsigned mode);

  Language language;
  Api api;
  std::vector<Case> cases;
  /// Some modes coincide, such as a store's with and without a result.
  StringSet<> names;
};

} // namespace

SmallVector<Space> Sweeper::listSpaces(const Case &base) const {
  // A memref cannot hold a pointer, so its cells are a kernel's argument.
  if (language == Language::MLIR && base.type->form == Form::Pointer)
    return {Space::Global};
  if (base.operation.passesMessage())
    return {Space::Global, Space::Workgroup};
  return {Space::Global, Space::Workgroup, Space::Generic, Space::Private};
}

std::vector<Case> Sweeper::listOrderings(const Case &base) const {
  // LLVM IR for NVPTX has no name for a subgroup's scope.
  bool hasSubgroupScope = language == Language::MLIR || api != Api::CUDA;
  std::vector<Case> orderings;
  SmallVector<Scope> scopes = {Scope::Device, Scope::Workgroup, Scope::System};
  if (hasSubgroupScope)
    scopes.push_back(Scope::Subgroup);
  // Going by diagonals, neighbours differ in both their order and their scope.
  SmallVector<Order> orders = listOrders(base.operation);
  for (size_t shift : seq(scopes.size())) {
    for (auto [position, order] : enumerate(orders)) {
      orderings.push_back(base);
      orderings.back().order = order;
      orderings.back().scope = scopes[(position + shift) % scopes.size()];
    }
  }
  return orderings;
}

void Sweeper::add(Case c, Space space, unsigned mode) {
  c.space = space;
  c = withMode(c, mode);
  if (names.insert(c.getName()).second)
    cases.push_back(c);
}

void Sweeper::addFull(const Case &base) {
  std::vector<Case> orderings = listOrderings(base);
  for (Space space : listSpaces(base))
    for (const Case &c : orderings)
      for (unsigned mode : seq(modeCount))
        add(c, space, mode);
}

/// A hash, unlike a counter, cannot fall into step with the list of types.
static uint64_t getRotation(const Case &base) {
  return xxh3_64bits(base.getName());
}

void Sweeper::addDefault(const Case &base) {
  std::vector<Case> orderings = listOrderings(base);
  ArrayRef<Case> others = ArrayRef(orderings).drop_front();
  uint64_t turn = getRotation(base) >> 8;
  // The modes of either parity hold every pair of values of two switches.
  unsigned parity = getRotation(base) & 1;
  for (Space space : listSpaces(base)) {
    parity ^= 1;
    for (unsigned mode : seq(modeCount)) {
      bool isPrimary = (popcount(mode) & 1U) == parity;
      bool isNamedSpace = space == Space::Global || space == Space::Workgroup;
      if (!isPrimary && (!isNamedSpace || base.type->form == Form::Vector))
        continue;
      // Private memory needs no instruction that `--atomics` could take away.
      if (space == Space::Private && (mode & 1))
        continue;
      // Most of the optimiser only takes relaxed ops, which come first in the
      // list, so that ordering gets half of the cases.
      bool takesFirst = isPrimary && (isNamedSpace || (mode & 2));
      add(takesFirst ? orderings.front() : others[turn++ % others.size()],
          space, mode);
    }
  }
}

void Sweeper::addQuick(const Case &base) {
  uint64_t rotation = getRotation(base);
  auto draw = [&](uint64_t count) {
    return std::exchange(rotation, rotation / count) % count;
  };
  if (base.type->form == Form::Vector && draw(4) != 0)
    return;
  std::vector<Case> orderings = listOrderings(base);
  SmallVector<Space> spaces = listSpaces(base);
  if (spaces.size() > 1)
    spaces.append({Space::Global, Space::Workgroup});
  const Case &c = orderings[draw(2) ? 0 : draw(orderings.size())];
  Space space = spaces[draw(spaces.size())];
  add(c, space, draw(modeCount));
}

std::vector<Case> listCases(Coverage coverage, Language language, Api api) {
  Sweeper sweeper(language, api);
  for (Operation operation : listOperations()) {
    for (const ValueType &type : getValueTypes()) {
      if (!isDefined(operation, type) ||
          (language == Language::LLVM && !existsInLLVM(operation, type)))
        continue;
      Case base{operation, &type};
      if (coverage == Coverage::Full)
        sweeper.addFull(base);
      else if (coverage == Coverage::Default)
        sweeper.addDefault(base);
      else
        sweeper.addQuick(base);
    }
  }
  return sweeper.takeCases();
}

} // namespace gpuatomic::check
