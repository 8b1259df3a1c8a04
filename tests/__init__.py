"""A regular package, since a `tests` package that another project installs would hide a bare folder."""
