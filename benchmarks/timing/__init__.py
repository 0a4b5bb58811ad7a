"""Times contenders side by side on one machine."""
