"""Engine, Session and Pending, over a Transport: the actors of this process, or Ray."""
