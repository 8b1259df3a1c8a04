"""The report of an audit."""

import shlex
from pathlib import Path

import numpy as np

from tabsift.evaluation import Verdict
from tabsift.io import Source
from tabsift.labels import Audit
from tabsift.report.figures import bars, confusion
from tabsift.report.page import Fact, Page, subject_of
from tabsift.report.queue import review_queue
from tabsift.report.text import clip, share
from tabsift.runtime.arrays import Ints
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted, listing
from tabsift.table.cells import category_text

_MOST_CONFLICTS = 10


def audit_page(
    found: Audit,
    context: Context,
    source: Source | None = None,
    listed: Ints | None = None,
    verdict: Verdict | None = None,
) -> Page:
    """The report, with a queue of the `listed` rows, by default the suspects."""
    table, n_flagged = found.table, int(found.flagged.sum())
    name = source.name if source else ""
    page = Page("audit", subject_of(name, table.schema.target.name), notes=list(found.notes))
    page.headline, page.lead = _conclusion(found)
    if verdict is not None:
        page.lead.append(f"Dropping the flagged rows was checked by {verdict.protocol}. {verdict.sentence}")
    page.facts = [
        Fact("Flagged", f"{n_flagged:,}", f"{share(n_flagged / table.n_rows)} of the labels"),
        Fact(
            "Noise rate",
            share(found.noise_rate) if found.conclusive else "Unknown",
            "estimated share of wrong labels",
        ),
        Fact("Ambiguous", f"{found.ambiguous.sum():,}", "borderline, and left alone"),
        Fact("Conflicts", f"{len(found.conflicts):,}", "sets of equal rows, labelled apart"),
    ]
    listed = found.suspects if listed is None else listed
    queue = review_queue(page, found, listed, source, context)
    page.script = "review.js" if queue["suspects"] else None
    moves = np.zeros((table.n_classes, table.n_classes), dtype=np.intp)
    np.add.at(moves, (table.labels, found.by_class.suggested), 1)
    importance = found.assessment.importance
    page.shows("The list of conflicts", _MOST_CONFLICTS, len(found.conflicts), "set", "the first")
    file = Path(name).name if Path(name).suffix else "TABLE.csv"
    download = f"{Path(file).stem}-review.csv"
    page.parts = {
        "queue": queue,
        "unqueued": len(listed) - len(queue["suspects"]),
        "download": download,
        "command": source and _apply_command(file, download),
        "confusion": confusion(page, table.schema.classes, moves) if n_flagged else None,
        "importance": bars(page, "The chart of columns", "column", table.schema.names, importance, most=8),
        "conflicts": [listing(found.positions[rows].tolist()) for rows in found.conflicts[:_MOST_CONFLICTS]],
    }
    return page


def _conclusion(found: Audit) -> tuple[str, list[str]]:
    if not found.conclusive:
        return "The labels cannot be judged from these columns", [found.headline]
    n_flagged, labels = int(found.flagged.sum()), counted(found.table.n_rows, "label")
    lead = []
    if found.confusions:
        worst = found.confusions[0]
        given, suggested = (clip(category_text(label), 40) for label in (worst.given, worst.suggested))
        lead.append(
            f"The commonest mistake is “{given}” where “{suggested}” fits, in {counted(worst.rows, 'row')}."
        )
    if found.leaks:
        lead.append(
            f"Likely leaks, which give the label away: {listing([clip(name) for name in found.leaks])}."
        )
    if not n_flagged:
        return f"None of the {labels} looks wrong", lead
    return f"{n_flagged:,} of {labels} {'is' if n_flagged == 1 else 'are'} probably wrong", lead


def _apply_command(file: str, download: str) -> str:
    names = (file, download, f"{Path(file).stem}-corrected.csv")
    table, review, output = (f"./{name}" if name.startswith("-") else name for name in names)
    return shlex.join(["tabsift", "apply", table, review, "--output", output])
