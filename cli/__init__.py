"""The ergodepth command."""
