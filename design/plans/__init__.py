"""Work that was never recorded: its table, where it is done, and its result."""
