"""Display in notebooks: the one declared exception to the order of the layers."""


class Displayed:
    """A result that a notebook shows as its report."""

    def _repr_html_(self) -> str:
        from tabsift.report.results import notebook_html

        return notebook_html(self)
