"""The cases, by subject. Each module's FAMILIES maps a name to the cases that share a kernel."""
