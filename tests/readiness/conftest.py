import pytest

from support.oura import Oura


@pytest.fixture
def oura():
    with Oura() as stand_in:
        yield stand_in
