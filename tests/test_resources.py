import pytest

import lattice_am as la
from lattice_am.io import resources

UNLIMITED = 2**63 - 4096
VERSION_1 = {
    "memory/memory.limit_in_bytes": 300_000_000,
    "memory/memory.usage_in_bytes": 250_000_000,
    "memory/memory.stat": "cache 9\ntotal_inactive_file 30000000\ntotal_active_file 20000000",
    "cpu,cpuacct/cpu.cfs_quota_us": 50_000,
    "cpu,cpuacct/cpu.cfs_period_us": 100_000,
}
VERSION_2 = {
    "job/memory.max": 300_000_000,
    "job/memory.current": 250_000_000,
    "job/memory.stat": "anon 9\ninactive_file 30000000\nactive_file 20000000",
    "job/cpu.max": "100000 100000",
    "job/step/memory.max": "max",
    "job/step/cpu.max": "max 100000",
}


@pytest.fixture
def container(tmp_path, monkeypatch):
    def enter(membership, files):
        for name, content in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    monkeypatch.setattr(resources, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(resources, "_GROUPS", tmp_path)
    monkeypatch.setattr(resources, "_cpu_quotas", resources._cpu_quotas.__wrapped__)
    return enter


@pytest.mark.parametrize(
    ("membership", "files"),
    [("4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/", VERSION_1), ("0::/job/step", VERSION_2)],
)
def test_a_containers_limits_are_seen(membership, files, container, rng):
    container(membership, files)
    assert (resources.available_bytes(), la.get_threads()) == (80_000_000, 1)
    with pytest.raises(la.TooLargeError, match=r"80\.0 MB is available"):
        la.ImplicativeMemory().fit(rng.random((2, 4000))).weights()


def test_a_group_without_limits_changes_nothing(container):
    cpus = resources.usable_cpus()
    lifted = {"memory/memory.limit_in_bytes": UNLIMITED, "cpu,cpuacct/cpu.cfs_quota_us": -1}
    container("4:memory:/\n2:cpu,cpuacct:/", VERSION_1 | lifted)
    assert 80_000_000 < resources.available_bytes() < UNLIMITED / 2
    assert resources.usable_cpus() == cpus
