"""Small tables whose answers can be worked out on paper."""

from itertools import product

import numpy as np

from tabsift.table import learn_table

_JENSEN_SHEN = ["10220", "01112", "20011", "11022", "10201", "22011", "21112", "01101"]
#: Jensen and Shen's example: columns a, b, c and d, then the decision.
CODES = np.array([[int(digit) for digit in row[:4]] for row in _JENSEN_SHEN])
LABELS = np.array([int(row[4]) for row in _JENSEN_SHEN])
A, B, C, D = range(4)

#: Columns z, a and b, where the class is a XOR b.
XOR_CELLS = np.array(list(product((0, 1), repeat=3)))
XOR_LABELS = XOR_CELLS[:, 1] ^ XOR_CELLS[:, 2]


def six_points():
    cells = np.array([(0, 0), (1, 10), (4, 0), (6, 10), (9, 0), (10, 10)], dtype=float)
    return learn_table(cells, list("AAABBB"))
