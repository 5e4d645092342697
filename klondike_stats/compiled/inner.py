"""Inner kernels, which only other kernels call. All that we use of Numba's internals is here.

Numba optimizes and assembles every function together with all that it calls, so a kernel five
calls deep would be done six times. Here inner kernels stay as LLVM bitcode, and only entry points
become machine code. Without that, the first run would wait much longer.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

# Counting references would cost an atomic operation for each array passed.
NO_REFCOUNTS = {"_nrt": False, "no_cfunc_wrapper": True}


class InnerKernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        options = options | {"nopython": True, "no_cpython_wrapper": True}
        super().__init__(function, targetoptions=options, pipeline_class=_ToBitcode)

    def __call__(self, *arguments: Any) -> Any:
        """Run the Python source, since the machine code has no wrapper that Python could call."""
        return self.py_func(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the kernel by name, so that its pickle is the same in every process.

        Numba caches a closure under its pickle, and by default would put a random id in this one's.
        """
        enclosed = [cell.cell_contents for cell in self.py_func.__closure__ or ()]
        return _unpickle, (self.py_func.__module__, self.py_func.__qualname__, *enclosed)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Widen the argument types, or Numba compiles a copy for each constant and width."""
        return super().get_call_template(tuple(map(_widened, args)), kws)


def _unpickle(module: str, name: str, *enclosed: object) -> None:
    raise TypeError(f"The kernel {module}.{name} cannot be sent to a worker. Send a name for it.")


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind


class _BitcodeLibrary(JITCodeLibrary):  # type: ignore[misc]
    # It holds the addresses of its callees, unused, until the entry point optimizes them away.
    has_dynamic_globals = False

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Do nothing: the entry point that links this library optimizes it."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # callers get a copy, which is made now
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # for which LLVM emits no code
        super()._finalize_final_module()


class _ToBitcode(Compiler):  # type: ignore[misc]
    def __init__(self, typing_context: Any, context: Any, library: Any, *more: Any) -> None:
        library = _BitcodeLibrary(context.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing_context, context, library, *more)
