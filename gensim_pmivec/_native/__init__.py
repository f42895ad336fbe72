"""The training routine in C, behind its Cython interface."""
