"""The symptom survey. Its answers are health data, and the study keeps none that is of one person."""
