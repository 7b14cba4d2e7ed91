"""Identity version 1, kept only to check a folder that was begun with it. It must not change."""

from statesearch._engines.disk.identity.version_1.fingerprint import Fingerprint, changed_parts

__all__ = ["Fingerprint", "changed_parts"]
