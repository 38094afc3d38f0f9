"""Time each stage and interface, beside the published pipeline."""
