"""What the report and the workbook of one result say."""
