"""How `multilingual` is made. ``words.json`` has its word lists, which are model-written."""
