"""``tabsift methods``."""

import click

from tabsift.cli import options


@click.command("methods")
@options.as_json
def command(as_json: bool) -> None:
    """List every method, with its parameters and citation."""
    from tabsift.cli.terminal import show, show_json
    from tabsift.registry import METHODS, Family

    described = [
        {
            "name": method.name,
            "class": method.class_name,
            "family": method.family,
            "summary": method.estimator_class.__doc__.splitlines()[0],
            "citation": method.citation,
            "reconstructed": method.reconstructed,
            "parameters": {
                name: value
                for name, value in method.build().get_params(deep=False).items()
                if name not in ("n_jobs", "random_state")
            },
        }
        for method in METHODS.values()
    ]
    if as_json:
        show_json({"methods": described})
        return
    for family in Family:
        show(family.capitalize(), bold=True)
        for method in (entry for entry in described if entry["family"] is family):
            show(f"  {method['name']:<17}{method['summary']}")
            show(f"{'':19}Source: {method['citation']}{' (a reconstruction)' * method['reconstructed']}")
            if defaults := ", ".join(f"{name}={value}" for name, value in method["parameters"].items()):
                show(f"{'':19}Parameters: {defaults}")
        show()
