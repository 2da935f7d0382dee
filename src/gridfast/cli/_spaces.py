"""Finds whether a command's space is a raster, a layer or a graph."""

from argparse import Namespace

from gridfast.cli._inputs import Files, Inputs
from gridfast.io._formats import LAYERS, is_graph_name, module_for


def read_inputs(options: Namespace) -> Inputs:
    files = Files(options)
    _assign_file(options, files)
    if options.space is None:
        if options.graph:
            options.refuse("--graph needs a FILE, or --space")
        from gridfast.cli._rasters import Rasters

        return Rasters(options, files)
    if options.graph or is_graph_name(options.space):
        from gridfast.cli._networks import Graphs

        if options.command == "rebalance" and options.labels is None:
            options.refuse("give the graph's parts with --labels")
        return Graphs(options, files)
    if (format := files.open(options.space)[0].format) not in LAYERS:
        options.refuse("--space is a layer, or a graph (see --graph); a raster's is --mask")
    module_for(format)  # for its error, which names the extra
    from gridfast.cli._layers import Layers

    if options.command == "rebalance":
        options.labels = options.labels or "label"
    return Layers(options, files)


def _assign_file(options: Namespace, files: Files) -> None:
    """Move FILE to the flag that it stands for: --space, or else --labels or --weights."""

    def is_space(name: str | None) -> bool:
        if name is None or options.space is not None:
            return False
        return options.graph or is_graph_name(name) or files.open(name)[0].format in LAYERS

    if options.file is None:
        if is_space(options.mask):
            options.space, options.mask = options.mask, None
    elif is_space(options.file):
        options.space = options.file
    elif options.command != "rebalance":
        options.weights = [options.file, *options.weights]
    elif options.labels is None:
        options.labels = options.file
    else:
        options.refuse("FILE gives the labels; --labels is for a FILE that is a layer or a graph")
