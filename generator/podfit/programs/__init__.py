"""Runs the user's own Helm and kustomize, and caches what they download."""
