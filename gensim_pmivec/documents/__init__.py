"""Vectors for documents: a table of words, fitted to the documents alone, whose mean encodes a text."""

from gensim_pmivec.documents._encoder import DocumentEncoder

__all__ = ["DocumentEncoder"]
