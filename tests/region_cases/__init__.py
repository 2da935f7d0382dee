"""Numbered random calls of partition, grow and rebalance, and checks of all that they promise.

Each job has a module with the same five names:

- `DRAWS` has a function for each argument, which may read the arguments above it;
- `ground_of` reads the space from the arguments;
- `refusal` says whether the docs call for a `GridError`, or is None if they leave it open;
- `check` asserts the promises, from the arguments alone and without `gridfast.measure`;
- `equivalents` gives changes to the arguments that must not change the result.

To add an option, add its row to `DRAWS` and its promise to `check`. Each argument has a random
stream of its own, so the rest of every case stays as it was.
"""
