"""Filters and smoothers that combine the frames of one tracklet."""
