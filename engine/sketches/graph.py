"""A figure's cells as a graph. `rims.describe` makes it, and the judge of holes reads it."""

from typing import NamedTuple

from ..frame import Array

CELL_MEASURES, LINK_MEASURES = 28, 90


class Graph(NamedTuple):
    """The paper round the figure is node 0. Each node is linked to those across its rim, and to those most like it."""

    numbers: Array  #: (n,) each node's number in `Figure.cells`
    areas: Array  #: (n,) in pixels, with 0 for the paper
    cells: Array  #: (n, CELL_MEASURES)
    pairs: Array  #: (e, 2) a node and the one that it hears from
    shares: Array  #: (e,) the weight of each link among the node's
    links: Array  #: (e, LINK_MEASURES)
