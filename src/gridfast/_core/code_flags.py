"""What the kernels import in place of `inspect` as they load; setup.py says why."""

CO_OPTIMIZED, CO_NEWLOCALS, CO_VARARGS, CO_VARKEYWORDS = 0x1, 0x2, 0x4, 0x8
CO_GENERATOR, CO_COROUTINE, CO_ASYNC_GENERATOR = 0x20, 0x80, 0x200


def __getattr__(name: str) -> object:
    """Any other flag that a later Cython asks for."""
    if not name.startswith("CO_"):
        raise AttributeError(name)
    import inspect

    return getattr(inspect, name)
