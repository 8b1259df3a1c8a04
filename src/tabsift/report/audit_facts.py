"""Where a review stands: the noise rate, the errors probably left, and when to stop."""

from tabsift.labels import Audit
from tabsift.report.page import Fact
from tabsift.report.text import share


def audit_facts(found: Audit) -> list[Fact]:
    """The large figures of the audit's page."""
    n_flagged, progress = int(found.flagged.sum()), found.progress
    flagged = f"{n_flagged:,}", f"{share(n_flagged / found.n_rows)} of the rows"
    if progress is None:
        revealed, unless = "that the columns can reveal", "unless they are rare events"
        rate, errors = share(found.noise_rate), f"≈ {found.noise_rate * found.n_rows:,.0f}"
        if not found.conclusive:
            rate = errors = "Unknown"
            revealed = unless = "until some rows are reviewed"
        return [
            Fact("Flagged", *flagged),
            Fact("Noise rate", rate, revealed),
            Fact("Errors probably left", errors, unless),
            Fact("When to stop", "At 1 in 10", "when fewer rows than that prove wrong"),
        ]

    (low, high), (fewest, most) = progress.noise_interval, progress.errors_left_interval
    next_rows = f"about {min(19, 20 * progress.next_yield):.0f} of the next 20 may be wrong"
    if not progress.worth_reviewing:
        stop = Fact("When to stop", "Now", "fewer than 1 in 10 of the next rows may be wrong")
    else:
        stop = Fact("When to stop", f"≈ {progress.worth_reviewing:,} to go", next_rows)
    return [
        Fact("Still flagged", *flagged),
        Fact("Noise rate", share(progress.noise_rate), f"95% interval: {share(low)} to {share(high)}"),
        Fact(
            "Errors probably left",
            f"≈ {progress.errors_left:,.0f}",
            f"95% interval: {fewest:,.0f} to {most:,.0f}",
        ),
        stop,
    ]
