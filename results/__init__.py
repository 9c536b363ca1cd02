"""A result, its folder and its motion exports, and the words in which reports and the window show it."""
