"""Compiled calls that add the caller's line to the traceback when they fail. numba names only the line that raises."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model


class TracedType(types.Dispatcher):  # type: ignore[misc]
    """The type of a jitted function whose calls are compiled in this way."""

    def get_impl_key(self, _: Any) -> Any:
        return self


register_model(TracedType)(models.OpaqueModel)


def traced_type(dispatcher: Any) -> TracedType:
    """The type to give a function that stands for `dispatcher`."""

    def call(context: Any, builder: Any, signature: Any, values: Any, loc: Any = None) -> Any:
        compiled = dispatcher.overloads[signature.args]
        context.add_linking_libs([compiled.library])
        status, result = context.call_internal_no_propagate(builder, compiled.fndesc, signature, values)
        with cgutils.if_unlikely(builder, status.is_error):
            with builder.if_then(builder.not_(context.call_conv.check_try_status(builder).in_try)):
                _raise_from(loc, status, context, builder)
            context.call_conv.return_status_propagate(builder, status)
        return result

    traced = TracedType(dispatcher)
    lower_builtin(traced, types.VarArg(types.Any))(call)
    return traced


def _raise_from(place: Any, status: Any, context: Any, builder: Any) -> None:
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    context.call_conv.raise_error(builder, python, status)
    names = context.fndesc.qualname.rpartition(".")[2], place.filename
    arguments = [*(context.insert_const_string(builder.module, name) for name in names), ir.IntType(32)(place.line)]
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "_PyTraceback_Add"), arguments)
    python.gil_release(gil)
    context.call_conv.return_exc(builder)
