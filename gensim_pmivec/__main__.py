"""`python -m gensim_pmivec` is the `pmivec` command."""

from gensim_pmivec._cli.main import main

if __name__ == "__main__":
    main()
