"""Local search over prototypes: add, swap and drop, each priced in one pass over the scoring points.

Every point remembers its two nearest prototypes, and the credit that each would earn from it.
Credits are whole numbers, so sums are exact and the search ends. Equal distances go to the
earlier candidate, as they do in prediction.
"""

from typing import NamedTuple

import numpy as np

from tabsift.runtime.arrays import Floats, Ints, Mask
from tabsift.runtime.jit import inlined, kernel
from tabsift.runtime.lanes import (
    LANES,
    Lanes,
    add,
    at_most,
    below,
    choose,
    equal,
    fill,
    load,
    lowest_lane,
    multiply,
    smaller,
    store,
    subtract,
    total,
)

# Fields of the ledger, for the nearest prototype and, from SECOND on, for the next.
DISTANCE, CANDIDATE, CREDIT, SECOND = 0, 1, 2, 3
FIELDS = 6


class Problem(NamedTuple):
    """Candidates for prototypes, and the points that score them.

    Attributes
    ----------
    candidates, labels, units
        Coordinates (candidate, column), label codes, and a number for each group or set of copies.
    points
        Tile, column, lane.
    credits
        Tile, class, lane: what a point pays when its nearest prototype has that class.
    origins
        Tile, lane: the unit that a point came from, whose rows may not serve it, or -1.
    """

    candidates: Floats
    labels: Ints
    units: Floats
    points: Floats
    credits: Floats
    origins: Floats


@inlined
def _distances(
    points: Floats, tile: int, origins: Floats, candidates: Floats, candidate: int, unit: float, columns: Ints
) -> Lanes:
    squared, one = fill(0.0), fill(1.0)
    for column in columns:
        gap = subtract(
            load(points, (tile * points.shape[1] + column) * LANES),
            fill(candidates[candidate, np.uint64(column)]),
        )
        squared = add(squared, smaller(multiply(gap, gap), one))
    return choose(equal(load(origins, tile * LANES), fill(unit)), fill(np.inf), squared)


@inlined
def _field(ledger: Floats, tile: int, field: int) -> Lanes:
    return load(ledger, (tile * FIELDS + field) * LANES)


@inlined
def _beats(ledger: Floats, tile: int, place: int, squared: Lanes, candidate: int) -> int:
    held = _field(ledger, tile, place + DISTANCE)
    earlier = below(fill(candidate), _field(ledger, tile, place + CANDIDATE))
    return below(squared, held) | (equal(squared, held) & earlier)


@kernel
def price(problem: Problem, columns: Ints, ledger: Floats, candidate: int, rival: int) -> tuple[float, float]:
    """The credit gained by adding the candidate, and by putting it in place of the prototype `rival`."""
    candidates, labels, units, points, credits, origins = problem
    adding = replacing = zero = fill(0.0)
    for tile in range(len(points)):
        squared = _distances(points, tile, origins, candidates, candidate, units[candidate], columns)
        orphans = equal(_field(ledger, tile, CANDIDATE), fill(rival))
        if not orphans | at_most(squared, _field(ledger, tile, DISTANCE)):
            continue
        offered, held = (
            load(credits, (tile * credits.shape[1] + labels[candidate]) * LANES),
            _field(ledger, tile, CREDIT),
        )
        won = choose(_beats(ledger, tile, 0, squared, candidate), subtract(offered, held), zero)
        heir = choose(
            _beats(ledger, tile, SECOND, squared, candidate), offered, _field(ledger, tile, SECOND + CREDIT)
        )
        adding, replacing = add(adding, won), add(replacing, choose(orphans, subtract(heir, held), won))
    return total(adding), total(replacing)


@kernel
def enter(problem: Problem, columns: Ints, ledger: Floats, newcomers: Ints) -> None:
    """Record new prototypes in the ledger."""
    candidates, labels, units, points, credits, origins = problem
    for tile in range(len(points)):
        for candidate in newcomers:
            squared = _distances(points, tile, origins, candidates, candidate, units[candidate], columns)
            second = _beats(ledger, tile, SECOND, squared, candidate)
            if not second:
                continue
            first = _beats(ledger, tile, 0, squared, candidate)
            offered = load(credits, (tile * credits.shape[1] + labels[candidate]) * LANES)
            _push(ledger, tile, DISTANCE, first, second, squared)
            _push(ledger, tile, CANDIDATE, first, second, fill(candidate))
            _push(ledger, tile, CREDIT, first, second, offered)


@inlined
def _push(ledger: Floats, tile: int, field: int, first: int, second: int, new: Lanes) -> None:
    at, leader = (tile * FIELDS + field) * LANES, _field(ledger, tile, field)
    store(
        ledger,
        at + SECOND * LANES,
        choose(first, leader, choose(second, new, _field(ledger, tile, SECOND + field))),
    )
    store(ledger, at, choose(first, new, leader))


@kernel
def clear(ledger: Floats) -> None:
    """Leave every point without a prototype."""
    for tile in range(len(ledger)):
        for place in (0, SECOND):
            at = (tile * FIELDS + place) * LANES
            store(ledger, at + DISTANCE * LANES, fill(np.inf))
            store(ledger, at + CANDIDATE * LANES, fill(-1.0))
            store(ledger, at + CREDIT * LANES, fill(0.0))


