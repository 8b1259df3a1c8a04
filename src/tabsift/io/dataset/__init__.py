"""One table that lies in many Parquet files, or in one that is too large to be read at once."""

from tabsift.io.dataset.files import is_collection, would_hold
from tabsift.io.dataset.pieces import Block, Piece
from tabsift.io.dataset.table import Dataset, open_large

__all__ = ["Block", "Dataset", "Piece", "is_collection", "open_large", "would_hold"]
