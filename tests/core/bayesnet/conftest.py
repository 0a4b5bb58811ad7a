import pytest

from twinbench import bayesnet
from twinbench.reference import bayesnet as reference


@pytest.fixture(params=[reference, bayesnet], ids=["reference", "tuned"])
def twin(request):
    return request.param
