"""Optimising each kernel once, as a whole.

Numba optimises every function that a kernel calls and makes machine code of it, and does both again
in each caller, and in the callers of those. Here they stay as they were written, until the kernel
that Python calls is linked.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary


class _Unoptimised(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _PartLibrary(_Unoptimised):
    """The code of a function that only kernels call. It has no address, and no environment to set."""

    @property
    def codegen(self) -> "_PartLibrary":
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def finalize(self) -> None:
        for function in _defined(self._final_module):
            if function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a user's own function, which may call one of Numba's that a kernel has called."""
        module = self._final_module.clone()
        _link_callees(self, module)
        return module


@contextlib.contextmanager
def leaving_parts(codegen: Any) -> Iterator[None]:
    """Leave all that is compiled meanwhile to be linked, Numba's own functions too. Its lock must be held."""
    usual, codegen._library_class = codegen._library_class, _PartLibrary
    try:
        yield
    finally:
        codegen._library_class = usual


def _defined(module: Any) -> list[Any]:
    return [function for function in module.functions if not function.is_declaration]


def _link_callees(library: Any, module: Any) -> None:
    modules: dict[Any, Any] = {}

    def visit(caller: Any) -> None:
        for callee in caller._linking_libraries:
            if callee in modules:
                continue
            if isinstance(callee, _PartLibrary):
                visit(callee)
                modules[callee] = callee._final_module
            else:
                modules[callee] = callee._get_module_for_linking()

    visit(library)
    # Callers come first, since the linker drops what is not yet called.
    for each in reversed(modules.values()):
        module.link_in(each, preserve=True)


class KernelLibrary(_Unoptimised):
    """The function named `entry`, its wrapper for Python, and all that it calls."""

    def __init__(self, codegen: Any, entry: str, plain: bool) -> None:
        super().__init__(codegen, entry)
        self.enable_object_caching()
        self._tuning = llvm.create_pipeline_tuning_options(speed_level=2 if plain else 3)
        self._tuning.loop_vectorization = self._tuning.loop_unrolling = not plain
        self._tuning.slp_vectorization = False

    def finalize(self) -> None:
        module = self._final_module
        wrappers = {each.name for each in _defined(module) if each.linkage == llvm.Linkage.external}
        _link_callees(self, module)
        for function in _defined(module):
            function.linkage = "external" if function.name in (self.name, *wrappers) else "internal"
            if function.name in wrappers:
                # It only unpacks the arguments, with calls that no optimising can shorten.
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")
        for variable in module.global_variables:
            # Each part has an environment, which few use. The kernel's own is kept by its wrapper.
            if variable.linkage == llvm.Linkage.common:
                variable.linkage = "linkonce_odr"
        builder = llvm.create_pass_builder(self._codegen._tm, self._tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(module, builder)
        self._finalize_final_module()
