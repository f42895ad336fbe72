"""Paths and URLs, text files, tables, other programs' vectors, and atomic writes."""
