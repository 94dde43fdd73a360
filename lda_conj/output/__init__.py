"""Tables, figures, the report and files: how results are shown and kept, never how they are computed."""
