"""Names for the array types that kernels take."""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
U16s = NDArray[np.uint16]
I32s = NDArray[np.int32]
U32s = NDArray[np.uint32]
I64s = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
