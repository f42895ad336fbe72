"""Answers and other vectors, as functions of plain weights."""
