"""Stored results, reports and exports."""
