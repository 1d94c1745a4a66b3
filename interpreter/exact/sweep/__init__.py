"""The general sweep: the odds of any formula over pools, by placing dice a face at a time."""
