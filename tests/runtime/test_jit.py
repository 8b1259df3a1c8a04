"""A kernel runs whatever has become of its cache."""

import importlib
import sys

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

pytestmark = pytest.mark.skipif(numba.config.DISABLE_JIT, reason="needs compilation")


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Import a kernel afresh, as a new process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    path = tmp_path / "doubling.py"
    path.write_text("from tabsift.runtime.jit import kernel\n@kernel\ndef double(x):\n    return 2 * x\n")
    monkeypatch.syspath_prepend(tmp_path)
    return lambda: importlib.reload(importlib.import_module("doubling")).double


@pytest.fixture(autouse=True)
def forget():
    yield
    sys.modules.pop("doubling", None)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("n_bytes", [0, 40])
def test_a_damaged_cache_is_compiled_again_and_mended(load, tmp_path, pattern, n_bytes):
    assert load()(2) == 4
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(file.read_bytes()[:n_bytes])
    assert load()(3) == 6
    mended = load()
    assert (mended(4), sum(mended.stats.cache_hits.values())) == (8, 1)


def test_a_cache_that_cannot_be_written_is_no_error(load, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "save", full_disk)
    assert load()(2) == 4
