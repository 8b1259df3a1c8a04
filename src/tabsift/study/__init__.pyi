from .results import Comparison as Comparison, Study as Study
