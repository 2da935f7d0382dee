"""`gridfast grow`."""

from argparse import ArgumentParser, Namespace

import gridfast
from gridfast._core.errors import GridError
from gridfast._regions.grow import even_sizes
from gridfast.cli import _options
from gridfast.cli._spaces import read_inputs

SUMMARY = "grow connected regions of given sizes or weights from seeds"
EXAMPLE = """\
The input has the row, column and size of one seed on each line, counted from 0.
With a header, the seeds of a georeferenced raster may be lon, lat or x, y.
Without sizes, and without --size, the seeds share the whole space. A name column
goes with the regions. A summary of them goes to standard error.

  input, with --shape 1 6     or as CSV        output
  0 0 2                       row,col,size     1 1 0 2 2 2
  0 5 3                       0,0,2
                              0,5,3

  gridfast grow depots.csv --weights population.tif --bridges auto -o territories.tif
  gridfast grow depots.csv --space postcodes.gpkg --weights SALES -o territories.gpkg"""


def add_arguments(command: ArgumentParser) -> None:
    _options.add_files(command)
    add = command.add_argument
    add("--shape", type=_options.positive, nargs=2, metavar=("ROWS", "COLS"), help="an open grid")
    text = "what each cell weighs: a raster, or a column of --space"
    _options.add_one_weight(command, "FILE", text)
    add("--cost", metavar="FILE", help="a raster of how slow each cell is to cross")
    _options.add_rasters(command)
    _options.add_space(command)
    text = "the cells of every region; with --weights, its weight"
    add("--size", type=_options.amount, metavar="N", help=text)
    text = "in place of sizes, a share for each seed"
    add("--shares", type=_options.shares, metavar="1,2,1", help=text)
    _options.add_tolerance(command)
    _options.add_roughness(command)


def run(options: Namespace) -> None:
    if options.shape and options.mask is not None:
        options.refuse("give the space with either --shape or --mask")
    if {options.mask, options.cost, options.space} == {None} and not (
        options.shape or options.weights
    ):
        options.refuse("give the space, with --shape, --mask, --weights, --cost or --space")
    options.seeds, options.file = options.file, None
    inputs = read_inputs(options)
    if isinstance(options.size, float) and inputs.weights is None:
        options.refuse("without --weights, --size counts cells, and must be a whole number")
    seeds, sizes = inputs.seeds()
    weights = None if inputs.weights is inputs.mask else inputs.weights
    with inputs.reporting():
        if sizes is not None and (options.size or options.shares):
            flag = "--size" if options.size else "--shares"
            raise GridError(f"it gives sizes, and so does {flag}; keep one of them")
        sizes = asked = options.size or sizes
        touching = inputs.touching(on_ground=True)
        space = touching.pop("space", inputs.shape if inputs.inside is None else inputs.inside)
        given = sizes, options.shares, weights, inputs.cost, inputs.units, inputs.within
        has_joins = options.wrap or options.bridges or options.corners
        if len(inputs.shape) > 1 and not has_joins and all(each is None for each in given):
            sizes = even_sizes(space, seeds)  # so that no region exceeds its share
        labels = gridfast.grow(
            space,
            seeds,
            sizes,
            shares=options.shares,
            weights=weights,
            tolerance=options.tolerance,
            cost=inputs.cost,
            roughness=options.roughness,
            rng=options.seed,
            strict=options.strict,
            units=inputs.units,
            within=inputs.within,
            **touching,
        )
        # Seeds in separate pieces share only their own, so they have no common target.
        is_whole = inputs.within is None and inputs.measure(labels > 0).pieces.max() == 1
        has_targets = asked is not None or is_whole
        is_soft = weights is not None and has_targets
        inputs.summarise(labels, options.shares, asked, is_soft=is_soft)
        inputs.tell_of_unclaimed(labels)
    inputs.save(labels)
