"""From another system's points to a motion of our body. ``importing.py`` runs the stages in order."""
