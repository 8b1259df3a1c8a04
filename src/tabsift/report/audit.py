"""The report of an audit, as a file or as the page of a served review."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tabsift.evaluation import Verdict
from tabsift.io import Source
from tabsift.io.dataset import is_collection
from tabsift.io.formats import EXTENSIONS
from tabsift.labels import Audit, Queue
from tabsift.report.audit_facts import audit_facts
from tabsift.report.figures import bars, confusion
from tabsift.report.page import Page, subject_of
from tabsift.report.queue import MOST_CASES, Cases, Json
from tabsift.report.text import clip
from tabsift.review import Decision, rows_to_review
from tabsift.review.writing import ReviewLines
from tabsift.runtime.context import Context
from tabsift.runtime.errors import counted, listing
from tabsift.table.cells import category_text

if TYPE_CHECKING:
    from tabsift.review.session import Session

_MOST_CONFLICTS = 10
#: How many rows a served page holds ahead of its reviewer.
_QUEUED = 100
#: The others only define things, from what ``state`` holds, so it comes first and ``start`` comes last.
_SCRIPTS = tuple(
    f"review/{name}.js"
    for name in "state words cases saving file filters drawing deciding input start".split()
)


def audit_page(
    found: Audit,
    context: Context,
    source: Source | None = None,
    queue: Queue | None = None,
    verdict: Verdict | None = None,
) -> Page:
    """The report, with this queue: by default the suspects, or else the most doubtful rows."""
    page, cases = _page(found, ReviewLines(source, found))
    page.headline, page.lead = _headline(found), _lead(found)
    if verdict is not None:
        page.lead.append(f"Dropping the flagged rows was checked by {verdict.protocol}. {verdict.sentence}")
    listed, spot_checks = queue or rows_to_review(found)
    shown = cases.of(found, listed, spot_checks, context)
    which = "the first. Its download holds the same rows, and `tabsift audit --suspects` lists them all"
    page.shows("The queue", len(shown), len(listed), "suspect", which)

    file = Path(source.name).name if source and Path(source.name).suffix else "TABLE.csv"
    saved = f"{Path(file).stem}-review.csv"
    if source and is_collection(source.name):
        file, saved = "FOLDER/*", "review.csv"
    page.parts |= {
        "queue": cases.frame(_answered(found)) | {"cases": shown, "file": saved, "served": False},
        "unqueued": len(listed) - len(shown),
        "apply": source and apply_command(file, saved),
        "resume": source and _command("review", file, "--save", saved),
    }
    return page


def served_page(session: Session) -> Page:
    """The page of a review in progress, with its latest decisions ahead of the rows to come."""
    (decided, found), source, saved = session.learned(), session.source, session.path.name
    page, cases = _page(session.first, session.review)
    page.headline = f"Review the {_noun(found)}s of {counted(found.table.n_rows, 'row')}"
    page.lead, page.facts = _lead(session.first, is_served=True), audit_facts(found)
    latest = source.positions.searchsorted(list(decided))[::-1]
    earlier = cases.of(session.first, latest, np.zeros(len(latest), dtype=bool), Context())[::-1]
    shown = [*earlier, *cases.of(found, *found.queue(_QUEUED), Context())]
    page.parts |= {
        "queue": cases.frame(decided) | {"cases": shown, "file": saved, "served": True},
        "unqueued": 0,
        "apply": apply_command(source.name, str(session.path)),
    }
    return page


def served_queue(session: Session, skipped: int) -> Json:
    """The rows to come under the saved decisions, for a reviewer who has passed over so many."""
    decided, found = session.learned()
    cases = Cases(session.review, session.first, Page("audit", ""))
    return {
        "cases": cases.of(found, *found.queue(min(skipped + _QUEUED, MOST_CASES)), Context()),
        "decisions": cases.decisions(decided),
        "facts": audit_facts(found),
    }


def apply_command(file: str, review: str) -> str:
    """The command that carries out a review, and writes the table in its own format."""
    if is_collection(file):
        return _command("apply", file, review, "--output", "corrected.parquet")
    table = Path(file.removesuffix(".gz"))
    suffix = table.suffix if table.suffix.lower() in EXTENSIONS else ".csv"
    return _command(
        "apply", file, review, "--output", str(table.with_name(f"{table.stem}-corrected{suffix}"))
    )


def _command(name: str, *words: str) -> str:
    safe = (f"./{word}" if word.startswith("-") and "." in word else word for word in words)
    return shlex.join(["tabsift", name, *safe])


def _page(found: Audit, review: ReviewLines) -> tuple[Page, Cases]:
    """All that is the same in a file and on a served page."""
    table, source = found.table, review.source
    subject = subject_of(source.name if source else "", table.schema.target.name)
    page = Page("audit", subject, facts=audit_facts(found), notes=list(found.notes))
    page.scripts, cases = _SCRIPTS, Cases(review, found, page)
    page.method = f"Each label was weighed against predictions made without it, with seed {found.seed}."
    page.shows("The list of conflicts", _MOST_CONFLICTS, len(found.conflicts), "set", "the first")
    page.parts = {
        "confusion": None,
        "importance": bars(
            page, "The chart of columns", "column", table.schema.names, found.importance, most=8
        ),
        "conflicts": [cases.conflict(rows) for rows in found.conflicts[:_MOST_CONFLICTS]],
    }
    if found.confusions:
        moves = np.zeros((table.n_classes, table.n_classes), dtype=np.intp)
        np.add.at(moves, (table.labels, found.by_class.suggested), 1)
        page.parts["confusion"] = confusion(page, table.schema.classes, moves)
    return page, cases


def _noun(found: Audit) -> str:
    return "value" if found.table.is_numeric else "label"


def _headline(found: Audit) -> str:
    n_flagged, labels = int(found.flagged.sum()), counted(found.n_rows, _noun(found))
    if n_flagged:
        return f"The other columns contradict {n_flagged:,} of {labels}"
    if not found.conclusive:
        return f"The {_noun(found)}s cannot be judged from these columns"
    return f"None of the {labels} is {'still ' if found.answers else ''}flagged"


def _lead(found: Audit, is_served: bool = False) -> list[str]:
    if not (found.flagged.any() or is_served):
        lead = ["The queue lists the most doubtful rows all the same, since only a review can settle them."]
        if not found.conclusive:
            lead.insert(0, found.headline)
    else:
        lead = [
            f"A {_noun(found)} that the other columns contradict may be a mistake, "
            "or a true record of a rare event."
        ]
    if found.confusions:
        worst = found.confusions[0]
        given, suggested = (clip(category_text(label), 40) for label in (worst.given, worst.suggested))
        lead[0] += f" Most often, in {counted(worst.rows, 'row')}, “{given}” looks like “{suggested}”."
    if found.leaks:
        lead.append(
            f"Likely leaks, which give the label away: {listing([clip(name) for name in found.leaks])}."
        )
    return lead


def _answered(found: Audit) -> dict[int, Decision]:
    """The answers that an audit has learned from, as decisions."""
    as_label = float if found.table.is_numeric else category_text
    corrected = set(found.positions[found.corrected].tolist())

    def decision(position: int, answer: Any) -> Decision:
        if answer is None:
            return Decision("drop")
        return Decision("relabel", as_label(answer)) if position in corrected else Decision("keep")

    return {position: decision(position, answer) for position, answer in found.answers.items()}
