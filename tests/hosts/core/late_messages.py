"""Messages that come when the model has answered, and whether each starts another turn. Every host must agree."""

LATE_MESSAGES = [
    ("turn_end", {"delivery": "followUp"}, True),
    ("turn_end", {"delivery": "steer"}, True),
    ("turn_end", {"delivery": "followUp", "triggerTurn": False}, False),
    ("turn_end", {"delivery": "steer", "triggerTurn": False}, False),
    ("turn_end", {"delivery": "nextTurn"}, False),
    ("agent_end", {"delivery": "followUp", "triggerTurn": True}, True),
    ("agent_end", {"delivery": "followUp", "sendAs": "user"}, True),
    ("agent_end", {"delivery": "followUp", "triggerTurn": False}, False),
    ("agent_settled", {"delivery": "followUp"}, False),
]
