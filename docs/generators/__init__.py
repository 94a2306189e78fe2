"""One module for each kind of page that docs/generate.py writes."""
