// A Monte Carlo walk that counts events in 64-bit counters. Each thread follows
// one particle through at most 64 collisions. Of every 8, one absorbs it
// (counter 0), one lets it leak (counter 1) and six scatter it (counter 2).
// The add is an instruction, never a call to a library; a target without 64-bit
// atomics gets a compile error.
//
//   atomic-run examples/tallies.mlir --grid 16 --block 64 \
//     --arg 3xi64=0 --arg i64=1000 --arg i32=7 --print 0

gpu.module @kernels {
  // Marsaglia's xorshift generator.
  func.func private @next_random(%state: i32) -> i32 {
    %c5 = arith.constant 5 : i32
    %c13 = arith.constant 13 : i32
    %c17 = arith.constant 17 : i32
    %a_shifted = arith.shli %state, %c13 : i32
    %a = arith.xori %state, %a_shifted : i32
    %b_shifted = arith.shrui %a, %c17 : i32
    %b = arith.xori %a, %b_shifted : i32
    %c_shifted = arith.shli %b, %c5 : i32
    %c = arith.xori %b, %c_shifted : i32
    return %c : i32
  }

  gpu.func @tallies(%events: memref<3xi64>, %particles: index, %seed: i32) kernel {
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %particles : index
    scf.if %inside {
      %zero = arith.constant 0 : i32
      %step = arith.constant 1 : i32
      %scatter = arith.constant 2 : i32
      %to_top_three_bits = arith.constant 29 : i32
      %most_collisions = arith.constant 64 : i32
      %golden_ratio = arith.constant 0x9E3779B9 : i32
      %one = arith.constant 1 : i64

      %particle = arith.index_cast %i : index to i32
      %stream = arith.addi %particle, %seed : i32
      %start = arith.muli %stream, %golden_ratio : i32
      %end:2 = scf.while (%state = %start, %collisions = %zero) : (i32, i32) -> (i32, i32) {
        %random = func.call @next_random(%state) : (i32) -> i32
        %draw = arith.shrui %random, %to_top_three_bits : i32
        %event = arith.minui %draw, %scatter : i32
        %counter = arith.index_cast %event : i32 to index
        %old = gpuatomic.modify addi %one, %events[%counter] : i64, memref<3xi64>

        %done = arith.addi %collisions, %step : i32
        %scattered = arith.cmpi eq, %event, %scatter : i32
        %has_time = arith.cmpi ult, %done, %most_collisions : i32
        %goes_on = arith.andi %scattered, %has_time : i1
        scf.condition(%goes_on) %random, %done : i32, i32
      } do {
      ^bb0(%state: i32, %collisions: i32):
        scf.yield %state, %collisions : i32, i32
      }
    }
    gpu.return
  }
}
