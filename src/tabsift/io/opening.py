"""Read a labelled table whole or, if it is large, as a sample."""

from collections.abc import Iterable

import numpy as np

from tabsift.io.dataset import open_large
from tabsift.io.options import DEFAULTS, ReadOptions
from tabsift.io.output import PathLike
from tabsift.io.reading import Reading
from tabsift.io.sampled import read_sample
from tabsift.io.source import Source


def read_source(
    path: PathLike, options: ReadOptions = DEFAULTS, reads_text: bool = False, including: Iterable[int] = ()
) -> Source:
    """Read a labelled file, a folder of Parquet files, or standard input if `path` is ``-``.

    Text is a feature if `reads_text`. A large Parquet table gives a `SampledSource`, whose sample also holds
    the rows `including`.
    """
    if dataset := open_large(path, options):
        return read_sample(dataset, options, reads_text, np.unique(np.fromiter(including, np.intp)))
    return Reading.of(path, options).source(reads_text)
