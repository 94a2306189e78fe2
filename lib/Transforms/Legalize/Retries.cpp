//===- Retries.cpp - Retrying a compare-exchange --------------------------===//
//
// Of all the exchanges that wait at one cell only the first can succeed, so n
// threads that retry at once make n^2 attempts. A million of them outlast a
// driver's watchdog.
//
//===----------------------------------------------------------------------===//

#include "Transforms/Legalize/Retries.h"

#include "Transforms/Lanes.h"

using namespace mlir;
using namespace gpuatomic;

using Values = Emitter::Values;

/// A pause grows by a quarter with each failure, so that it stays short beside
/// the time that is lost already. One that is shorter than a trip to memory is
/// not worth the load after it.
constexpr int64_t pauseIncrement = 8, minPause = 32, maxPause = 1 << 14;
/// A lane tries so often by itself. That settles a collision among a few, such
/// as the cells of one word, for less than it costs to find the others.
constexpr int64_t lonelyAttempts = 4;

/// Gives what the word held.
Value RetryLoop::exchange(Value current, Value next, Value isWanted) {
  auto issue = [&]() -> Values {
    return {emit.create<CompareExchangeOp>(current, next, word).getOld()};
  };
  if (maySkip) {
    Value changes = emit.ne(next, current);
    isWanted = isWanted ? emit.bitAnd(isWanted, changes) : changes;
  }
  if (!isWanted)
    return issue()[0];
  return emit.ifElse(isWanted, issue, [&] { return Values{current}; })[0];
}

Value RetryLoop::lengthen(Value rounds) {
  return emit.min(
      emit.add(emit.add(rounds, emit.shr(rounds, 2)), pauseIncrement),
      maxPause);
}

/// Waits, and gives a newer value than `seen`. Not every API can sleep, so this
/// runs a xorshift generator. That never reaches 0, which no compiler knows.
Value RetryLoop::pause(Value rounds, Value seen) {
  auto keep = [&] { return Values{seen}; };
  auto wait = [&] {
    Value noise = emit.forEach(
        int64_t(0), rounds, 1, rounds, [&](Value, ValueRange state) {
          Value x = emit.bitXor(state[0], emit.shl(state[0], 13));
          x = emit.bitXor(x, emit.shr(x, 17));
          return Values{emit.bitXor(x, emit.shl(x, 5))};
        })[0];
    return emit.ifElse(emit.ne(noise, 0), [&] { return Values{load()}; }, keep);
  };
  return emit.ifElse(emit.le(minPause, rounds), wait, keep)[0];
}

Value RetryLoop::retryWithPauses(const Target &target) {
  Value none = emit.constant(emit.getInt(32), 0);
  return emit.doWhile({load(), none}, [&](Values &state) {
    Value current = pause(state[1], state[0]);
    state[0] = exchange(current, compute(current));
    Value succeeded = emit.eq(state[0], current);
    // Lanes that lose to one of their own meet no crowd.
    Value winners =
        emit.create<BallotOp>(succeeded, getActiveLanes(emit, target));
    state[1] = emit.select(emit.eq(winners, 0), lengthen(state[1]), none);
    return emit.bitNot(succeeded);
  })[0];
}

/// What a word that holds `current` would hold after the steps of all `peers`.
Value RetryLoop::applyInTurn(Value current, Value peers, Value lanes) {
  Value lane = getLane(emit);
  return emit.doWhile({current, peers}, [&](Values &state) {
    Value &value = state[0], &left = state[1];
    Value hasTurn = emit.ne(left, 0);
    Value from = emit.select(hasTurn, emit.highestBit(left), lane);
    value = emit.select(hasTurn,
                        buildShuffle(emit, compute(value), from, lanes), value);
    left =
        emit.bitAnd(left, emit.bitNot(getLaneBit(emit, from, left.getType())));
    return emit.ne(emit.create<BallotOp>(emit.ne(left, 0), lanes), 0);
  })[0];
}

/// All of the lanes go round until the last of them has finished.
void RetryLoop::retryTogether(Value seen, const Target &target) {
  // NVIDIA's assembler takes the active lanes to stay together, and drops their
  // synchronisation, though a loop may part them. A shuffle hides their origin.
  Value lane = getLane(emit), lanes = getActiveLanes(emit, target);
  if (target.subgroup.match)
    lanes = buildShuffle(emit, lanes, lane, lanes);
  Value key = emit.toBits(emit.create<AddressOp>(word.base, word.indices));
  if (word.view == View::Word)
    key = emit.bitAnd(key, ~3);
  else if (word.view == View::Imag)
    key = emit.add(key, 8);
  Value peers = findPeers(emit, key, lanes, target);
  Value leader = emit.highestBit(peers);

  Value none = emit.constant(emit.getInt(32), 0);
  emit.doWhile({seen, peers, none}, [&](Values &state) {
    Value &known = state[0], &pending = state[1], &rounds = state[2];
    Value current = buildShuffle(emit, pause(rounds, known), leader, lanes);
    Value next = applyInTurn(current, pending, lanes);
    known = exchange(current, next,
                     emit.bitAnd(emit.eq(lane, leader), emit.ne(pending, 0)));
    Value failures = emit.create<BallotOp>(emit.ne(known, current), lanes);
    pending = emit.select(emit.ne(emit.bitAnd(failures, peers), 0), peers,
                          int64_t(0));
    rounds = lengthen(rounds);
    return emit.ne(failures, 0);
  });
}

Value RetryLoop::build(RetryPolicy policy, const Target &target) {
  if (policy == RetryPolicy::BackOff)
    return retryWithPauses(target);
  Value first = load();
  if (policy == RetryPolicy::ShareAndBackOff) {
    Value attempts = emit.constant(emit.getInt(32), lonelyAttempts);
    Values last = emit.doWhile({first, attempts}, [&](Values &state) {
      Value current = state[0];
      state[0] = exchange(current, compute(current));
      Value failed = emit.ne(state[0], current);
      state[1] = emit.select(failed, emit.sub(state[1], 1), int64_t(-1));
      return emit.ltSigned(0, state[1]);
    });
    emit.ifThen(emit.eq(last[1], 0), [&] { retryTogether(last[0], target); });
    return first;
  }
  return emit.doWhile(first, [&](Values &state) {
    Value current = state[0];
    state[0] = exchange(current, compute(current));
    return emit.ne(state[0], current);
  })[0];
}
