"""The random stream of `twinbench.core.stream`, compiled, so that kernels draw what the reference does."""

from twinbench.core import stream
from twinbench.impl.jit.decorators import kernel

draw = kernel(stream.draw)
