"""Monte Carlo odds for Klondike solitaire.

`__init__.pyi` lists the public names. Each is imported when it is first used, so that `--help`
need not wait for Numba or polars.
"""

import lazy_loader

from klondike_stats.version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
