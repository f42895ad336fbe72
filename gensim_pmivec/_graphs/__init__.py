"""Graphs: reading them, and walking them as a corpus."""
