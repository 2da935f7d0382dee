"""Finds whether a command's space is a raster, a layer or a graph."""

from argparse import Namespace
from collections.abc import Sequence

from gridfast.cli._inputs import Files, Inputs
from gridfast.io._formats import is_graph_name, module_for


def read_inputs(options: Namespace, weights: Sequence[str]) -> Inputs:
    """FILE is the weights of partition and the labels of rebalance, unless it is the space."""
    flags = "mask", "cost", "units", "within", "space", "labels", "bridges", "seeds"
    if [options.file, *weights, *(getattr(options, f, None) for f in flags)].count("-") > 1:
        options.refuse("only one of the files can be standard input")
    files, file = Files(options.output), None if options.command == "grow" else options.file
    if (space := options.space) is None:
        if file is not None and files.is_network(file, is_graph=options.graph):
            space, file = file, None
        elif (
            file is None and options.mask and files.is_network(options.mask, is_graph=options.graph)
        ):
            space, options.mask = options.mask, None
    labels = None
    if options.command == "rebalance":
        if file is not None and options.labels is not None:
            options.refuse(
                "FILE gives the labels; --labels is for a FILE that is a layer or a graph"
            )
        labels = file or options.labels
    elif file is not None:
        weights = [file, *weights]
    if space is None and options.graph:
        options.refuse("--graph needs a FILE, or --space")
    if space is None:
        from gridfast.cli._rasters import Rasters

        return Rasters(options, files, labels, weights)
    if options.graph or is_graph_name(space):
        from gridfast.cli._networks import Graphs

        if options.command == "rebalance" and labels is None:
            options.refuse("give the graph's parts with --labels")
        return Graphs(options, files, space, labels, weights)
    if not files.is_network(space):
        options.refuse("--space is a layer, or a graph (see --graph); a raster's is --mask")
    module_for(files.open(space)[0].format)
    from gridfast.cli._layers import Layers

    labels = (labels or "label") if options.command == "rebalance" else None
    return Layers(options, files, space, labels, weights)
