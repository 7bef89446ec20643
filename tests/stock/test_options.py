import pytest

from hookit_actors import CatalogError
from tests.stock.kit import stock


@pytest.mark.parametrize(
    ("actor", "options", "says"),
    [
        ("budget", {}, '"max" is missing'),
        ("budget", {"max": True, "per": "day", "window": 0}, '"max" must be.*"per" must be.*"window" must be'),
        ("loop-guard", {"times": 3}, '"times" is not an option'),
        ("ask", {"question": 1}, '"question" must be'),
    ],
)
def test_bad_options_are_refused(session_of, actor, options, says):
    with pytest.raises(CatalogError, match=says):
        session_of(a=stock(actor, options))
