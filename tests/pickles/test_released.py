"""What a release pickled must load, and give what it gave in that release."""

import pickle
from pathlib import Path

import pytest

from tests.pickles.store import TWINS, uses


@pytest.mark.parametrize("twin", TWINS)
@pytest.mark.parametrize("release", ["0.3.0", "0.4.0"])
def test_a_released_pickle_loads_and_works_as_it_did(release, twin):
    path = Path(__file__).parent / release / f"{twin}.pickle"
    stored, expected = pickle.loads(path.read_bytes())
    assert uses(twin, pickle.loads(stored)) == expected
    assert uses(twin, pickle.loads(pickle.dumps(pickle.loads(stored)))) == expected
