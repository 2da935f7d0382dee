"""What --help says of each command: one line, then an example of its format."""

OVERVIEW = """\
Fill, cut and assemble large grids. A FILE of "-", or none, is standard input.
Inputs are text, CSV or .npy. `gridfast COMMAND --help` shows each format."""

EXAMPLES = """\
examples:
  printf '4\\n3 1 4 2\\n' | gridfast fill
  printf '2\\nCD\\nDC\\n' | gridfast cut
  printf '1 2\\n-1 -1 -1 2\\n-1 -1 1 -1\\n' | gridfast assemble
  gridfast generate cut 1000 | gridfast partition --parts 16 -o parts.png

exit status: 0 done, 1 bad input or a failed check, 2 bad usage"""

COMMANDS = {
    "fill": (
        "fill a triangle with connected regions of sizes 1..n",
        """\
The input is n (optional), then a permutation of 1..n.

  input       output
  4           3
  3 1 4 2     3 1
              3 4 4
              4 4 2 2""",
    ),
    "cut": (
        "cut a grid along a snake into connected parts of equal weight",
        """\
The input is N or "rows cols" (optional), then rows of C (city) and D (empty),
or of whole numbers. Above 9 parts the output has spaces.

  input     output        input     output
  3         111           2 3       112
  DDD       221           1 4 0     222
  CDC       222           2 2 1
  DDD""",
    ),
    "assemble": (
        "rebuild a full rectangle from each piece's neighbours",
        """\
The input is the side, "rows cols" or the piece count (optional), then the north,
south, west and east neighbours of each piece, with -1 for none. With a header,
columns and rows may come in any order.

  input          or as CSV                     output
  2              id,north,south,west,east      2 1
  -1 3 2 -1      2,,4,,1                       4 3
  -1 4 -1 1      1,,3,2,
  1 -1 4 -1      3,1,,4,
  2 -1 -1 3      4,2,,,3""",
    ),
    "partition": (
        "cut a raster into compact, connected parts of equal weight",
        """\
The input is what cut reads; numbers may have fractions. With --nodata nan, empty
cells of CSV are outside too. A summary of the parts goes to standard error.

  input, with --nodata -9     output
  1 1 1 1 -9                  1 1 2 2 0
  1 1 1 1 -9                  1 1 2 2 0""",
    ),
    "grow": (
        "grow connected regions of given sizes from seeds",
        """\
The input has the row, column and size of one seed on each line, counted from 0.
Without sizes, and without --size, the seeds share the whole space equally.

  input, with --shape 1 6     or as CSV        output
  0 0 2                       row,col,size     1 1 0 2 2 2
  0 5 3                       0,0,2
                              0,5,3""",
    ),
    "locate": (
        "place pieces from incomplete links",
        """\
The input is what assemble reads. With a header, ids may be any numbers and
sides may be left out.

  input             output               with --grid
  id,south,east     id,group,row,col     10 20
  10,,20            10,1,0,0             -1 30
  20,30,            20,1,0,1
  30,,              30,1,1,1""",
    ),
    "check": (
        "judge anyone's answer by the rules of the problem",
        """\
Prints OK, or says what is wrong and exits with 1.

  gridfast cut cities.txt | gridfast check cut cities.txt""",
    ),
    "generate": (
        "write a random instance",
        """\
  gridfast generate fill 1414
  gridfast generate cut 1000 --density 0.3 --seed 1
  gridfast generate assemble 200 5000 -o links.csv
  gridfast generate locate 1000 --missing 0.3""",
    ),
    "bench": (
        "time pure Python beside compiled",
        """\
  gridfast bench
  gridfast bench cut assemble --cells 1e4 1e6 --repeats 5 --plot times.png""",
    ),
}
