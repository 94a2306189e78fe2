"""Inputs for kernels/programs.cu and kernels/opencl.cl, with their results worked out in NumPy.

As in problems.py, every partial sum is exact, so a result is the same in any order.
"""

from dataclasses import replace

import numpy as np
from launch import Argument, Array, Problem
from problems import BLOCK, one_thread_each, small_integers, sum_by_key, uniform_keys

RESIDENT_GROUPS = 1056
"""The workgroups of 256 threads that an H100 runs at once."""


def zipf_keys(count: int, cells: int) -> Array:
    """Draws log-uniform ranks, and gives each rank a cell at random."""
    random = np.random.default_rng(4)
    ranks = np.exp(random.random(count) * np.log(cells)).astype(np.int64) - 1
    keys: Array = np.take(random.permutation(cells).astype(np.int32), ranks)
    return keys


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


def splat(tiles: int, count: int, discs: int) -> Problem:
    """Centres are whole pixels, and errors are -1, 0 or 1."""
    random = np.random.default_rng(6)
    lists = uniform_keys(tiles * count, discs)
    centres = random.integers(-4, 20, (tiles, count, 2))
    errors = random.integers(-1, 2, (tiles, BLOCK)).astype(np.float32)
    # What each pixel gives for an error of 1, for each place of a centre.
    pixel, centre = np.divmod(np.arange(BLOCK), 16), np.divmod(np.arange(24 * 24), 24)
    dy, dx = (p[:, None] - (c - 4) for p, c in zip(pixel, centre, strict=True))
    depth = np.maximum(64 - dx * dx - dy * dy, 0)
    places = 24 * (centres[..., 1] + 4) + centres[..., 0] + 4
    parts = (
        np.take_along_axis(errors @ (depth * factor).astype(np.float32), places, axis=1)
        for factor in (dx, dy, dx * dx, dx * dy, dy * dy, 1)
    )
    sums = np.stack([sum_by_key(lists, part, discs) for part in parts], axis=1).astype(np.float32)
    inputs = [lists, centres.astype(np.float32), errors]
    return Problem([np.zeros_like(sums), *inputs, f"i32={count}"], [tiles], [BLOCK], {0: sums})


def p2g(count: int) -> Problem:
    """Particles are sorted by cell, and are at whole or half steps."""
    random = np.random.default_rng(7)
    cells = np.stack(np.unravel_index(np.sort(uniform_keys(count, 64**3)), (64,) * 3), axis=1)
    halves, speeds = random.integers(0, 2, (count, 3)), random.integers(-3, 4, (count, 3))
    # The particles of one cell and one corner of it give to the nodes alike.
    keys = (cells @ [64 * 64, 64, 1]) * 8 + halves @ [4, 2, 1]
    totals = [sum_by_key(keys, part, 8 * 64**3) for part in (*speeds.T, np.ones(count))]
    corners = np.stack(totals, axis=1).reshape(64, 64, 64, 8, 4).astype(np.float32)
    nodes = np.zeros((72, 72, 72, 4), np.float32)
    for i, j, k in np.ndindex(3, 3, 3):
        masses = [(a / 2 + i) * (b / 2 + j) * (c / 2 + k) for a, b, c in np.ndindex(2, 2, 2)]
        nodes[i : i + 64, j : j + 64, k : k + 64] += np.array(masses, np.float32) @ corners
    inputs = [(cells + halves / 2).astype(np.float32), speeds.astype(np.float32)]
    return one_thread_each(count, [np.zeros_like(nodes), *inputs, f"i32={count}"], nodes)


def spmv(count: int, size: int) -> Problem:
    rows, cells = np.sort(uniform_keys(count, size)), uniform_keys(count, size)[::-1].copy()
    entries, vector = small_integers(count, np.float32), small_integers(size, np.float32, 3)
    product = sum_by_key(rows, entries * vector[cells], size).astype(np.float32)
    inputs = [rows, cells, entries, vector]
    return one_thread_each(count, [np.zeros_like(product), *inputs, f"i32={count}"], product)


def frontier(edges: int, nodes: int) -> Problem:
    targets = zipf_keys(edges, nodes)
    levels = np.full(nodes, -1, np.int32)
    levels[targets] = 1
    reached = np.flatnonzero(levels == 1).astype(np.int32)
    outputs = [np.zeros(1, np.int32), np.zeros_like(reached), np.full_like(levels, -1)]
    expected = np.array([reached.size], np.int32), reached, levels
    problem = one_thread_each(edges, [*outputs, targets, f"i32={edges}"], *expected)
    return replace(problem, unordered=frozenset({1}))


def forces(particles: int, count: int) -> Problem:
    steps = np.random.default_rng(8).integers(1, 400, (count, particles))
    neighbours = ((np.arange(particles) + steps) % particles).astype(np.int32)
    places = small_integers((particles, 3), np.float64)
    pulls = np.empty_like(places)
    for axis, place in enumerate(places.T):
        pull = place - place[neighbours]
        pulls[:, axis] = pull.sum(axis=0) - sum_by_key(neighbours, pull, particles)
    sizes = [f"i32={particles}", f"i32={count}"]
    return one_thread_each(particles, [np.zeros_like(pulls), places, neighbours, *sizes], pulls)


def repeat(count: int) -> Problem:
    values = small_integers(count, np.int32)
    arguments: list[Argument] = [np.zeros(1, np.int32), values, f"i64={count}"]
    return Problem(arguments, [64], [BLOCK], {0: values.sum(keepdims=True, dtype=np.int32)})
