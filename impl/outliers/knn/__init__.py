"""The parts of a k-nearest-neighbour search that the `kdtree` and `quantized` indexes share.

`index` is the interface of an index, and `results` is what a query returns. The kernels work on a tile of
queries at once: `distances` computes their squared distances to other rows, `selection` keeps the k least in
each lane, and `bitonic` is the sorting network behind it.
"""
