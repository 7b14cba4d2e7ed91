"""Refusing a program whose outcome could depend on the order of a set's members.

Compiled code goes through a set in another order than Python does. A loop over one is *unordered*,
and so is a loop over a generator that yields in such a loop, or over a list that is filled in one.
An unordered loop is allowed if its rounds can change places: ``variables`` checks what they pass on
in variables, and ``frontend.effects`` finds what they do to lists and objects. An unordered list
cannot be read by position.
"""

from statesearch._compiler.frontend.order.analysis import answers_for_order, order_faults

__all__ = ["answers_for_order", "order_faults"]
