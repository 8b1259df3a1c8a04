from .cnn import CNN as CNN
from .cse import CSE as CSE
from .editing import ENN as ENN, AdaptiveAllKNN as AdaptiveAllKNN, AllKNN as AllKNN
from .fcnn import FCNN as FCNN
from .mcs import MCS as MCS
from .rng import RNGEdit as RNGEdit
