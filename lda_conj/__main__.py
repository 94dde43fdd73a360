"""`python -m lda_conj` is the `lda-conj` command."""

from lda_conj.cli import main

if __name__ == "__main__":
    main()
