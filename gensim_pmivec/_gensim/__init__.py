"""The only code, beside `PMIVec` itself, that knows the attributes of gensim's `Word2Vec`."""
