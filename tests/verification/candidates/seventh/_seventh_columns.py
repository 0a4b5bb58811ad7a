import numpy as np


def unit_columns(data, columns):
    block = data[:, list(columns)]
    block = block - block.mean(0)
    block -= block.mean(0)
    norms = np.linalg.norm(block, axis=0)
    return block / norms, norms
