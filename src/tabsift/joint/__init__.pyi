from .dasarathy import DS as DS
from .fusion import ROFS as ROFS, SOFSA as SOFSA, TCCS as TCCS
from .selected import SelectedClassifier as SelectedClassifier, SelectedRegressor as SelectedRegressor
from .stochastic import AKHGA as AKHGA, INGA as INGA, KJGA as KJGA, RMHC as RMHC
