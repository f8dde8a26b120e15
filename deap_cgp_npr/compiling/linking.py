"""Optimising each kernel once, as a whole.

Numba optimises every function that a kernel calls and makes machine code of it, and does both again
in each caller, and in the callers of those. Here they stay as they were written, until the kernel
that Python calls is linked. This is built on Numba's private parts, so only the tested series loads it.
"""

import contextlib
import copy
import gc
from collections.abc import Callable, Iterator, Sequence

import llvmlite.binding as llvm
from numba.core import types
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.compiler import CompileResult
from numba.core.environment import Environment
from numba.core.registry import CPUDispatcher


class _Unoptimised(JITCodeLibrary):
    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout


class _PartLibrary(_Unoptimised):
    """The code of a function that only kernels call. It has no address, and no environment to set."""

    @property
    def codegen(self) -> _PartLibrary:
        return self

    def set_env(self, name: str, environment: Environment) -> None:
        pass

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def finalize(self) -> None:
        for function in _defined(self._final_module):
            if function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        self._finalized = True

    def _get_module_for_linking(self) -> llvm.ModuleRef:
        """For a user's own function, which may call one of Numba's that a kernel has called."""
        module = self._final_module.clone()
        _link_callees(self, module)
        return module


@contextlib.contextmanager
def _leaving_parts(codegen: JITCPUCodegen) -> Iterator[None]:
    """Leave all that is compiled meanwhile to be linked, Numba's own functions too. Its lock must be held."""
    usual, codegen._library_class = codegen._library_class, _PartLibrary
    try:
        yield
    finally:
        codegen._library_class = usual


def _defined(module: llvm.ModuleRef) -> list[llvm.ValueRef]:
    return [function for function in module.functions if not function.is_declaration]


def _link_callees(library: JITCodeLibrary, module: llvm.ModuleRef) -> None:
    modules: dict[JITCodeLibrary, llvm.ModuleRef] = {}

    def visit(caller: JITCodeLibrary) -> None:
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


class _KernelLibrary(_Unoptimised):
    """The function named `entry`, its wrapper for Python, and all that it calls."""

    def __init__(self, codegen: JITCPUCodegen, entry: str, plain: bool) -> None:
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
            # An internal one would keep its name, and users' own functions would be linked to it after its
            # arguments had been optimised away.
            function.linkage = "external" if function.name in (self.name, *wrappers) else "private"
        for variable in module.global_variables:
            # Each part has an environment, which few use. The kernel's own is kept by its wrapper.
            if variable.linkage == llvm.Linkage.common:
                variable.linkage = "linkonce_odr"
        builder = llvm.create_pass_builder(self._codegen._tm, self._tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(module, builder)
        self._finalize_final_module()


class PartDispatcher(CPUDispatcher):
    """Compiles a function with no wrapper for Python, and once for each set of types."""

    def __init__(self, function: Callable[..., object], options: dict[str, object]) -> None:
        bare = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        super().__init__(function, {}, options | bare)

    def get_call_template(self, arguments: Sequence[types.Type], keywords: object) -> object:
        """Numba would compile it again for each constant that it is given."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, and looking for garbage takes a tenth of its time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class WholeDispatcher(CPUDispatcher):
    """Links `part`, which is what other kernels get, with all that it calls and a wrapper for Python."""

    def __init__(self, part: PartDispatcher, nogil: bool, plain: bool) -> None:
        super().__init__(part.py_func, {}, {"nopython": True})
        self._part, self._nogil, self._plain = part, nogil, plain
        self._compiler.compile = self._link

    @property
    def _numba_type_(self) -> types.Dispatcher:
        return self._part._numba_type_

    @_without_collecting()
    def _link(self, arguments: Sequence[types.Type], _: object) -> CompileResult:
        # This compiles Numba's runtime, which must not be left as a part.
        self.targetctx.refresh()
        codegen = self.targetctx.codegen()
        with _leaving_parts(codegen):
            self._part.compile(tuple(arguments))
            part = self._part.overloads[tuple(arguments)]
            # Ctrl-C while Numba wraps one would crash the process.
            assert not isinstance(part.signature.return_type, types.BaseNamedTuple), "return a plain tuple"
            context, description = part.target_context, copy.copy(part.fndesc)
            # Numba shares environments by name, and the part's lacks what the wrapper keeps in this one.
            description.env_name += "_wrapper"
            own = Environment.from_fndesc(description)
            library = _KernelLibrary(codegen, description.llvm_func_name, self._plain)
            library.add_linking_library(part.library)
            with context.push_code_library(library):
                context.create_cpython_wrapper(library, description, own, part.call_helper, self._nogil)
        entry = context.get_executable(library, description, own)
        whole = part._replace(
            library=library, entry_point=entry, fndesc=description, environment=own, metadata={}
        )
        for environment in whole._find_referenced_environments():
            codegen.set_env(environment.env_name, environment)
        return whole
