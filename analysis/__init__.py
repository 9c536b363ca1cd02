"""From a recording to a saved result and its report, one at a time or in batches; and that result's exports."""
