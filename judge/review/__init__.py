"""A local page to label rows and to edit a rubric beside its mistakes."""
