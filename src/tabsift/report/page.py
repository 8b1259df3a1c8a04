"""A report's content, and its way into one self-contained page."""

import base64
import hashlib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

import tabsift
from tabsift.io.output import PathLike, atomic_output
from tabsift.report.text import clip, p_value, share
from tabsift.runtime.errors import counted

# Matplotlib styles its SVG inline, and the one image is the empty icon.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"


class Fact(NamedTuple):
    """One of the large figures under the conclusion."""

    label: str
    value: str
    detail: str = ""


class NextStep(NamedTuple):
    """Something that the reader may want to do now, and the command that does it."""

    purpose: str
    command: str = ""


@dataclass
class Page:
    """What a report says, before any markup.

    Attributes
    ----------
    kind
        Names the template.
    subject
        What the report is about, such as the file and its target.
    headline, lead
        The conclusion, in a line and in a few sentences.
    parts
        What the template shows, by name.
    left_out
        A sentence for each thing that was cut to keep the page small.
    method, command
        How the page was made: the method and seed in a sentence, and the command line.
    is_bad_news
        Whether the first fact should look like a warning.
    scripts
        The files of JavaScript that the page runs. They are joined in this order, and share one scope.
    """

    kind: str
    subject: str
    headline: str = ""
    lead: list[str] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    parts: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    scripts: tuple[str, ...] = ()
    next_steps: list[NextStep] = field(default_factory=list)
    method: str = ""
    command: str = ""
    is_bad_news: bool = False

    def shows(self, part: str, shown: int, total: int, noun: str, which: str) -> None:
        """Record that a part shows only some of its items, if so."""
        if shown < total:
            self.left_out.append(f"{part} shows {shown:,} of {counted(total, noun)}: {which}.")

    def render(self) -> str:
        """The whole page. Its policy lets the browser fetch nothing, and run only the page's own script."""
        script = Markup("\n").join(map(_asset, self.scripts))
        policy = _POLICY
        if script:
            digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
            policy += f"; script-src 'sha256-{digest}'"
        frame = {"policy": policy, "style": _asset("report.css"), "script": script}
        template = _templates().get_template(f"{self.kind}.html")
        return template.render(page=self, version=tabsift.__version__, **frame, **self.parts)

    def write(self, path: PathLike, force: bool = False) -> None:
        """Write the page whole or not at all."""
        html = self.render().encode()
        with atomic_output(path, force) as partial:
            partial.write_bytes(html)


def subject_of(name: str, target: str) -> str:
    """The file, without the folders that a shared page should not give away, and its target."""
    file = name.replace("\\", "/").rpartition("/")[2]
    return f"{clip(file)} · target: {clip(target)}" if file else f"target: {clip(target)}"


def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / name).read_text(encoding="utf-8"))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"clip": clip, "share": share, "p_value": p_value, "count": "{:,}".format}
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates
