"""`python -m nwdindex`."""

import sys

from nwdindex.cli import main

if __name__ == "__main__":
    sys.exit(main())
