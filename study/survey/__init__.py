"""A study as one document: Korea's survey of musculoskeletal hazards."""
