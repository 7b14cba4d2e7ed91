"""The shapes of states, and packing them into words.

A value becomes a *row* of integer leaves, laid out by its ``Shape``. A ``Packing`` squeezes the row
into words, and a ``Codec`` holds both. A ``Ranking`` numbers rows, to index an array.
"""

from statesearch._state.arrays import NumpyArray, NumpyReal, SignedNumpyReal
from statesearch._state.codec import Codec, PackedStates
from statesearch._state.numbers import (
    FEWEST_LIMBS,
    MOST_LIMBS,
    Number,
    Rational,
    WideInteger,
    limbs_of,
    words_in,
)
from statesearch._state.packing import HIGHEST, LOWEST, Packing, Ranges, extremes
from statesearch._state.ranking import Arrangement, Interval, Ranking
from statesearch._state.relayout import Relayout
from statesearch._state.rows import DoesNotFit, flatten, is_unordered, number_class, read
from statesearch._state.shapes import (
    FACTORIES,
    AnyTuple,
    Array,
    Blank,
    Choice,
    Compared,
    Defaulting,
    Integer,
    Mask,
    Nothing,
    Pairs,
    Real,
    Record,
    Shape,
    SignedReal,
    Symbol,
)
from statesearch._state.sizing import (
    grown,
    inner_shapes,
    is_exact,
    is_lossless,
    longest,
    loses_signs,
    mixes_classes,
    peers,
    unsized,
)
from statesearch._state.symbols import CHARACTERS, Pool, Symbols
from statesearch._state.universe import Universe

__all__ = [
    "CHARACTERS",
    "FACTORIES",
    "FEWEST_LIMBS",
    "HIGHEST",
    "LOWEST",
    "MOST_LIMBS",
    "AnyTuple",
    "Arrangement",
    "Array",
    "Blank",
    "Choice",
    "Codec",
    "Compared",
    "Defaulting",
    "DoesNotFit",
    "Integer",
    "Interval",
    "Mask",
    "Nothing",
    "Number",
    "NumpyArray",
    "NumpyReal",
    "PackedStates",
    "Packing",
    "Pairs",
    "Pool",
    "Ranges",
    "Ranking",
    "Rational",
    "Real",
    "Record",
    "Relayout",
    "Shape",
    "SignedNumpyReal",
    "SignedReal",
    "Symbol",
    "Symbols",
    "Universe",
    "WideInteger",
    "extremes",
    "flatten",
    "grown",
    "inner_shapes",
    "is_exact",
    "is_lossless",
    "is_unordered",
    "limbs_of",
    "longest",
    "loses_signs",
    "mixes_classes",
    "number_class",
    "peers",
    "read",
    "unsized",
    "words_in",
]
