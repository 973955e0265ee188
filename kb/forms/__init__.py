"""Forms: templates, field types, and finding a blank's fields on a filled sheet."""
