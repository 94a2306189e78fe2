"""The parts of test_differential.py. `cases` says how to write a case, and `tables` has them."""
