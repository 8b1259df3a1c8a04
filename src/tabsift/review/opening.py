"""A table together with its reviews, read as it was when they were made."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from tabsift.io import ReadOptions, Source, read_source
from tabsift.io.output import PathLike
from tabsift.review.decisions import Decisions
from tabsift.review.reading import Review
from tabsift.review.spelling import spelling_of
from tabsift.runtime.errors import InputError


def open_reviewed(
    file: PathLike,
    reading: ReadOptions,
    paths: Sequence[PathLike],
    new_classes: bool = False,
    skip_disputed: bool = False,
) -> tuple[Source, Decisions]:
    """Read a table with the target and the options that its reviews carry, and gather their decisions.

    Parameters
    ----------
    reading
        Options that override those of the reviews.
    new_classes
        Allow relabelling to classes that the table does not have.
    skip_disputed
        Leave rows undecided where the reviews disagree, instead of refusing them all.
    """
    reviews = [Review.read(path) for path in paths]
    listed = [row for review in reviews for row in review.rows]
    read = cache(lambda options: read_source(file, options, reads_text=True, including=listed))
    readings = [reading.recalling(review.stamp.reading) for review in reviews]
    # What one review ignores stays out of whatever is made from them all.
    ignored = tuple(sorted({at for options in readings for at in options.ignore_at}))
    each = {}
    for review, options in zip(reviews, readings, strict=True):
        target, task = reading.target or reviews[0].stamp.target, options.task or "classes"
        source = _source(review, replace(options, target=target, task=task, ignore_at=ignored), read)
        each[review.name] = review.for_table(source).decisions(source, new_classes)

    sources = [decisions.source for decisions in each.values()] or [read(reading)]
    if len({source.table.is_numeric for source in sources}) > 1:
        raise InputError("Some reviews read the target as classes, and some as numbers. Give --task.")
    # The reading that merges the fewest spellings knows the labels of every other.
    source = max(sources, key=lambda source: 0 if source.table.is_numeric else source.table.n_classes)
    decisions = Decisions.joined(source, each)
    if decisions.disputed and not skip_disputed:
        raise InputError(f"{decisions.disagreement}\nMake them agree, or clear all but one of the decisions.")
    return source, decisions


def _source(review: Review, options: ReadOptions, read: Callable[[ReadOptions], Source]) -> Source:
    """The table as the review saw it. Version 1 read a last row of sums as data, unless a word marked it."""
    try:
        return _best_spelled(review, options, read)
    except InputError:
        if review.stamp.version == 1 and options.totals is None:
            with suppress(InputError):
                return _best_spelled(review, replace(options, totals="keep"), read)
        raise


def _best_spelled(review: Review, options: ReadOptions, read: Callable[[ReadOptions], Source]) -> Source:
    """The table under the reading that spells its labels most like the review."""
    sources, errors = [], []
    for reading in _readings(review, options):
        try:
            source = read(reading)
        except InputError as error:
            errors.append(error)
            continue
        review = review.for_table(source)
        if review.stamp.version > 1 or source.table.is_numeric or not _respelled(review, source):
            return source
        sources.append(source)
    if not sources:
        raise InputError(
            f"{errors[0]} The review {review.name} is for a table labelled by {review.stamp.target!r}."
        ) from errors[0]
    return min(sources, key=lambda source: _respelled(review, source))


def _readings(review: Review, options: ReadOptions) -> Iterator[ReadOptions]:
    """Version 1 carries no options, so it may have been made with any of those that shape the classes."""
    yield options
    if review.stamp.version == 1:
        if not (options.keep_case or options.merge_case):
            yield replace(options, keep_case=True)
            yield replace(options, merge_case=True)
        yield replace(options, categorical=(*options.categorical, review.stamp.target))


def _respelled(review: Review, source: Source) -> int:
    """How many of a review's labels and suggestions are not spelled as this reading of the table has them."""
    spelling = spelling_of(source.table)
    classes = {str(spelling.label(code)).removeprefix("'") for code in range(source.table.n_classes)}
    return sum(
        (label.removeprefix("'") != spelling.label(y)) + (suggested.removeprefix("'") not in classes)
        for _, y, _, label, suggested in review.lines(source)
    )
