"""The stages of an Evaluation, their messages, and the hosts of custom actors."""
