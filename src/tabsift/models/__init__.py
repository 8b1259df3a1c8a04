"""Model files: rules and prototypes as versioned JSON."""

from tabsift.models.files import load_model, save_model, save_prototypes
from tabsift.models.prototypes import PrototypeModel

__all__ = ["PrototypeModel", "load_model", "save_model", "save_prototypes"]
