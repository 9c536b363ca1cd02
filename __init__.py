"""Posture, joints and ergonomic scores from one depth camera.

The public names are those of ``__init__.pyi``. Each is loaded when first used, so that importing is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
