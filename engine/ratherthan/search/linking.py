"""Compile a kernel together with all that it calls, so that machine code is made only once.

numba would optimise each function and make its machine code, and then do both again for every
caller up the chain. That was most of a first run's wait. Here a *callee* stays LLVM's text until
the kernel that Python calls is built.

This overrides two of numba's private methods. Without them, compiling is only slower.
"""

# mypy: allow-untyped-calls

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from numba.core import codegen, compiler, imputils, types
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import lower_builtin

ONLY_FOR_KERNELS = {"nopython": True, "no_cpython_wrapper": True}


class _CalleeLibrary(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _CallerLibrary(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # Nothing else calls these copies, so LLVM may drop the arguments that they do not use.
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._optimize_final_module()


def pipeline(on_compile: Callable[[], None]) -> type:
    """Return numba's `pipeline_class` for a kernel that Python calls."""

    class WithCallees(compiler.Compiler):
        def compile_extra(self, func: Callable[..., Any]) -> Any:
            on_compile()
            self.state.library = _CallerLibrary(self.state.targetctx.codegen(), func.__name__)
            self.state.library.enable_object_caching()
            with _without_garbage_collection():
                return super().compile_extra(func)

    return WithCallees


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """numba makes millions of objects, and to search them for cycles takes a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def allow_calls(
    name: Callable[..., Any],
    function: Callable[..., Any],
    options: dict[str, Any],
    on_compile: Callable[[], None],
) -> None:
    """Let kernels call `function`, which their code knows as `name`."""

    @cache
    def compiled(arguments: tuple[Any, ...]) -> Any:
        on_compile()
        flags, target = compiler.Flags(), cpu_target.target_context
        cpu_target.options.parse_as_flags(flags, options | ONLY_FOR_KERNELS)
        flags.no_compile = True  # type: ignore[assignment, misc]
        library = _CalleeLibrary(target.codegen(), function.__name__)
        typing = cpu_target.typing_context
        return compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library)

    class Call(templates.AbstractTemplate):
        key = name

        def generic(self, arguments: tuple[Any, ...], _keywords: dict[str, Any]) -> Any:
            return compiled(arguments).signature

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = compiled(signature.args)
        context.add_linking_libs([callee.library])
        result = context.call_internal(builder, callee.fndesc, signature, values)
        return imputils.impl_ret_new_ref(context, builder, signature.return_type, result)

    templates.infer_global(name, types.Function(Call))
    lower_builtin(name, types.VarArg(types.Any))(call)
