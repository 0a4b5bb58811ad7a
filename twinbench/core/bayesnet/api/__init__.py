"""The public functions, by subject. Each checks and converts its arguments, and calls a twin."""
