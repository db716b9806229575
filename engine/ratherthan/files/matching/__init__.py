"""Give a table the column names, types and spellings that a model was trained on."""
