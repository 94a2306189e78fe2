"""Inputs for kernels/programs.cu and kernels/opencl.cl, with their results worked out in NumPy.

As in problems.py, every partial sum is exact, so a result is the same in any order.
"""

import numpy as np
from launch import Argument, Array, Problem
from problems import BLOCK, one_thread_each, small_integers, sum_by_key, uniform_keys

RESIDENT_GROUPS = 1056
"""The workgroups of 256 threads that an H100 runs at once."""


def zipf_keys(count: int, cells: int) -> Array:
    """Draws log-uniform ranks, and gives each rank a cell at random."""
    random = np.random.default_rng(4)
    ranks = np.exp(random.random(count) * np.log(cells)).astype(np.int64) - 1
    return np.take(random.permutation(cells).astype(np.int32), ranks)


def groupby(count: int, groups: int = 6) -> Problem:
    keys = uniform_keys(count, groups)
    prices, discounts = small_integers(count, np.float64), small_integers(count, np.float64, 3) / 8
    columns = (prices, prices * (1 - discounts), discounts)
    sums = np.stack([sum_by_key(keys, column, groups) for column in columns], axis=1)
    counts = np.bincount(keys, minlength=groups)
    outputs = [np.zeros_like(sums), np.zeros_like(counts)]
    return one_thread_each(count, [*outputs, keys, prices, discounts, f"i32={count}"], sums, counts)


def pagerank(edges: int, nodes: int) -> Problem:
    sources, targets = np.sort(uniform_keys(edges, nodes)), zipf_keys(edges, nodes)
    shares = small_integers(nodes, np.float32)
    ranks = sum_by_key(targets, shares[sources], nodes).astype(np.float32)
    arguments: list[Argument] = [np.zeros_like(ranks), sources, targets, shares, f"i32={edges}"]
    return one_thread_each(edges, arguments, ranks)


def dot(count: int) -> Problem:
    x, y = small_integers(count, np.float64), small_integers(count, np.float64, 3)
    arguments: list[Argument] = [np.zeros(1), x, y, f"i32={count}"]
    return Problem(arguments, [RESIDENT_GROUPS], [BLOCK], {0: np.array([x @ y])})


def transport(particles: int, cells: int = 300) -> Problem:
    weights = small_integers(cells, np.float64)
    flux, events = np.zeros(cells), np.zeros(3, np.int64)
    state = np.arange(particles, dtype=np.uint32) * np.uint32(2654435761) + np.uint32(1)
    cell = np.arange(particles) % cells
    while cell.size:
        state = state * np.uint32(1664525) + np.uint32(1013904223)
        flux += sum_by_key(cell, weights[cell] * (state >> 29), cells)
        is_absorbed = (state >> 8 & 31) == 0
        cell = cell + (state >> 16 & 15) - 7
        leaks = ~is_absorbed & ((cell < 0) | (cell >= cells))
        events += [cell.size, is_absorbed.sum(), leaks.sum()]
        state, cell = (values[~(is_absorbed | leaks)] for values in (state, cell))
    outputs = [np.zeros_like(flux), np.zeros_like(events)]
    arguments: list[Argument] = [*outputs, weights, f"i32={cells}", f"i32={particles}"]
    return one_thread_each(particles, arguments, flux, events)


def joint(side: int) -> Problem:
    """Each image is a few slow waves, with noise of one grey level."""
    y, x = np.ogrid[0 : 1 : side * 1j, 0 : 1 : side * 1j]
    noise = np.random.default_rng(5).integers(-1, 2, (2, side, side), np.int8)
    waves = (np.sin(7 * x) * np.cos(5 * y), np.sin(4 * x + 9 * y))
    first, second = (
        (128 + 120 * w + n).astype(np.uint8) for w, n in zip(waves, noise, strict=True)
    )
    bins = np.bincount((256 * first.astype(np.int32) + second).ravel(), minlength=2**16)
    arguments: list[Argument] = [np.zeros(2**16, np.int32), first, second, *[f"i32={side}"] * 2]
    return Problem(arguments, [side // 16] * 2, [16, 16], {0: bins.astype(np.int32)})


def columns(count: int, width: int) -> Problem:
    matrix = small_integers((count // width, width), np.float32)
    arguments: list[Argument] = [np.zeros(width, np.float32), matrix]
    if width != BLOCK:
        arguments.append(f"i32={width}")
    return Problem(arguments, [len(matrix)], [BLOCK], {0: matrix.sum(axis=0)})


def counts(count: int, cells: int, groups: int | None = None, size: str = "i32") -> Problem:
    keys = uniform_keys(count, cells)
    bins = np.bincount(keys, minlength=cells).astype(np.int32)
    arguments: list[Argument] = [np.zeros_like(bins), keys, f"{size}={count}"]
    return Problem(arguments, [groups or -(-count // BLOCK)], [BLOCK], {0: bins})


def repeat(count: int) -> Problem:
    values = small_integers(count, np.int32)
    arguments: list[Argument] = [np.zeros(1, np.int32), values, f"i64={count}"]
    return Problem(arguments, [64], [BLOCK], {0: values.sum(keepdims=True, dtype=np.int32)})
