"""A table too large for memory: a sample to learn from, and the means to go through the rest."""

from tabsift.io.sampled.decoding import Decoder, renumbered
from tabsift.io.sampled.keys import Units, uniform
from tabsift.io.sampled.sampling import read_sample
from tabsift.io.sampled.source import SampledSource

__all__ = ["Decoder", "SampledSource", "Units", "read_sample", "renumbered", "uniform"]
