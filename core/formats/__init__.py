"""Readers and writers of formats that are not ours: tables and glTF."""
