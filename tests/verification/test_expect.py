import numpy as np
import pytest

from twinbench.verification.expect import Mismatch, expect_close, expect_equal


def test_a_mismatch_names_the_first_place_and_both_values():
    with pytest.raises(Mismatch, match=r"^weights at \[1\]: got 2, expected 5$"):
        expect_equal("weights", [1, 2, 3], [1, 5, 6])


def test_shapes_do_not_broadcast():
    with pytest.raises(Mismatch, match=r"got shape \(\), expected shape \(2,\)"):
        expect_close("weights", 1.0, [1.0, 1.0], 1e-9)


@pytest.mark.parametrize(
    ("got", "wanted"), [(np.nan, 1), (np.nan, np.nan), (1, np.inf), (1e-300, 0), (1.01, 1)]
)
def test_what_is_not_close_fails(got, wanted):
    with pytest.raises(Mismatch):
        expect_close("it", got, wanted, 1e-3)


def test_the_scale_allows_for_cancellation():
    expect_close("it", 1e-7, 0.0, 1e-9, scale=1e3)
    with pytest.raises(Mismatch):
        expect_close("it", 1e-5, 0.0, 1e-9, scale=1e3)
