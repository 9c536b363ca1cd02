"""Reading motion files: named points over time, as other systems write them."""
