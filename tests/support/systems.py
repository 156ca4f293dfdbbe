"""What only some operating systems can test."""

import os
import signal

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX processes or files")
SIGKILL = getattr(signal, "SIGKILL", signal.SIGTERM)
