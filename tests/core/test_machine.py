import psutil
import pytest

from twinbench.core import cores, memory

MEBIBYTE = 1 << 20


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")


@pytest.mark.parametrize(
    ("siblings", "usable", "physical"),
    [
        (["0,2", "1,3"] * 2, {0, 1, 2, 3}, 2),
        (["0-1", "0-1", "2-3", "2-3"], {0, 1}, 1),
        ("0123", {1, 2, 3}, 3),
    ],
)
def test_hardware_threads_of_one_core_count_once(monkeypatch, tmp_path, siblings, usable, physical):
    write(tmp_path, {f"cpu{each}/topology/thread_siblings_list": text for each, text in enumerate(siblings)})
    monkeypatch.setattr(cores, "_PROCESSORS", tmp_path)
    monkeypatch.setattr(cores, "usable_cores", lambda: usable)
    assert len(cores.physical_cores()) == physical


@pytest.mark.parametrize(
    ("files", "limit"),
    [
        ({"self": "0::/", "memory.max": MEBIBYTE}, MEBIBYTE),
        ({"self": "0::/job/task", "job/task/memory.max": "max", "job/memory.max": MEBIBYTE}, MEBIBYTE),
        ({"self": "5:cpu:/a\n4:memory:/hidden", "memory/memory.limit_in_bytes": MEBIBYTE}, MEBIBYTE),
        ({"self": "4:memory:/", "memory/memory.limit_in_bytes": 2**63 - 4096}, None),
        ({"self": "0::/ours", "theirs/memory.max": MEBIBYTE}, None),
        ({}, None),
    ],
)
def test_memory_is_that_of_the_tightest_cgroup(monkeypatch, tmp_path, files, limit):
    write(tmp_path, files)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "self")
    monkeypatch.setattr(memory, "_MOUNT", tmp_path)
    assert memory.total_memory() == (limit or psutil.virtual_memory().total)
