"""The natural logarithm of a vector of float64. LLVM's own would call the C library for each lane.

As in fdlibm, ln (2^e m) = e ln 2 + 2 artanh s, where m is near 1 and s = (m − 1) / (m + 1) is under 0.18.
Ten terms of the series then reach the last bit.
"""

import math

import numpy as np

from twinbench.impl.jit.decorators import force_inlined
from twinbench.impl.jit.vectors import Vector, astype, view

_BIAS, _MANTISSA_BITS = 1023, 52
_ROOT_OF_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_SHIFT = (_BIAS << _MANTISSA_BITS) - _ROOT_OF_HALF
"""Added to a float's bits, it makes the exponent step up at √2, so that m lies between √½ and √2."""
_MANTISSA = 2**_MANTISSA_BITS - 1
_LN_2 = math.log(2)


@force_inlined
def log(x: Vector) -> Vector:
    """Every lane must be positive, finite and normal."""
    bits = view(x, np.uint64) + _SHIFT
    exponent = astype(astype((bits >> _MANTISSA_BITS) - _BIAS, np.int32), np.float64)
    m = view((bits & _MANTISSA) + _ROOT_OF_HALF, np.float64)
    s = (m - 1.0) / (m + 1.0)
    s2 = s * s
    s4 = s2 * s2
    s8 = s4 * s4
    # Estrin's scheme, whose products do not wait for each other.
    low = (2 / 1 + 2 / 3 * s2) + (2 / 5 + 2 / 7 * s2) * s4
    middle = (2 / 9 + 2 / 11 * s2) + (2 / 13 + 2 / 15 * s2) * s4
    return exponent * _LN_2 + s * (low + middle * s8 + (2 / 17 + 2 / 19 * s2) * (s8 * s8))
