"""The asv suite. asv imports this folder under its bare name, so its imports are absolute."""
