from contextlib import closing

import pytest

from support.parity import KERNELS, open_kernel


@pytest.fixture(scope="session", params=KERNELS)
def kernel(request):
    with closing(open_kernel(request.param)) as opened:
        yield opened
