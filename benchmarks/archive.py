"""Compares partition with METIS on graphs from Chris Walshaw's partitioning archive."""

import sys
from pathlib import Path

import mesh_inputs
import numpy as np
import partitioners
from mesh_inputs import Mesh
from meshes import mean, race
from timing import Target, figure, markdown_table, targets_table

NAMES = "add20", "data", "3elt", "uk", "whitaker3", "crack", "fe_4elt2", "4elt"
COUNTS = 4, 16, 64


def read(path: Path) -> Mesh:
    """The archive's graphs have no weights and no comments."""
    header, *rows = path.read_text(encoding="ascii").splitlines()
    edges = [(cell, int(other) - 1) for cell, row in enumerate(rows) for other in row.split()]
    return int(header.split()[0]), np.array([edge for edge in edges if edge[0] < edge[1]], np.int32)


def report(folder: Path) -> str:
    rows, cuts = [], []
    for name in NAMES:
        graph = read(next(folder.rglob(f"{name}.graph"), None) or sys.exit(f"no {name}.graph"))
        orders = graph, mesh_inputs.shuffled(graph)
        cases = [c for each in orders for c in race(each, COUNTS, {"METIS": partitioners.metis})]
        cuts += (own := [case["METIS cut"] for case in cases])
        figures = mean(case["METIS"] for case in cases), mean(own), max(own)
        rows.append([name, f"{graph[0]:,}", *map(figure, figures)])
    rows.append(["all", "", "", figure(mean(cuts)), figure(max(cuts))])
    print(
        targets_table(
            Target("cut over METIS's, mean", mean(cuts), at_most=0.95),
            Target("cut over METIS's, worst", max(cuts), at_most=1.1),
        )
    )
    return markdown_table(["graph", "cells", "times METIS's speed", "cut", "worst cut"], rows)
