"""What the engines need from numba: C-like structs, a few machine instructions, and a cache."""
