"""A run's plan, for the callback: merging the tasks' reports, and writing them as text, JSON or Markdown."""
