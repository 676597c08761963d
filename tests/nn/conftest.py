import pytest


@pytest.fixture(autouse=True)
def seeded_on_one_thread():
    import torch

    threads = torch.get_num_threads()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def blockwise(monkeypatch):
    """Treat CPU tensors as those of any other device."""
    monkeypatch.setattr("lattice_am.nn.operators.has_kernels", lambda device: False)


@pytest.fixture(params=["kernels", "blockwise"])
def either_path(request):
    if request.param == "blockwise":
        request.getfixturevalue("blockwise")
