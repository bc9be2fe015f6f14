"""Many runs at once: a search over settings, and a comparison of finished runs."""
