"""Spreads the vector forms of elementwise ops over shapes and element types."""

from itertools import cycle

SHAPES = ["3", "1", "2x2", "", "5", "2", "1x2x1"]


def vary(makers, elements):
    """Calls each maker of cases once, with the next element type and the next shape."""
    forms = zip(makers, cycle(elements), cycle(SHAPES))
    return [case for make, element, shape in forms for case in make(element, shape)]
