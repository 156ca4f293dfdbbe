"""`python -m nwdindex`."""

from nwdindex.cli import console_script

if __name__ == "__main__":
    console_script()
