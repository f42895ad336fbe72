"""Between a gensim model's attributes and the plain values of `_core`.

Nothing else but the class `PMIVec` itself reads or writes a model's private attributes.
"""
