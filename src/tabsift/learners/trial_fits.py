"""Fits that only compare selections, on pieces that the user never asked for."""

import warnings

from tabsift.runtime.shared_setting import SharedSetting

#: A classifier's warnings about such pieces say nothing about the user's table.
no_warnings = SharedSetting(lambda: warnings.catch_warnings(action="ignore"))
