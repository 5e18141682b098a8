"""The rounding functions. The result has the type of A."""

import polars as pl

from engine.errors import RowError
from engine.transforms.fields.calculator.arithmetic import numeric_type
from engine.transforms.fields.calculator.call import Call, Function, Result
from engine.values.rounding import Rounding, round_column, round_value
from engine.values.rowwise import map_present
from engine.values.types import HopType, repeated, values_of


def _round(call: Call, places: pl.Series | int, mode: pl.Series | Rounding) -> Result:
    kind = numeric_type([call.a])
    column = call.a.to(kind)
    places = repeated(places, HopType.INTEGER, len(column)) if isinstance(places, int) else places
    modes = repeated(mode.value, HopType.INTEGER, len(column)) if isinstance(mode, Rounding) else mode
    if _is_constant(places) and _is_constant(modes) and modes[0] in _MODES:
        return Result(round_column(column, kind, places[0], _MODES[modes[0]]), kind)
    columns = [values_of(column, kind), places.to_list(), modes.to_list()]
    return Result(map_present(lambda value, at, number: round_value(value, at, _mode(number)), columns, kind), kind)


def _is_constant(column: pl.Series) -> bool:
    return len(column) > 0 and not column.has_nulls() and column.min() == column.max()


def _mode(number: int) -> Rounding:
    if number not in _MODES:
        raise RowError(f"{number} is not a rounding mode: those run from -1 to 7")
    return _MODES[number]


def _to_nearest_whole(call: Call) -> Result:
    column, kind = _round(call, 0, Rounding.HALF_CEILING)
    return Result(column.fill_nan(0) if kind is HopType.NUMBER else column, kind)


def _to_places(call: Call) -> Result:
    chosen = call.calculator.context.project.system_properties.get("ROUND_2_MODE", "")
    mode = Rounding.HALF_EVEN if chosen.upper() == "ROUND_HALF_EVEN" else Rounding.HALF_CEILING
    return _round(call, call.b.to(HopType.INTEGER), mode)


def _ceiling(call: Call) -> Result:
    # Unlike rounding, this keeps the sign of a zero.
    if call.a.type is HopType.NUMBER:
        return Result(call.a.column.ceil(), HopType.NUMBER)
    return _round(call, 0, Rounding.CEILING)


_MODES = {mode.value: mode for mode in Rounding}
_WHOLE, _NUMBER = HopType.INTEGER, HopType.NUMBER
FUNCTIONS = {
    "ROUND_1": Function(_to_nearest_whole, _WHOLE),
    "ROUND_2": Function(_to_places, _NUMBER, 2),
    "ROUND_STD_1": Function(lambda call: _round(call, 0, Rounding.HALF_UP), _WHOLE),
    "ROUND_STD_2": Function(lambda call: _round(call, call.b.to(_WHOLE), Rounding.HALF_UP), _NUMBER, 2),
    "ROUND_CUSTOM_1": Function(lambda call: _round(call, 0, call.b.to(_WHOLE)), _NUMBER, 2),
    "ROUND_CUSTOM_2": Function(lambda call: _round(call, call.b.to(_WHOLE), call.operands[2].to(_WHOLE)), _NUMBER, 3),
    "CEIL": Function(_ceiling, _WHOLE),
    "FLOOR": Function(lambda call: _round(call, 0, Rounding.FLOOR), _WHOLE),
}
