import numba
import numpy as np
import pytest

from nwdindex.kernels.memory import LANES, address_of, byte_matcher, equal8


def bits(window, members):
    return sum(1 << lane for lane, byte in enumerate(window) if byte in members)


@pytest.mark.parametrize("members", [b"a", b"\0\xff", b"ABCabc|", bytes(range(100, 256))])
def test_vector_comparisons_agree_with_a_loop(members):
    among = byte_matcher(members)

    @numba.njit
    def compare(data, start, byte):
        return among(address_of(data) + start), equal8(address_of(data) + start, byte)

    data = np.random.default_rng(0).permutation(512).astype(np.uint8)
    for start in range(len(data) - LANES + 1):
        window = data[start : start + LANES].tolist()
        expected = bits(window, members), bits(window, members[-1:])
        assert compare(data, start, members[-1]) == expected
