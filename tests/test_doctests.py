import doctest
import pkgutil
from importlib import import_module

import gensim_pmivec


def test_the_examples_in_docstrings_are_true():
    names = [module.name for module in pkgutil.iter_modules(gensim_pmivec.__path__, "gensim_pmivec.")]
    results = []
    for name in names:
        if name != "gensim_pmivec.spark":  # it needs an extra, and has no examples
            module = import_module(name)
            names += [
                inner.name for inner in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}.")
            ]
            results.append(doctest.testmod(module))
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)
