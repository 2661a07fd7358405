"""`python -m tcc_keras.train`, the same as `tcc-keras train`."""

import sys

from tcc_keras.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["train", *sys.argv[1:]]))
