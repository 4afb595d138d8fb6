import numba
import numpy as np
import pytest

from distgraph.classifier import simd


@pytest.mark.parametrize("roomy", [False, True])
def test_multiply_is_the_matrix_product_on_any_processor(roomy, rng, monkeypatch):
    monkeypatch.setattr(simd, "_ROOMY", roomy)
    multiply = numba.njit(simd.multiply.py_func)
    left, right = (rng.integers(-127, 128, (rows, 10), np.int16) for rows in (7, 2 * simd.BLOCK))
    expected = left.astype(float) @ right.T / 2
    for convert in (lambda pairs: pairs.view(np.int32), lambda pairs: pairs.astype(np.float32)):
        product = np.zeros(expected.shape, np.float32)
        multiply(convert(left), len(left), convert(right).T.copy(), 0.5, product)
        np.testing.assert_array_equal(product, expected)
