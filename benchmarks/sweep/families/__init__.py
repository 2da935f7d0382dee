"""Each family is a function from a draw to a case."""

from . import grow, partition, rebalance

FAMILIES = {
    f"{module.__name__.rpartition('.')[2]}.{make.__name__}": make
    for module in (partition, grow, rebalance)
    for make in module.FAMILIES
}
