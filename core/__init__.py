"""Value types, joint names and errors that every layer shares."""