@kernel
def earned(ledger: Floats) -> float:
    """The credit of all points."""
    credit = 0.0
    for tile in range(len(ledger)):
        credit += total(_field(ledger, tile, CREDIT))
    return credit


@kernel
def _leave(problem: Problem, columns: Ints, ledger: Floats, leaver: int, staying: Ints) -> None:
    """Gather the points that relied on the leaver into new tiles, and rank the rest for them anew."""
    places = np.empty(len(ledger) * LANES, np.intp)
    count = 0
    for tile in range(len(ledger)):
        relied = equal(_field(ledger, tile, CANDIDATE), fill(leaver))
        relied |= equal(_field(ledger, tile, SECOND + CANDIDATE), fill(leaver))
        while relied:
            places[count] = tile * LANES + lowest_lane(relied)
            relied &= relied - np.uint64(1)
            count += 1
    tiles = (count + LANES - 1) // LANES
    points = np.zeros((tiles, problem.points.shape[1], LANES), np.float32)
    credits = np.empty((tiles, problem.credits.shape[1], LANES), np.float32)
    origins = np.empty((tiles, LANES), np.float32)
    for i in range(count):
        tile, lane = places[i] >> 6, places[i] & 63
        origins[i >> 6, i & 63] = problem.origins[tile, lane]
        for column in columns:
            points[i >> 6, column, i & 63] = problem.points[tile, column, lane]
        for label in range(credits.shape[1]):
            credits[i >> 6, label, i & 63] = problem.credits[tile, label, lane]
    fresh = np.empty((tiles, FIELDS, LANES), np.float32)
    clear(fresh)
    enter(
        Problem(problem.candidates, problem.labels, problem.units, points, credits, origins),
        columns,
        fresh,
        staying,
    )
    for i in range(count):
        for field in range(FIELDS):
            ledger[places[i] >> 6, field, places[i] & 63] = fresh[i >> 6, field, i & 63]


@inlined
def _nearest_classmate(problem: Problem, columns: Ints, prototypes: Ints, candidate: int) -> int:
    """The slot of the prototype of the candidate's class that is nearest to it, or -1 if it is one itself."""
    best, nearest = np.inf, -1
    for slot, prototype in enumerate(prototypes):
        if prototype == candidate:
            return -1
        if problem.labels[prototype] == problem.labels[candidate]:
            squared = 0.0
            for column in columns:
                squared += min(
                    1.0, (problem.candidates[prototype, column] - problem.candidates[candidate, column]) ** 2
                )
            if squared < best:
                best, nearest = squared, slot
    return nearest


@kernel
def try_candidates(
    problem: Problem, columns: Ints, ledger: Floats, slots: Ints, count: int, tried: Ints, cost: float
) -> int:
    """Add each tried candidate, or swap it for its nearest classmate, where that pays.

    The first `count` of `slots` are the prototypes; once full, they only swap. Returns the new count.
    """
    for turn in range(len(tried)):
        slot = _nearest_classmate(problem, columns, slots[:count], tried[turn])
        if slot < 0:
            continue
        rival = slots[slot]
        adding, replacing = price(problem, columns, ledger, tried[turn], rival)
        if count < len(slots) and adding - cost > max(replacing, 0.0):
            slots[count] = tried[turn]
            count += 1
            enter(problem, columns, ledger, tried[turn : turn + 1])
        elif replacing > 0:
            slots[slot] = tried[turn]
            enter(problem, columns, ledger, tried[turn : turn + 1])
            _leave(problem, columns, ledger, rival, slots[:count])
    return count


@kernel
def drop_unprofitable(
    problem: Problem, columns: Ints, ledger: Floats, slots: Ints, count: int, cost: float
) -> int:
    """Drop each prototype that earns less than it costs, but the last of its class. Returns the new count."""
    for slot in range(count - 1, -1, -1):
        prototype, loss, classmates = slots[slot], fill(0.0), 0
        for other in slots[:count]:
            classmates += problem.labels[other] == problem.labels[prototype]
        for tile in range(len(ledger)):
            lead = subtract(_field(ledger, tile, CREDIT), _field(ledger, tile, SECOND + CREDIT))
            loss = add(loss, choose(equal(_field(ledger, tile, CANDIDATE), fill(prototype)), lead, fill(0.0)))
        if classmates > 1 and total(loss) < cost:
            count -= 1
            slots[slot] = slots[count]
            _leave(problem, columns, ledger, prototype, slots[:count])
    return count


@kernel
def credit_with_each_column_toggled(
    problem: Problem, used: Mask, changes: Ints, prototypes: Ints, earnings: Floats
) -> None:
    """Add what the prototypes, in order, would earn if each column of `changes` were added or dropped."""
    candidates, labels, units, points, credits, origins = problem
    columns = np.empty(len(used), np.intp)
    for change, toggled in enumerate(changes):
        count = 0
        for column in range(len(used)):
            columns[count] = column
            count += used[column] != (column == toggled)
        for tile in range(len(points)):
            least, credit = fill(np.inf), fill(0.0)
            for prototype in prototypes:
                squared = _distances(
                    points, tile, origins, candidates, prototype, units[prototype], columns[:count]
                )
                offered = load(credits, (tile * credits.shape[1] + labels[prototype]) * LANES)
                least, credit = smaller(squared, least), choose(below(squared, least), offered, credit)
            earnings[change] += total(credit)
