"""The call that `hookit doctor` sends.

It is read and its Catalog is loaded like any other's, but no Hook runs, so none notifies anyone or spends a budget. The
answer is a refusal, since silence would prove nothing, and so that no real call can gain by posing as this one.
"""

PROBE_SESSION = "hookit-doctor"
PROBE_ANSWER = "The hookit server has answered `hookit doctor`."
