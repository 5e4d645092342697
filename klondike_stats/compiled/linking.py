"""Inner kernels stay as LLVM bitcode, and only entry points become machine code.

Numba optimizes and assembles every function together with all that it calls, so a kernel five
calls deep would be done six times. That was two fifths of the time to compile.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _BitcodeLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """The entry point that links this library does it."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # callers get a copy, which is made now
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # for which LLVM emits no code
        super()._finalize_final_module()


class ToBitcode(Compiler):  # type: ignore[misc]
    def __init__(self, typing_context: Any, context: Any, library: Any, *more: Any) -> None:
        library = _BitcodeLibrary(context.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing_context, context, library, *more)
