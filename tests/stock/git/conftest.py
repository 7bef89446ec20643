from tests.stock.checkpoints.conftest import folder, project  # noqa: F401
