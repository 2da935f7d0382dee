# This module is called from other kernels only.
