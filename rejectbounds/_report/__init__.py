"""Results in words, tables and plots: summaries for the terminal, and pages for HTML reports."""
