"""Seeded operands: every pair of edge values, then random values.

They come from Python's generator, whose numbers are the same on the machine that replays.
"""

import math
from functools import cache
from random import Random

import numpy as np

from .cases import THREADS
from .formats import FORMATS, is_complex, is_integer, part_of, round_to, width_of, wrap


def list_edges(element):
    if is_complex(element):
        parts = [0.0, -0.0, 1.0, math.inf, math.nan]
        return [complex(real, imaginary) for real in parts for imaginary in parts]
    if is_integer(element):
        width = width_of(element)
        top, middle = 2 ** (width - 1), 2 ** (width // 2)
        edges = [0, 1, -1, 2, -2, 3, 6, -7, top, top + 1, top - 1, top // 2, width - 1, width]
        edges += [middle, middle - 1, -middle]
        return list(dict.fromkeys(wrap(edge, width) for edge in edges))
    form = FORMATS[element]
    tiny = form.min_normal * form.epsilon
    edges = [0.0, -0.0, 1.0, -1.0, 2.0, -3.0, math.inf, -math.inf, math.nan, form.max, -form.max]
    edges += [form.min_normal, tiny, tiny - form.min_normal]
    # Ties of a sum and of rounding to an integer, and values that floor(x + 0.5) rounds wrongly.
    edges += [1 + form.epsilon, form.epsilon / 2, 0.5, -0.5, 1.5, -2.5]
    return [*edges, 0.5 - form.epsilon / 4, 1 / form.epsilon + 1, round_to(element, 1e-10)]


def draw_near_tie(random, width):
    """Gives an integer halfway between two floats of some type, or next to such a one."""
    digits = random.choice([form.digits for form in FORMATS.values() if form.digits < width])
    tie = 2**digits + 2 * random.getrandbits(digits - 1) + 1
    return random.choice((1, -1)) * (tie << random.randrange(width - digits)) + random.randint(
        -1, 1
    )


def draw_integer(random, width):
    if width > 8 and random.random() < 0.4:
        return wrap(draw_near_tie(random, width), width)
    return wrap(random.getrandbits(width), random.choice((width, random.randint(1, width))))


def draw_float(random, element):
    form, kind = FORMATS[element], random.random()
    if kind < 0.6:
        return round_to(element, random.uniform(-1, 1) * random.choice((0.125, 1, 1, 4, 20)))
    if kind < 0.8 and form.digits > 8:
        tie = draw_near_tie(random, form.digits)
        return round_to(element, math.ldexp(tie, random.randint(-26, 17) - tie.bit_length()))
    reach = random.choice((min(form.max_exponent, 66), form.max_exponent))
    return round_to(element, math.ldexp(random.uniform(-2, 2), random.randint(-reach - 4, reach)))


def draw(random, element):
    if is_complex(element):
        return complex(*(round_to(part_of(element), random.uniform(-4, 4)) for _ in range(2)))
    if is_integer(element):
        return draw_integer(random, width_of(element))
    return draw_float(random, element)


def gather(element, values):
    return np.array(values, object if is_integer(element) else type(values[0]))


@cache
def make_column(element, position, is_alone):
    """Gives a value for each thread."""
    random, edges = Random(f"{element} {position}"), list_edges(element)
    if is_alone:
        values = edges
    elif position < 2:
        values = [(a, b)[position] for a in edges for b in edges]
    else:
        values = [random.choice(edges) for _ in range(len(edges) ** 2)]
    return gather(element, values + [draw(random, element) for _ in range(THREADS - len(values))])


@cache
def shuffle_threads(lane):
    """Each lane has a column in an order of its own, which is the same for every operand."""
    return np.array(Random(lane).sample(range(THREADS), THREADS))


@cache
def make_bounded(element, bounds, position, lane):
    random = Random(f"{bounds} {position} {lane}")
    values = random.choices(range(bounds[0], bounds[1] + 1), k=THREADS)
    return gather(element, values if is_integer(element) else list(map(float, values)))


def apply(prepare, types, columns):
    rows = [prepare(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
    for type, column in zip(types, zip(*rows, strict=True), strict=True):
        values = gather(type.element, column)
        yield wrap(values, width_of(type.element)) if is_integer(type.element) else values


@cache
def make_operands(types, prepare):
    """Gives an array for each operand, with a row for each thread."""
    columns = [make_column(type.element, k, len(types) == 1) for k, type in enumerate(types)]
    if prepare:
        columns = apply(prepare, types, columns)
    operands = []
    for position, (type, column) in enumerate(zip(types, columns, strict=True)):
        lanes = [
            make_bounded(type.element, type.bounds, position, lane)
            if type.bounds
            else column[shuffle_threads(lane)]
            for lane in range(type.count)
        ]
        operands.append(np.stack(lanes, -1).reshape(THREADS, *type.shape))
    return operands
