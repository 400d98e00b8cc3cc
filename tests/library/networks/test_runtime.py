import threading

import pytest
import torch

from wellheard.networks.runtime import one_thread_a_step, side_by_side


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_items_still_share_the_threads_that_a_step_may_not(two_threads):
    both = threading.Barrier(2, timeout=30)

    def run(item):
        both.wait()
        return item, side_by_side(lambda _: torch.get_num_threads(), range(3))

    with one_thread_a_step():
        assert side_by_side(run, "ab") == [("a", [1, 1, 1]), ("b", [1, 1, 1])]
        assert torch.get_num_threads() == 1
    assert torch.get_num_threads() == 2


def test_the_threads_come_back_after_an_error(two_threads):
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda item: 1 / item, [1, 0])
    assert torch.get_num_threads() == 2
