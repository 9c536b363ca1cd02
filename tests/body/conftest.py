import numpy as np
import pytest

from ergodepth.body.anthropometry.fitting import ShapeFitter
from ergodepth.body.files.models import default_body


@pytest.fixture(scope="session")
def woman():
    return default_body("female")


@pytest.fixture(scope="session")
def fitter(woman):
    return ShapeFitter.of(woman)


@pytest.fixture(scope="session")
def people(fitter):
    """The (50, 40) parameters of made-up women, and their exact (50, items) measurements."""
    betas = np.random.default_rng(0).multivariate_normal(np.zeros(40), fitter.covariance, 50, method="cholesky")
    return betas, np.array([fitter.tape(row)[0] for row in betas])
