import doctest
import pkgutil
from importlib import import_module

import gensim_pmivec


def test_the_examples_in_docstrings_are_true():
    names = [module.name for module in pkgutil.iter_modules(gensim_pmivec.__path__, "gensim_pmivec.")]
    results = []
    for name in names:
        # Neither has examples. One needs an extra, and runpy warns if the other has been imported.
        if name not in ("gensim_pmivec.spark", "gensim_pmivec.__main__"):
            module = import_module(name)
            names += [
                inner.name for inner in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}.")
            ]
            results.append(doctest.testmod(module))
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)
