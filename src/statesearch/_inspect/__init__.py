"""What a problem's methods read and call: for the compiler, its cache and Disk's identity."""

from statesearch._inspect.digests import (
    class_digest,
    class_version,
    code_digest,
    is_library,
    qualified_name,
)
from statesearch._inspect.equality import as_hashed, equality_key, shows_order
from statesearch._inspect.named_values import classes_under
from statesearch._inspect.reads import READS, STAND_INS, builtin_base, compiled_as, is_lazy_import
from statesearch._inspect.records import (
    MISSING,
    attribute_names,
    fields,
    is_generated,
    is_plain_class,
    is_value,
    lookup,
    own_method,
    parameters,
    parts,
    rebuild,
    uses_every_field,
)
from statesearch._inspect.sharing import is_frozen, reaches, shares_parts
from statesearch._inspect.source import (
    Definition,
    NoSource,
    Source,
    nested,
    source_of,
    trusted_source_of,
)
from statesearch._inspect.walk import Fingerprint, HeapSnapshot, digest, take_fingerprint

__all__ = [
    "MISSING",
    "READS",
    "STAND_INS",
    "Definition",
    "Fingerprint",
    "HeapSnapshot",
    "NoSource",
    "Source",
    "as_hashed",
    "attribute_names",
    "builtin_base",
    "class_digest",
    "class_version",
    "classes_under",
    "code_digest",
    "compiled_as",
    "digest",
    "equality_key",
    "fields",
    "is_frozen",
    "is_generated",
    "is_lazy_import",
    "is_library",
    "is_plain_class",
    "is_value",
    "lookup",
    "nested",
    "own_method",
    "parameters",
    "parts",
    "qualified_name",
    "reaches",
    "rebuild",
    "shares_parts",
    "shows_order",
    "source_of",
    "take_fingerprint",
    "trusted_source_of",
    "uses_every_field",
]
