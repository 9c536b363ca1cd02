"""python -m ergodepth.core.language CODE writes that language's file, or brings it up to date."""

import sys

from .extraction import update_catalogue

if __name__ == "__main__":
    update_catalogue(sys.argv[1])
