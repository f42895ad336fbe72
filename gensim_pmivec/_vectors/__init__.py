"""Functions of gensim's keyed vectors, which need no model."""
