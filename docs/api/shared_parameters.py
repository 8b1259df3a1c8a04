"""Keeps parameters that a docstring describes together, such as ``X, y``, together in the reference.

Griffe would list each by itself, with the type and the default of the first.
"""

from itertools import groupby

import griffe


class SharedParameters(griffe.Extension):
    def on_object(self, *, obj, **_):
        for section in obj.docstring.parsed if obj.docstring else ():
            if isinstance(section, griffe.DocstringSectionParameters):
                section.value = list(_joined(section.value, obj.docstring.value))


def _joined(parameters, docstring):
    for description, alike in groupby(parameters, lambda parameter: parameter.description):
        alike = list(alike)
        names = ", ".join(parameter.name for parameter in alike)
        if len(alike) > 1 and names in docstring:
            yield griffe.DocstringParameter(names, description=description)
        else:
            yield from alike
