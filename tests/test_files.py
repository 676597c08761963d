import os
import sys

import pytest

from lattice_am.io.files import replacing


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_on_a_full_disk_the_old_file_stays_and_the_error_names_it(python):
    code = """
        import pathlib, resource, numpy as np, pandas as pd, lattice_am as la
        from lattice_am import experiments, imaging
        from lattice_am.experiments import figures
        from lattice_am.imaging.writing import SUFFIXES
        image = np.random.default_rng(0).integers(0, 256, (70, 90), np.uint8)
        writers = {f"a{s}": lambda path: imaging.write(path, image) for s in SUFFIXES}
        rows = {"row": {"a": image, "b": image}}
        for suffix in (".png", ".jpg", ".pdf", ".svg"):
            writers[f"b{suffix}"] = lambda path: figures.save_grid(rows, path)
        for name in ("to_csv", "to_latex", "to_markdown"):
            writers[name] = lambda path: getattr(experiments, path.name)(pd.DataFrame(image), path)
        writers["m.npz"] = la.ImplicativeMemory().fit(image).save
        soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        for name, write in writers.items():
            write(path := pathlib.Path(name))
            size = path.stat().st_size
            path.write_text("old")
            for limit in (size - 100, 10):
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, hard))
                try:
                    write(path)
                except OSError as error:
                    assert error.filename == name, error
                resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
                assert path.read_bytes() == b"old", name
        print(sorted(p.name for p in pathlib.Path().iterdir()) == sorted(writers))
    """
    assert python(code) == "True"


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (path := tmp_path / "kept").write_text("old")
    # The superuser may write anything, so the answer is supplied.
    monkeypatch.setattr(os, "access", lambda place, _mode: place != path)
    with pytest.raises(PermissionError, match="read-only"), replacing(path) as file:
        file.write(b"new")
    assert path.read_text() == "old"
