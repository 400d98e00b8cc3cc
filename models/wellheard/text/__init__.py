"""From a text as people type it to its words and their accepted pronunciations."""
